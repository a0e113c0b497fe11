package e2e

import (
	"slices"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// nativeWorld is a world in which $SHOP is the command of the fixture app.
func nativeWorld(t *testing.T, toolkit apptest.Toolkit, flags ...string) *world {
	t.Helper()
	w := newWorld(t)
	w.nameShop(toolkit, flags...)
	return w
}

// runNative runs a scenario of testdata/native on the fixture app.
func runNative(w *world, name string, flags ...string) {
	w.t.Helper()
	path := testdataPath("native", name)
	w.RunPaths(report.Pass, append([]string{path, "--param", "shop=" + w.Names["SHOP"]}, flags...)...)
}

func inEachToolkit(t *testing.T, test func(*testing.T, apptest.Toolkit)) {
	t.Parallel()
	for _, toolkit := range apptest.Toolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			test(t, toolkit)
		})
	}
}

func TestNativeInputLandsOnceInEachToolkit(t *testing.T) {
	inEachToolkit(t, func(t *testing.T, toolkit apptest.Toolkit) {
		w := nativeWorld(t, toolkit)
		runNative(w, "shop.star")
		const form = `", "password": "s3cr{t}", "quantity": 12, "volume": 75, "agree": `
		same(t, "what the app received", w.Events(), slices.Concat(slices.Repeat([]string{"Add"}, 20), []string{
			"Flash", "Flash", "Flash",
			"Reveal", "Late", "Slide", "slid", "Runner", "Cover", "Blind", "Under",
			"Submit", `{"name": "Zoë 中文 😀 @€` + form + `true, "pickup": true, "size": "Medium"}`,
			"Submit", `{"name": "Ada` + form + `false, "pickup": true, "size": "Medium"}`,
			"As CSV…", "Print", "Inspect", "On second", "Row 55", "Row 2", "Row 30",
			"select Pear", "select Apple", "open Apple",
			"Ask", "answer No", "Ask", "answer Yes", "Ask", "answer Yes", "Oops", "answer OK", "Add", "Add",
		}))
	})
}

func TestNativeScrollsAndAimsAtDoubleScale(t *testing.T) {
	inEachToolkit(t, func(t *testing.T, toolkit apptest.Toolkit) {
		w := nativeWorld(t, toolkit, "--rows", "150")
		flags := []string{"--param", `env={"GDK_SCALE": "2", "QT_SCALE_FACTOR": "2"}`}
		if toolkit == apptest.GTK4 && !apptest.InstalledVersion(t, toolkit).Before("4.12") {
			flags = append(flags, "--param", "lists_only_shown_rows=yes")
		}
		runNative(w, "long.star", flags...)
		same(t, "what the app received", w.Events(),
			[]string{"select Item 140", "select Item 3", "select Item 149", "select Apple", "Row 59", "As CSV…"})
	})
}

func TestNativeHugeTables(t *testing.T) {
	inEachToolkit(t, func(t *testing.T, toolkit apptest.Toolkit) {
		w := nativeWorld(t, toolkit, "--rows", "50000")
		runNative(w, "huge.star")
		same(t, "what the app received", w.Events(), []string{"Add", "select Pear"})
	})
}

func TestNativeRefusesWhatAPersonCouldNotDo(t *testing.T) {
	inEachToolkit(t, func(t *testing.T, toolkit apptest.Toolkit) {
		w := nativeWorld(t, toolkit)
		r := w.Run(report.AppFailed, `
			launch($SHOP)
			def refused(name, action, *args):
			    step(name, lambda: action(timeout = 0.1, *args), keep_going = True)
			refused("disabled", click, "Off")
			refused("disabled press", atspi.press, "Off")
			refused("label", fill, "Items: 0", "x")
			refused("range", atspi.set_value, "Volume", 101)
			click("Cover", expect = "Blind")
			refused("covered", click, "Under")
			click("File", expect = "Print")
			refused("menu", click, "Add")
			click("Print")
			click("Ask", expect = "Yes")
			refused("modal", click, "Add")
			refused("modal press", atspi.press, "Add")
			click("No")
			click("Oops", expect = by.text("The disk is full"))
		`)
		want := []string{
			"disabled", "disabled", "not editable", "its range is 0 to 100",
			`covered by button "Blind"`, "behind an open menu", "behind the modal", "behind the modal",
		}
		same(t, "steps", len(r.Groups), len(want))
		for i, group := range r.Groups {
			has(t, group.Reason, want[i])
		}
		same(t, "what the app received", w.Events(), []string{"Cover", "Print", "Ask", "answer No", "Oops"})
	})
}

