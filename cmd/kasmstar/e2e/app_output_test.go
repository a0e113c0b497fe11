package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// launchPrinting defines a launch of Shop that also prints each text that the scenario passes to say.
const launchPrinting = `
shell.run("mkfifo lines")
app = launch(["sh", "-c", 'cat 0<>lines >&2 & echo starting; exec "$@"', "sh"] + $SHOP)

def say(text):
    shell.run("cat > lines", stdin = text)
`

func TestWaitingForAnAppsOutput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	w.Env["PIN"] = "pin-987654"
	r := w.Run(report.AppFailed, launchPrinting+dedent(`
		say("saved 3 items\n")
		eventually(lambda: "starting\n" in app.output() and "saved 3 items\n" in app.output())
		secret("PIN")
		say("refused " + env("PIN") + "\n")
		eventually(lambda: "refused" in app.output())
		eventually(lambda: "exported" in app.output(), timeout = 0.1)
	`))
	has(t, r.Console, `"exported"`, "returned False; its last output: ")
	rows := r.Rows("eventually(")
	has(t, rows[len(rows)-1].Failure.Seen, "saved 3 items\n", "refused ")
	r.NowhereHolds("pin-987654")
}

func TestOnlyATracebackAfterTheLastReadGivesAWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	r := w.Run(report.Pass, launchPrinting+dedent(`
		say("Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'early'\n")
		eventually(lambda: "'early'\n" in app.output())
		say("Traceback (most recent call last):\n  File \"a.py\"\nValueError: late\n")
		click("Add", expect = "Items: 1")
	`))
	has(t, r.Console, "printed a traceback: ValueError: late")
	lacks(t, r.Console, "printed a traceback: KeyError")
}

func TestAnAttachedAppHasNoOutput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Desktop()
	shop := w.nameShop(apptest.GTK3)
	w.Spawn(w.Command(shop[0], shop[1:]...))
	r := w.Run(report.TestError, `
		app = attach(window = "Shop")
		eventually(lambda: "ready" in app.output())
	`)
	has(t, r.Why(), "was attached to", "launch")
}
