package e2e

import (
	"fmt"
	"testing"

	"kasmstar/report"
)

// newCloserWorld returns a world in which $CLOSER starts the command of testdata/closer.py, and $CHROMIUM that of a browser.
func newCloserWorld(t *testing.T) *world {
	w := newWorld(t)
	w.Names["CLOSER"] = fmt.Sprintf(`"/usr/bin/python3", %q`, testdataPath("closer.py"))
	w.Names["CHROMIUM"] = `"chromium", "--no-first-run", "--disable-background-networking", "--disable-component-update", ` +
		`"--disable-sync", "--password-store=basic", "--user-data-dir=" + files.scratch("profile")`
	return w
}

// uncleanExits returns a run's warnings of that code, each as "line: message".
func uncleanExits(r *result) []string {
	var found []string
	for _, warning := range r.Warnings {
		if warning.Code == report.UncleanExit {
			found = append(found, fmt.Sprintf("%d: %s", warning.Line, warning.Message))
		}
	}
	return found
}

func TestABadEndOnCloseWarns(t *testing.T) {
	t.Parallel()
	r := newCloserWorld(t).Run(report.Pass, `
		launch([$CLOSER, "os._exit(3)"]).close()
		launch([$CLOSER, "time.sleep(1000)"]).close()
		launch([$CLOSER, "Gtk.main_quit()", "--hang-at-exit"]).close()
	`)
	same(t, "warnings", uncleanExits(r), []string{
		"1: closer.py was asked to close, and exited with code 3",
		"2: closer.py was asked to close, and hung: it had to be killed after 3s",
		"3: closer.py was asked to close, and hung: it had to be killed after 3s",
	})
}

func TestAnExpectedEndOnCloseDoesNotWarn(t *testing.T) {
	t.Parallel()
	r := newCloserWorld(t).Run(report.Pass, `
		looked = launch([$CLOSER, "os._exit(3)"])
		looked.close()
		expect_equal(looked.wait().code, 3)
		launch([$CLOSER, "ask()"]).close()
		launch([$CLOSER, "signal.signal(signal.SIGTERM, lambda *_: os._exit(5)) or True"]).close()
		launch([$CLOSER, "window.hide() or True"]).close()
		launch(["zenity", "--question"]).close()
		launch([$CLOSER, "os._exit(3)"])
	`)
	same(t, "warnings", uncleanExits(r), nil)
}

func TestAStartedProcessThatEndsBadlyWarnsUnlessLookedAt(t *testing.T) {
	t.Parallel()
	r := newCloserWorld(t).Run(report.Pass, `
		def ended(job):
		    eventually(lambda: not files.exists("/proc/%d" % job.pid))
		    return job
		ended(shell.start("kill -SEGV $$"))
		ended(shell.start("echo no port >&2; exit 3")).close()
		ended(shell.start("no-such-server"))
		ended(shell.start("true"))
		shell.start("exit 3").wait()
		expect(not ended(shell.start("exit 4")).alive())
		killed = shell.start(["sleep", "1000"])
		shell.run("kill -KILL %d" % killed.pid)
		ended(killed)
		stubborn = shell.start("trap 'exit 9' TERM; echo ready; sleep 1000 & wait")
		eventually(lambda: "ready" in stubborn.output())
		stubborn.close()
		print(desktop.size())
		shell.start(["zenity", "--question", "--title", "Sure"])
		question = attach(window = "Sure")
		click("No")
		question.wait()
		shell.start("sleep 1000")
	`)
	found := uncleanExits(r)
	if len(found) != 3 {
		t.Fatalf("got the warnings %q", found)
	}
	has(t, found[0], "4: ", "SIGSEGV")
	has(t, found[1], "5: ", "exited with code 3", "no port")
	has(t, found[2], "6: ", "was not found (exit code 127)")
}

