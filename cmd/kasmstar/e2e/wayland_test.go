package e2e

import (
	"os"
	"os/exec"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

func newWaylandWorld(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	w.Env[displaySetting] = "wayland"
	return w
}

// nameEdges makes $EDGES the command of testdata/native/wayland.py.
func (w *world) nameEdges(toolkit apptest.Toolkit) {
	w.Names["EDGES"] = starlarkList([]string{"/usr/bin/python3", testdataPath("native", "wayland.py"), string(toolkit), w.Names["LOG"]})
}

// onEachWaylandToolkit runs a test that has $EDGES.
func onEachWaylandToolkit(t *testing.T, test func(*world, apptest.Toolkit)) {
	t.Parallel()
	for _, toolkit := range []apptest.Toolkit{apptest.GTK3, apptest.GTK4, apptest.Qt5, apptest.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			w := newWaylandWorld(t)
			w.nameEdges(toolkit)
			test(w, toolkit)
		})
	}
}

func TestWaylandPopupsThatAreMovedToFitTheScreen(t *testing.T) {
	onEachWaylandToolkit(t, func(w *world, toolkit apptest.Toolkit) {
		want := []string{"Size 6", "Item 7", "Deep 6", "Size 1", "Item 7", "Deep 6"}
		if w.Names["POPOVER"] = "pass"; toolkit == apptest.GTK3 {
			w.Names["POPOVER"], want = `click("Popover"); click("Item 1")`, append(want, "Item 1")
		}
		r := w.Run(report.Pass, `
			launch($EDGES)
			box = desktop.windows()[0].rect
			for x, y, size in [(40, 30, "Size 6"), (1000 - box.w, 800 - box.h, "Size 1")]:
			    desktop.move_window("Edges", x, y)
			    select(by.role("combobox"), size)
			    click("Actions")
			    click("Item 7")
			    click("Actions")
			    click_menu("More", "Deep 6")
			$POPOVER
		`, "--screen", "1000x800")
		same(w.t, "what the app received", w.Events(), want)
		has(w.t, r.Row("launch").Result, "as a Wayland client")
	})
}

func TestWaylandDialogsDropsAndWindowStates(t *testing.T) {
	onEachWaylandToolkit(t, func(w *world, _ apptest.Toolkit) {
		r := w.Run(report.AppFailed, `
			launch($EDGES)
			drag("Parcel", "Basket")
			hover("Plain")
			expect(by.ocr("About Plain"))
			box = desktop.windows()[0].rect
			click("Maximise")
			eventually(lambda: desktop.windows()[0].rect.w == 1000)
			click("Plain")
			click("Maximise")
			eventually(lambda: desktop.windows()[0].rect == box)
			click("Minimise")
			expect(by.ocr("Minimise"), absent = True)
			click("Modeless", expect = "Done")
			click("Plain")
			expect(by.ocr("Done"))
			click("Done", expect = until("Done", absent = True))
			click("Modal", expect = "Done")
			click(by.point(box.x + 20, box.y + box.h - 20))
			press_key("Space", expect = until("Done", absent = True))
			click("Modal", expect = "Done")
			click("Plain", timeout = 0.5)
		`, "--screen", "1000x800")
		has(w.t, r.Why(), "case.star:21", "behind the modal")
		same(w.t, "what the app received", w.Events(), []string{"dropped", "Plain", "Plain"})
	})
}

// Qt does not say whether a dialog is modal, so kasmstar sends a key to find out. The answer must not depend on timing.
func TestWaylandNeverTakesAModelessDialogForAModalOne(t *testing.T) {
	w := newWaylandWorld(t)
	w.nameEdges(apptest.Qt6)
	w.Run(report.Pass, `
		launch($EDGES)
		for _ in range(40):
		    click("Modeless", expect = "Done")
		    click("Plain")
		    click("Done", expect = until("Done", absent = True))
	`)
	same(t, "the clicks that the app received", len(w.Events()), 40)
}

func TestAnX11AppRunsBesideAWaylandClient(t *testing.T) {
	w := newWaylandWorld(t)
	w.nameShop(apptest.GTK3)
	r := w.Run(report.Pass, `
		old = launch($SHOP, env = {"GDK_BACKEND": "x11"})
		click_menu("File", "Export", "As CSV...")
		new = launch("galculator")
		click("7", expect = until(by.role("textbox"), text = "7"))
		use(old)
		click("Add", expect = "Items: 1")
		launch(["xterm", "-u8", "-e", "sh", "-c", "head -n 1 >>$LOG; sleep 60"])
		type_text("Zoë 中\n")
		expect(file = "$LOG", contains = "Zoë 中")
	`)
	launches := r.Rows("launch")
	has(t, launches[0].Result+launches[2].Result, `"Shop" through Xwayland`)
	has(t, launches[1].Result, "as a Wayland client")
	same(t, "what the apps received", w.Events()[1:], []string{"Add", "Zoë 中"})
}

