package e2e

import (
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kasmstar/report"
)

const warningsLibrary = `
def page(html):
    browse("$URL/page?" + "".join(["%" + ("0%x" % b)[-2:] for b in html.elem_ords()]))

def app(on_click):
    return launch(["/usr/bin/python3", "-c", """
import gi, os, time
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
window, button = Gtk.Window(title="App"), Gtk.Button(label="Go")
button.connect("clicked", lambda _: %s)
window.add(button)
window.show_all()
Gtk.main()
""" % on_click])
`

var (
	warningMarker = regexp.MustCompile(`### warns ([a-z-]+):([^#]*)`)
	verdictMarker = regexp.MustCompile(`### (app-failed): (.*)`)
)

// TestWarnings runs each scenario in testdata/warnings. "### warns CODE: words" marks a line that must give a warning, and
// no other line may. "### app-failed: words" gives the verdict, which is otherwise a pass.
func TestWarnings(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"pages", "apps", "clock"} {
		archive, err := txtar.ParseFile(testdataPath("warnings", name+".txtar"))
		must(t, err)
		for _, file := range archive.Files {
			t.Run(name+"/"+file.Name, func(t *testing.T) {
				t.Parallel()
				w := newWarningsWorld(t)
				source := w.expand(`load("lib/open.star", "app", "page")` + "\n" + string(file.Data))
				verdict := report.Pass
				ending := verdictMarker.FindStringSubmatch(source)
				if ending != nil {
					verdict = report.Verdict(ending[1])
				}
				w.WriteBytes("case.star", []byte(source))
				r := w.RunPaths(verdict, "case.star")
				if ending != nil {
					has(t, r.Why(), ending[2])
				}
				checkWarnings(t, source, r.Warnings)
			})
		}
	}
}

func newWarningsWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	mux := http.NewServeMux()
	mux.HandleFunc("/page", func(out http.ResponseWriter, r *http.Request) {
		for html := range r.URL.Query() {
			_, _ = io.WriteString(out, "<!doctype html>"+html)
		}
	})
	mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	mux.HandleFunc("/status/{status}", func(out http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.PathValue("status"))
		http.Error(out, http.StatusText(status), status)
	})
	w.Names["URL"] = w.Serve(mux)
	w.Write("lib/open.star", warningsLibrary)
	// The long grace keeps the apps' timers inside it on a busy machine.
	w.Write("kasmstar.yaml", "timing: {grace: 1500ms, hang: 2s}")
	return w
}

func checkWarnings(t *testing.T, source string, got []report.Warning) {
	t.Helper()
	for i, line := range strings.Split(source, "\n") {
		for _, m := range warningMarker.FindAllStringSubmatch(line, -1) {
			at := slices.IndexFunc(got, func(w report.Warning) bool {
				return w.File == "case.star" && w.Line == i+1 &&
					string(w.Code) == m[1] && strings.Contains(w.Message, strings.TrimSpace(m[2]))
			})
			if at < 0 {
				t.Errorf("line %d has no warning for %s", i+1, m[0])
				continue
			}
			got = slices.Delete(got, at, at+1)
		}
	}
	for _, extra := range got {
		t.Errorf("no line is marked for %s", extra.Headline())
	}
}

func TestEventuallyKeepsAHandlersRowsAndOneTrysScreenshots(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"shop": `<p id=s>wait</p>
		<button id=b hidden onclick="b.remove(); log('accepted'); setTimeout(() => s.textContent = 'done', 300)">Accept</button>
		<script>setTimeout(() => b.hidden = false, 700)</script>`})
	r := w.Run(report.Pass, `
		def accept():
		    click("Accept")
		    screenshot("handled")

		def done():
		    screenshot("try")
		    return read(by.id("s")).text == "done"

		browse("$URL/shop")
		on_popup("Accept", accept)
		eventually(done, timeout = 20)
	`)
	same(t, "what the page saw", w.Events(), []string{"accepted"})
	var rows []string
	for i, row := range r.Steps {
		name, _, _ := strings.Cut(row.Action, "(")
		rows = append(rows, name)
		same(t, "row number", row.N, i+1)
	}
	same(t, "rows", rows, []string{"browse", "eventually", "click", "screenshot", "screenshot", "read"})
	saved, _ := fs.Glob(os.DirFS(w.Path("out/case/screenshots")), "*")
	same(t, "screenshots", saved, []string{"01-launch.jpg", "02-handled.jpg", "03-try.jpg"})
}

func TestMutateNamesTheActionsThatNothingChecks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"form": `<input aria-label=Name id=n><input type=checkbox aria-label=News><button>Help</button>
		<button onclick="log('sent ' + n.value); this.textContent = 'Thanks, ' + n.value">Send</button>`})
	w.Write("kasmstar.yaml", "{timing: {wait: 1s}, runner: {warnings: concern, strict: true, retries: 2}}")
	w.Write("form.star", `
		load("@std/forms.star", "fill_form")
		browse("$URL/form")
		defer(click, "Help")
		fill_form({"Name": "Ann", "News": True})
		hover("Help")  # kasmstar: ignore unchecked-action
		click("Send", expect = "Thanks, Ann")
	`)
	code, output := w.CLI("mutate", "form.star", "--jobs", "2", "--out", "out")
	same(t, "exit code", code, 1)
	has(t, output, `warning[unchecked-action] form.star:4: form still passes without set_checked(by.label("News"), True)`,
		"3 actions left out: 2 noticed, 1 not noticed, 0 with no answer")
	same(t, "what the page saw", slices.Sorted(slices.Values(w.Events())), []string{"sent ", "sent Ann", "sent Ann"})
	var record report.Report
	must(t, json.Unmarshal([]byte(w.Read("out/form.without-row-4/report.json")), &record))
	same(t, "the row", record.Row(4).Result, "left out by kasmstar mutate")
}