func TestEveryHandleOfAnAppKnowsHowItEnded(t *testing.T) {
	t.Parallel()
	r := newCloserWorld(t).Run(report.Pass, `
		def handles():
		    return [launch([$CLOSER, "Gtk.main_quit()", "os._exit(4)"]), attach(window = "Closer")]
		for first in [0, 1]:
		    both = handles()
		    both[first].close()
		    expect(not both[1 - first].alive())
		    both = handles()
		    click("Go")
		    expect_equal(both[first].wait().code, 4)
		    both[1 - first].close()
		for first in [0, 1]:
		    both = [launch([$CHROMIUM, "--app=data:text/html,<title>Mine</title>Hello"], cdp = True), attach(window = "Mine")]
		    both[first].close()
	`)
	same(t, "warnings", uncleanExits(r), nil)
}

func TestDesktopBuiltinsReachANamedPlayersPage(t *testing.T) {
	t.Parallel()
	w := newCloserWorld(t)
	w.Pages(map[string]string{"form": `<title>Mine</title><input aria-label=Name autofocus oninput="log(value)">`})
	w.Run(report.Pass, `
		launch([$CLOSER])
		launch([$CHROMIUM, "--app=$URL/form"], cdp = True, player = "bob")
		eventually(lambda: [w.title for w in desktop.windows()] == ["Mine"])
		clipboard.set("pasted")
		desktop.focus_window("Mine")
		xtest.down("ctrl"); xtest.down("v"); xtest.up("v"); xtest.up("ctrl")
		expect(by.label("Name"), value = "pasted")
	`)
	same(t, "what the page saw", w.Events(), []string{"pasted"})
}

func TestALaunchedPageThatEndsCleanlyHasNotCrashed(t *testing.T) {
	t.Parallel()
	w := newCloserWorld(t)
	w.Pages(map[string]string{
		"first":  `<title>First</title><button onclick="window.open('/second')">More</button>`,
		"second": `<title>Second</title>`,
	})
	r := w.Run(report.Pass, `
		def start(*flags):
		    app = launch([$CHROMIUM, "--app=$URL/first"] + list(flags), cdp = True)
		    click("More")
		    web.switch_tab(title = "Second")
		    return app
		start().close()
		app = start()
		shell.run("kill -TERM %d" % app.pid)
		expect_equal(app.wait().code, 0)
		start("--keep-alive-for-test").close()
	`)
	lacks(t, r.Probes.Process, "crash")
	same(t, "warnings", uncleanExits(r), nil)
}

func TestALaunchedPageHonoursOnMissingWindow(t *testing.T) {
	t.Parallel()
	w := newCloserWorld(t)
	r := w.Run(report.AppFailed, `
		early = launch(["sh", "-c", "exit 5"], cdp = True, on_missing_window = "continue")
		expect_equal(early.wait().code, 5)
		launch(["sh", "-c", "exit 5"], cdp = True)
	`)
	has(t, r.Why(), "case.star:3", "ended before it listened")
}

func TestALaunchedPageHonoursOnErrorDialog(t *testing.T) {
	t.Parallel()
	w := newCloserWorld(t)
	r := w.Run(report.AppFailed, `
		command = ["sh", "-c", 'zenity --error --text "No profile"; exec "$@"', "sh", $CHROMIUM, "--app=data:text/html,Hello"]
		app = launch(command, cdp = True, on_error_dialog = "dismiss")
		expect("Hello")
		app.close()
		launch(command, cdp = True)
	`)
	has(t, r.Why(), "case.star:5", "No profile")
	has(t, r.Row("launch").Result, "dismissed an error dialog")
}

func TestAPageClickInAPixelScopeIsNoAccessibilityAction(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"shop": `<p style="font: 32px sans-serif">Coffee <button onclick="log('added')">Add</button>`})
	r := w.Run(report.Pass, `
		browse("$URL/shop")
		click(by.role("button", "Add").near(by.ocr("Coffee")))
	`)
	same(t, "what the page saw", w.Events(), []string{"added"})
	same(t, "accessibility actions", len(r.ATSPIActions), 0)
}