func TestABrowserHasAWindowOnWayland(t *testing.T) {
	w := newWaylandWorld(t)
	w.Pages(map[string]string{"shop": `<title>Shop</title><body style="font-size: 30px"><button style="font: inherit; width: 20em"
		onclick="log('paid')">Checkout</button><input aria-label=Name oninput="this.value.length == 4 && log(this.value)">`})
	r := w.Run(report.Pass, `
		browse("$URL/shop", headless = False)
		click(by.label("Name"))
		for key in "zoë中".codepoints():
		    xtest.down(key)
		    xtest.up(key)
		expect(by.label("Name"), value = "zoë中")
		click(by.ocr("Checkout"))
		print([window.title for window in desktop.windows()])
	`, "--video")
	same(t, "what the page received", w.Events(), []string{"zoë中", "paid"})
	has(t, r.Row("print").Result, "Shop")
	same(t, "videos", len(r.Videos) > 0, true)
}

func TestWhatWaylandCannotDoIsRefused(t *testing.T) {
	w := newWaylandWorld(t)
	has(t, w.Run(report.TestError, `launch("galculator")`, "--desktop", "attach").Why(), "cannot be attached to")
	has(t, w.Run(report.TestError, `attach(app = "gedit")`).Why(), "GNOME", "Use launch")
	w.Env["KASM_RUNTIME_RUNNER_SWAY"] = "no-such-sway"
	has(t, w.Run(report.TestError, `launch("galculator")`).Why(), "apt-get install sway", "runner.sway")

	clear(w.Env)
	w.Env["PATH"], w.Env["TMPDIR"], w.Env["WAYLAND_DISPLAY"] = w.Path("bin"), w.Path("bin/tmp"), w.Path("session")
	must(t, os.MkdirAll(w.Env["TMPDIR"], 0o755))
	for _, name := range []string{"sway", "dbus-daemon", "sh", "xterm"} {
		path, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(path, w.Path("bin/"+name)))
		if name == "sway" {
			w.Env["KASM_RUNTIME_RUNNER_SWAY"] = path
		}
	}
	has(t, w.Run(report.TestError, `launch("xterm")`, "--display", "wayland").Why(), "apt-get install xwayland")
	has(t, w.Run(report.TestError, `attach(app = "gedit")`).Why(), "GNOME")
	has(t, w.Run(report.TestError, `print(desktop.size())`).Why(), "apt-get install xvfb", "--display wayland")
}

func TestAStoppedCompositorIsNotTheAppsHang(t *testing.T) {
	w := newWaylandWorld(t)
	w.Env["KASM_RUNTIME_TIMING_HANG"] = "2s"
	r := w.Run(report.TestError, `
		launch("galculator")
		shell.run("kill -STOP $(pgrep -P $PPID -x sway)")
		click("7", timeout = 1)
	`)
	has(t, r.Why(), "the Wayland compositor")
}

func TestDoctorStartsAWaylandDesktop(t *testing.T) {
	code, printed := newWaylandWorld(t).CLI("doctor")
	same(t, "the exit code", code, 0)
	has(t, printed, "compositor", "Xwayland", "up in ")
	lacks(t, printed, "X server")
}

func TestWaylandKeepsADialogOnTopAndLeavesTheFocusAlone(t *testing.T) {
	w := newWaylandWorld(t)
	w.Write("dialog.py", `
		import gi
		gi.require_version("Gtk", "3.0")
		from gi.repository import Gtk

		def window(title, child, size, **more):
		    made = Gtk.Window(title=title, child=child, default_width=size, default_height=size, **more)
		    made.connect("focus-in-event", lambda *_: print(title, file=open("$LOG", "a"), flush=True))
		    made.show_all()
		    return made

		field = Gtk.Entry(valign="start")
		main = window("Main", field, 500)
		field.connect("activate", lambda _: window("Find", Gtk.Label(label="Replace everything"), 200, transient_for=main))
		Gtk.main()
	`)
	w.Run(report.Pass, `
		launch(["/usr/bin/python3", "$DIR/dialog.py"])
		press_key("Enter", expect = "Replace everything")
		click(by.role("textbox"))
		expect(by.ocr("Replace everything"))
		type_text("typed")
		expect(by.role("textbox"), value = "typed")
	`)
	same(t, "the windows that got the focus", w.Events(), []string{"Main", "Find", "Main"})
}
