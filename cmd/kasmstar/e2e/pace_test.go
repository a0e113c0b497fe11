package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
)

func TestPacePausesAfterEachClickAndUsesUpNoTimeout(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Each click is followed by a timer, which is shorter than the pace.
	w.Pages(map[string]string{"menu": `
		<script>function clicked(name) { log(name); setTimeout(() => log("after " + name), 500) }</script>
		<button onclick="clicked('file'); menu.hidden = false">File</button>
		<div id="menu" role="menu" hidden><div role="menuitem" onclick="clicked('save')">Save</div></div>`})
	r := w.Run(report.Pass, `
		browse("$URL/menu")
		click_menu("File", "Save", timeout = 1)
	`, "--pace", "1500ms")
	same(t, "what the page saw", w.Events(), []string{"file", "after file", "save", "after save"})
	has(t, r.Console, "note: this run is paced", "1.5s")
	has(t, r.File("report.json"), `"pace": "1.5s"`, "this run is paced")
}

func TestAPacedPauseEndsOnACrashOrASignal(t *testing.T) {
	t.Parallel()
	for name, verdict := range map[string]report.Verdict{"crash": report.AppFailed, "signal": report.TestError} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			run := w.StartRun(`launch(["sh", "-c", "echo $$ > pid; exec xterm"])`, "--pace", "1h")
			w.Await("the launch", func() bool { return strings.Contains(run.Console.String(), "launch(") })
			if name == "signal" {
				run.Signal(syscall.SIGINT)
				has(t, run.Finish(verdict).Why(), "SIGINT")
				return
			}
			pid, err := strconv.Atoi(strings.TrimSpace(w.Read("pid")))
			must(t, err)
			must(t, syscall.Kill(pid, syscall.SIGSEGV))
			has(t, run.Finish(verdict).Why(), "crashed")
		})
	}
}