func TestNativeErrorDialogFailsTheRun(t *testing.T) {
	inEachToolkit(t, func(t *testing.T, toolkit apptest.Toolkit) {
		r := nativeWorld(t, toolkit).Run(report.AppFailed, `
			launch($SHOP)
			click("Oops")
		`)
		same(t, "the dialog", r.Visual.ErrorDialogTitle, "Error")
		has(t, r.Why(), "The disk is full")
	})
}

func quirksWorld(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	w.Names["APP"] = testdataPath("native", "quirks.py")
	return w
}

func TestNativeAvoidsPartsOfAControlThatIgnoreClicks(t *testing.T) {
	quirksWorld(t).Run(report.Pass, `
		launch(["/usr/bin/python3", "$APP"])
		click("Details", expect = "Inside")
		click("Details", expect = until("Inside", absent = True))
		fill(by.role("spinbutton"), "7")
	`)
}

func TestNativeSeesAReorderingThatSendsNoEvent(t *testing.T) {
	quirksWorld(t).Run(report.Pass, `
		launch(["/usr/bin/python3", "$APP"])
		names = ["Ada", "Bob", "Cyd"]
		for turn in range(30):
		    expect("ADA")
		    click("Rotate")
		    names = names[-1:] + names[:-1]
		    if turn % 3 == 0:
		        expect_equal(read(by.role("checkbox").first()).name, names[0])
		    elif turn % 3 == 1:
		        expect_equal(read(by.role("cell").nth(1)).name, names[1].upper())
		    else:
		        expect_equal([each.name for each in read_all(by.role("checkbox"))], names)
	`)
}

func TestNativeGTK4StackShowsOnePage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["PYTHON"], w.Names["APP"] = apptest.Python(apptest.GTK4), testdataPath("native", "stack.py")
	w.Run(report.Pass, `
		launch(["$PYTHON", "$APP"])
		for shown, hidden in [("Front", "Back"), ("Back", "Front")] * 2:
		    expect(shown)
		    expect(hidden, absent = True)
		    click(shown, expect = "Left " + shown)
	`)
}

func TestNativeAppsShareADesktop(t *testing.T) {
	t.Parallel()
	w := nativeWorld(t, apptest.GTK3)
	r := w.Run(report.Pass, `
		first = launch($SHOP)
		second = launch($SHOP + ["--title", "Cover"])
		click("Add", expect = "Items: 1")
		use(first)
		expect("Items: 0")
		click("Add", expect = "Items: 1")
		click("Add", expect = "Items: 2")
		click(by.label("Name"))
		use(second)
		fill(by.label("Name"), "second")
		use(first)
		press_key("End")
		type_text("!")
		expect(by.label("Name"), value = "nobody!")
		fill(by.label("Name"), "A long text. " * 20)
		click("Reveal", expect = "Late")
		expect(by.description("The terms"), text = "Agree")
		expect(by.name("Blind").include_hidden())
		expect_contains(atspi.tree(), 'by.role("button", "Add")')
		expect_equal(attach(app = "shop", window = "Cover").pid, second.pid)
		expect(by.label("Your name"), value = "second")
	`)
	same(t, "the probe", []string{string(r.ATSPI.Status), r.ATSPI.AppName}, []string{"ok", "shop"})
	same(t, "Add is actionable", slices.Contains(r.ATSPI.Actionable, report.Actionable{Name: "Add", Role: "button"}), true)
}

func TestNativeAppWithoutAccessibility(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.Run(report.TestError, `
		launch(["xterm", "-T", "Console", "-e", "sh", "-c", "cat > typed"])
		click(by.window("Cons*"))
		type_text("hello\n")
		expect(file = "typed", contains = "hello")
		expect(by.window("Other"), absent = True)
		expect("Anything", absent = True, timeout = 0.1)
	`)
	has(t, r.Why(), "publishes no elements", "by.ocr")
	same(t, "the probe", string(r.ATSPI.Status), "bus-alive-app-absent")
	same(t, "the row that failed", strings.HasPrefix(r.Steps[len(r.Steps)-1].Action, `expect("Anything"`), true)
}

func TestNativeAppOutlivesARunThatLeftItInADialog(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	argv := w.nameShop(apptest.GTK3)
	w.Desktop()
	w.Spawn(w.Command(argv[0], argv[1:]...))
	w.Run(report.Pass, `
		attach(app = "shop")
		atspi.press("Ask", expect = "Yes")
	`)
	w.Run(report.Pass, `
		attach(app = "shop")
		click("Yes")
		click("Add", expect = "Items: 1")
	`)
	same(t, "what the app received", w.Events(), []string{"Ask", "answer Yes", "Add"})
}
