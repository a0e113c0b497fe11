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

// humanInput defines Starlark functions that use an app as a person would: with
// real input, and with a pause after each step.
const humanInput = `
def wait_idle():
    http.get("$IDLE")

def point_at(target):
    hover(target)
    wait_idle()

def act_on(target, how = click):
    point_at(target)
    how(target)
    wait_idle()

def keys(*texts):
    for text in texts:
        (press_key if text in ["Tab", "Backspace", "F9", "ctrl+a"] else type_text)(text)
        wait_idle()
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

// serveIdleWait serves $IDLE, which replies once the recorder and its app are idle.
// That stands for a person's pause, which has no fixed length on a busy machine.
func serveIdleWait(w *world, recorder *child) {
	w.Names["IDLE"] = w.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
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
	serveIdleWait(w, recorder)
	w.Write("person.star", humanInput+dedent(`
		shop = attach(window = "Shop")
		act_on("Add", double_click)
		point_at("Items: 2")
		keys("F9")
		act_on(by.label("Name"))
		keys("ctrl+a", "Zoë 中x", "Backspace", "Tab", "hunter2")
		act_on("Agree")
		keys("F9")
		act_on(by.label("Size"))
		act_on("Large")
		act_on("Submit")
		for item in ["File", "Export", "As CSV..."]:
		    click(item)
		    wait_idle()
		act_on("Context", right_click)
		act_on("Inspect")
		act_on(by.role("cell", "Pear"), double_click)
		act_on("Ask")
		act_on("Yes")
		point_at("Quit")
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
	// These are key codes: z, a dead accent and e, a capital under Caps Lock, AltGr with q, and Enter.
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
