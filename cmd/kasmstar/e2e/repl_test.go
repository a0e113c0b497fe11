package e2e

import (
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

func TestREPLSurvivesFailuresAndSavesWhatWorked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	w.Env["PIN"] = "pin-987654"
	w.Write("taken.star", "mine")
	code, output := runWithInput(w, `
		launch($SHOP)
		click("Crash", expect = "Never")
		:undo
		:undo
		launch($SHOP)
		click("Nope", timeout = 0.1)
		clik("Add")
		def add(times):
		    for _ in range(times):

		        click("Add")
		add(
		    2)
		expect("Items: 2")
		read(by.text("Items:")).text
		exists("Add")
		print("pin", secret("PIN"), env("PIN"))
		:tree items
		:save taken.star
	`, "repl", "--save", "kept.star")
	same(t, "exit code", code, 1)
	has(t, output, "crashed", "no match", `did you mean "click"`, "\n\"Items: 2\"\nTrue\n", `"label", "Items: 2")`,
		"taken.star exists already", "saved kept.star")
	lacks(t, output, "pin-987654")
	same(t, "what the app received", w.Events(), []string{"Crash", "Add", "Add"})
	same(t, "the file in the way", w.Read("taken.star"), "mine")
	lacks(t, w.Read("kept.star"), "Crash", "Nope", "clik", "read(", "exists(")
	w.RunPaths(report.Pass, "kept.star")
	same(t, "after the replay", w.Events(), []string{"Crash", "Add", "Add", "Add", "Add"})
}

func TestREPLAtATerminalHasHistoryCompletionAndCtrlC(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["TERM"], w.Env["XDG_STATE_HOME"] = "xterm", w.Path("state")
	w.Write("state/kasmstar/history", "1000 + 234\n")
	cmd := w.Command("script", "--quiet", "--return", "--command", "stty cols 100 rows 30; exec '"+w.Binary+"' repl", "/dev/null")
	keys, err := cmd.StdinPipe()
	must(t, err)
	c := w.Spawn(cmd)
	seen := 0
	exchange := func(typed string, answers ...string) {
		t.Helper()
		_, err := keys.Write([]byte(typed))
		must(t, err)
		for _, answer := range answers {
			w.Await(answer, func() bool { return strings.Contains(c.Stdout.String()[seen:], answer) })
			seen += strings.Index(c.Stdout.String()[seen:], answer) + len(answer)
		}
	}
	exchange("", ">>> ")
	exchange("\x1b[A\r", "1234", ">>> ")
	exchange("repr(by.ro\t(\"spinb\t\"))\r", `by.role(\"spinbutton\")`, ">>> ")
	exchange("print(6 * 7); sleep(600)\r", "42\r\n")
	exchange("\x03", "interrupted", ">>> ")
	exchange("expect(True) or 9 * 9\r", "81", ">>> ")
	exchange("\x04")
	same(t, "exit code", c.Wait(), 0)
	has(t, w.Read("state/kasmstar/history"), "1000 + 234\n", "9 * 9\n")
}

func TestPauseOnFailureKeepsTheAppUpAndTheVerdict(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"shop": `<button onclick="log('paid')">Pay</button><button onclick="log('left')">Leave</button>`})
	w.Write("lib/shop.star", "def pay():\n    click('Pay')\n")
	w.Write("case.star", `
		load("lib/shop.star", "pay")
		total = 41
		browse("$URL/shop")
		defer(click, "Leave")
		expect("Receipt", timeout = 0.1)
	`)
	cmd := w.Command(w.Binary, "run", "case.star", "--out", w.Out, "--pause-on-failure")
	cmd.Stdin = strings.NewReader("total + 1\nclick(by.css('['))\npay()\n")
	r := w.Spawn(cmd).Finish(report.AppFailed)
	has(t, r.Console, "Paused", "\n42\n")
	same(t, "what the page saw", w.Events(), []string{"paid", "left"})
	has(t, r.Why(), "Receipt")
	lacks(t, r.Why(), "css")
}
