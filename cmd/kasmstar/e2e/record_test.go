package e2e

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/host/proc"
	"kasmstar/report"
)

// person is what a scenario needs to use an app as a person would: by real
// input, and pausing to see what each step did.
const person = `
def see():
    http.get("$CALM")

def at(target):
    hover(target)
    see()

def use_(target, how = click):
    at(target)
    how(target)
    see()

def keys(*texts):
    for text in texts:
        (press_key if text in ["Tab", "Backspace", "F9", "ctrl+a"] else type_text)(text)
        see()
`

func startRecorder(w *world, args ...string) *child {
	w.t.Helper()
	recorder := w.Start(append([]string{"record"}, args...)...)
	w.Await("the recorder", func() bool { return strings.Contains(recorder.Console.String(), "Recording.") || recorder.Ended() })
	if recorder.Ended() {
		w.t.Fatalf("the recorder ended: %s", &recorder.Console)
	}
	return recorder
}

// serveCalm has $CALM answer once a recorder and its app have nothing left to do,
// which on a busy machine is what a person's pause is on an idle one.
func serveCalm(w *world, recorder *child) {
	w.Names["CALM"] = w.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		var before []proc.Activity
		for quiet := 0; quiet < 4 && !recorder.Ended(); time.Sleep(15 * time.Millisecond) {
			var now []proc.Activity
			for _, pid := range append(proc.Descendants(recorder.Cmd.Process.Pid), recorder.Cmd.Process.Pid) {
				activity, _ := proc.ActivityOf(pid)
				now = append(now, activity)
			}
			if quiet++; !slices.Equal(now, before) || slices.ContainsFunc(now, func(a proc.Activity) bool { return a.Running }) {
				quiet = 0
			}
			before = now
		}
	}))
}

func checkRecording(t *testing.T, toolkit apptest.Toolkit) {
	w := newWorld(t)
	w.Desktop()
	recorder := startRecorder(w, append([]string{"-o", "recorded.star", "--"}, w.nameShop(toolkit)...)...)
	serveCalm(w, recorder)
	w.Write("person.star", person+dedent(`
		shop = attach(window = "Shop")
		use_("Add", double_click)
		at("Items: 2")
		keys("F9")
		use_(by.label("Name"))
		keys("ctrl+a", "Zoë 中x", "Backspace", "Tab", "hunter2")
		use_("Agree")
		keys("F9")
		use_(by.label("Size"))
		use_("Large")
		use_("Submit")
		for item in ["File", "Export", "As CSV..."]:
		    click(item)
		    see()
		use_("Context", right_click)
		use_("Inspect")
		use_(by.role("cell", "Pear"), double_click)
		use_("Ask")
		use_("Yes")
		at("Quit")
		click("Quit")
		shop.wait()
	`))
	w.RunPaths(report.Pass, "person.star")
	same(t, "the recorder's exit code", recorder.Wait(), 0)
	recorder.LeftNothing()
	recorded := w.Read("recorded.star")
	same(t, "the scenario", recorded, dedent(`
		# Set PASSWORD in the environment before running this.
		app = launch(`+strings.ReplaceAll(w.Names["SHOP"], `","`, `", "`)+`)
		click(by.role("button", "Add"))
		click(by.role("button", "Add"))
		expect(by.role("label", "Items: 2"))
		fill(by.role("textbox", "Name"), "Zoë 中")
		fill(by.role("textbox", "Password"), secret("PASSWORD"))
		set_checked(by.role("checkbox", "Agree"))
		expect(by.role("checkbox", "Agree"), state = "checked")
		select(by.role("combobox", "Size"), "Large")
		click(by.role("button", "Submit"))
		click_menu("File", "Export", "As CSV...")
		right_click(by.role("label", "Context"))
		click_menu("Inspect")
		double_click(by.role("cell", "Pear"))
		click(by.role("button", "Ask"))
		click(by.role("button", "Yes"))
		click(by.role("button", "Quit"))
		app.wait()
	`))
	lacks(t, recorder.Console.String(), "hunter2")

	done := w.Events()
	must(t, os.Remove(w.Names["LOG"]))
	w.Env["PASSWORD"] = "hunter2"
	w.RunPaths(report.Pass, "recorded.star", "--desktop", "private")
	same(t, "what the app saw of the replay", w.Events(), done)
	code, text := w.CLI("fmt", "--check", "recorded.star")
	same(t, "fmt's verdict: "+text, code, 0)
}

func TestRecordingAnAppReplays(t *testing.T) {
	t.Parallel()
	checkRecording(t, apptest.GTK3)
}

func TestRecordingAnAppWithNoElements(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	code, text := w.CLI("record", "--", "xterm")
	same(t, "exit code with no desktop", code, 2)
	has(t, text, "DISPLAY")
	w.Desktop()
	w.Write("mine.star", "keep")
	_, text = w.CLI("record", "-o", "mine.star", "--", "xterm")
	has(t, text+w.Read("mine.star"), "--force", "keep")

	w.output("setxkbmap", "de")
	w.Spawn(w.Command("xterm", "-T", "Other"))
	w.output("xdotool", "search", "--sync", "--onlyvisible", "--name", "^Other$")
	recorder := startRecorder(w, "--", "xterm", "-T", "Own", "-e", "tee", "typed")
	w.output("xdotool", "search", "--name", "^Other$", "windowactivate", "--sync", "type", "private")
	w.output("xdotool", "search", "--name", "^Own$", "windowactivate", "--sync", "mousemove", "--window", "%1", "30", "20", "click", "1")
	// By their codes: z, a dead accent and e, a capital under Caps Lock, AltGr with q, and Enter.
	w.output("xdotool", "key", "29", "21", "26", "66", "38", "66", "108+24", "36")
	w.Await("the line", func() bool { return w.Exists("typed") && strings.HasSuffix(w.Read("typed"), "\n") })
	recorder.Signal(syscall.SIGINT)
	same(t, "exit code", recorder.Wait(), 0)
	recorder.LeftNothing()
	same(t, "the scenario", recorder.Stdout.String(), `launch(["xterm", "-T", "Own", "-e", "tee", "typed"])
click(by.window("Own").at(30, 20))
type_text("zéA@")
press_key("Enter")
`)
}
