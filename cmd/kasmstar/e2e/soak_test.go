//go:build soak

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
	"kasmstar/report/folder"
)

var soakRuns = flag.Int("runs", 1000, "how many scenario runs TestSoak makes")

var allApps = append(slices.Clone(apptest.Toolkits), webPage, firefoxPage)

// The desktop cells rotate through the toolkits, so that each toolkit is tested with every builtin and every fault.
func TestMatrixOfFaults(t *testing.T) {
	for i, kind := range builtinKinds {
		for j, fault := range matrixFaults {
			toolkit := apptest.Toolkits[(i+j)%len(apptest.Toolkits)]
			for app, on := range map[apptest.Toolkit]surface{
				toolkit: onX11, waylandPrefix + toolkit: onSway, webPage: inBrowser, firefoxPage: inBrowser,
			} {
				if faultApplies(on, kind, fault) {
					t.Run(fmt.Sprint(kind.name, "/", fault.name, "/", app), func(t *testing.T) {
						t.Parallel()
						runCell(t, app, kind, fault)
					})
				}
			}
		}
	}
}

func TestMatrixOfControls(t *testing.T) {
	for _, surface := range controlSurfaces {
		for _, behaviour := range []controlBehaviour{liveControl, deadControl, wrongControl} {
			t.Run(string(surface)+"/"+string(behaviour), func(t *testing.T) {
				t.Parallel()
				checkControls(t, surface, behaviour, controlCellsOf(surface))
			})
		}
	}
}

func TestMatrixOfDefects(t *testing.T) {
	for _, app := range allApps {
		t.Run("none/"+string(app), func(t *testing.T) {
			t.Parallel()
			checkDefect(t, app, "none", 0, "")
		})
		for _, defect := range seededDefects {
			t.Run(defect.name+"/"+string(app), func(t *testing.T) {
				t.Parallel()
				checkDefect(t, app, defect.name, defect.line, defect.wantReason)
			})
		}
	}
}

// soakSteps never waits for the app between clicks or keys, so that only
// kasmstar's own synchronization keeps input from being lost or doubled.
const soakSteps = `
for _ in range(5):
    click("Add")
expect("Items: 5")
click(by.label("Name"))
press_key("ctrl+a")
type_text("aAb  Zoë ß中@€ 1100")
set_checked("Agree")
select(by.label("Size"), "Large")
click("Reveal")
click("Late")
click("Row 55")
click("Submit", expect = "Orders: 1")
`

var soakEvents = []string{"Add", "Add", "Add", "Add", "Add", "Reveal", "Late", "Row 55", "Submit"}

const soakPage = `<title>Shop</title><button id=add>Add</button><p id=items>Items: 0</p>
<button id=reveal>Reveal</button><button id=late hidden disabled>Late</button>
<label>Name <input id=who></label><label><input type=checkbox id=agree>Agree</label>
<label for=size>Size</label><select id=size><option>Small<option>Large</select>
<div style="height:9em; overflow:auto"><button style="margin-top:90em">Row 55</button></div>
<button id=submit>Submit</button><p id=orders></p><script>
const note = text => log(location.hash.slice(1) + " " + text)
let n = 0
addEventListener("click", e => e.target.matches("button") && note(e.target.textContent), true)
add.onclick = () => items.textContent = "Items: " + ++n
reveal.onclick = () => { setTimeout(() => late.hidden = false, 200); setTimeout(() => late.disabled = false, 400) }
submit.onclick = () => { note(JSON.stringify({Name: who.value, Agree: agree.checked, Size: size.value})); orders.textContent = "Orders: 1" }
</script>`

// TestSoak repeats the examples, and a scenario on each toolkit that is judged by
// the app's own log, while every core is kept busy.
func TestSoak(t *testing.T) {
	w := newWorld(t)
	for range runtime.NumCPU() {
		w.Spawn(w.Command("sh", "-c", "while :; do :; done"))
	}
	w.Pages(map[string]string{"shop": soakPage})
	must(t, os.Mkdir(w.Path("logs"), 0o755))
	for _, app := range apptest.Toolkits {
		argv, err := apptest.Shop(w.Dir, app, "")
		must(t, err)
		for _, dir := range []string{"shops/", "wayland-shops/"} {
			w.Write(dir+string(app)+".star", "launch("+starlarkList(argv[:len(argv)-1])+` + ["$DIR/logs/" + unique("run")])`+soakSteps)
		}
	}
	w.Write("shops/page.star", `browse("$URL/shop#" + unique("run"))`+soakSteps)
	w.Write("firefox/page.star", w.Read("shops/page.star"))

	shops := soak(w, w.Path("shops"), *soakRuns/5) + soak(w, w.Path("wayland-shops"), *soakRuns/5, "--display", "wayland") +
		soak(w, w.Path("firefox"), *soakRuns/10, "--browser", firefox)
	logs := map[string][]string{}
	for _, event := range w.Events() {
		run, what, _ := strings.Cut(event, " ")
		logs[run] = append(logs[run], what)
	}
	files, _ := filepath.Glob(w.Path("logs/*"))
	for _, file := range files {
		logs[file] = strings.Split(strings.TrimSpace(readText(t, file)), "\n")
	}
	same(t, "how many runs the apps logged", len(logs), shops)
	for run, events := range logs {
		form := events[len(events)-1]
		if !slices.Equal(events[:len(events)-1], soakEvents) {
			t.Errorf("in %s the app got %q", run, events)
			continue
		}
		has(t, form, `"aAb  Zoë ß中@€ 1100"`, "true", `"Large"`)
	}
	examples := soak(w, checkout("examples"), *soakRuns-shops, "--config", checkout("examples", "notes", "kasmstar.yaml"))
	t.Logf("%d runs judged by the app's log and %d of the examples", shops, examples)
}

// soak runs a folder's scenarios repeatedly, for at least the given number of runs,
// and returns how many there were. The record stays in .cache/soak, for debugging.
func soak(w *world, dir string, runs int, flags ...string) int {
	code, listed := w.CLI("list", dir)
	if code != 0 {
		w.t.Fatal(listed)
	}
	perRound := strings.Count(listed, "\n")
	out := checkout(".cache", "soak", filepath.Base(dir))
	cmd := w.Command(w.Binary, "run", dir, "--out", out, "--quiet",
		"--jobs", strconv.Itoa(max(runtime.NumCPU(), 2)), "--repeat", strconv.Itoa(max((runs+perRound-1)/perRound, 1)))
	cmd.Args = append(cmd.Args, flags...)
	cmd.Dir = checkout() // where the examples find node_modules
	c := w.Spawn(cmd)
	<-c.ended
	c.LeftNothing()
	summary, err := folder.ReadSummary(out)
	must(w.t, err)
	for _, s := range summary.Scenarios {
		if s.Verdict != report.Pass {
			w.t.Errorf("%s is %s: %q", filepath.Join(out, s.Name), s.Verdict, s.Reasons)
		}
		for _, warning := range s.Warnings {
			w.t.Errorf("%s has a false %s", filepath.Join(out, s.Name), warning.Headline())
		}
	}
	return len(summary.Scenarios) - summary.Counts.Skipped
}
