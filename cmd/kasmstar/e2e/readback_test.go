package e2e

import (
	"fmt"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// readBackCase is one call, and a part of its row's result. A result that starts with "fails: " is a part of its failure instead.
type readBackCase struct {
	code, result string
	warns        bool
}

// checkReadBacks runs each call as a step after start. At least one must fail.
func checkReadBacks(w *world, start string, cases []readBackCase) {
	t, source := w.t, start+"\n"
	for i, c := range cases {
		source += fmt.Sprintf("def case%d():\n    %s\nstep(\"%[1]d\", case%[1]d, keep_going = True)\n", i, c.code)
	}
	w.Env["KASM_RUNTIME_TIMING_WAIT"] = contractTimeout.String()
	r := w.Run(report.AppFailed, source)
	if len(r.Groups) != len(cases) {
		t.Fatalf("the run stopped after %d of %d steps: %s", len(r.Groups), len(cases), r.Why())
	}
	for i, c := range cases {
		var results string
		warned := false
		for _, row := range r.Steps {
			if row.Group == r.Groups[i].Name {
				results += row.Result + "\n"
				for _, warning := range r.Warnings {
					warned = warned || warning.Row == row.N && warning.Code == report.NotReadBack
				}
			}
		}
		part, fails := strings.CutPrefix(c.result, "fails: ")
		same(t, c.code+": failed, with "+results, r.Groups[i].Outcome != report.Passed, fails)
		same(t, c.code+": warned, with "+results, warned, c.warns)
		has(t, c.code+": "+results+r.Groups[i].Reason, part)
	}
}

func TestReadBackInAPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"next": "Next", "form": `
		<ul id=mute role=listbox><li role=option>Blue</ul>
		<select id=do onchange="out.textContent = ''; this.selectedIndex = 0"><option><option>Delete</select>
		<select id=jump onchange="location = '/next'; this.selectedIndex = 0"><option>Go to<option>Next</select>
		<input id=pin type=password> <input id=code oninput="this.remove()"> <button>Plain</button>
		<div role=menuitemcheckbox aria-checked=false onclick="hidden = ariaChecked = true">Wrap</div>
		<div role=menuitemcheckbox aria-checked=false onclick="hidden = true">Ruler</div>
		<input id=photo type=file onchange="this.after(files[0].name); value = ''">
		<button onclick="Object.assign(document.createElement('input'), {type: 'file'}).click()">Attach</button>
		<input id=late style="position: fixed; left: 0; top: 300px; width: 99px; height: 30px"><p id=out>Draft</p>`})
	checkReadBacks(w, `browse("$URL/form")`, []readBackCase{
		{`select(by.id("mute"), "Blue")`, "not read back: the list marks no option", true},
		{`select(by.id("do"), "Delete", expect = until("Draft", absent = True))`, "not read back: it shows no option", false},
		{`select(by.id("do"), "Delete", timeout = 1)`, "fails: it shows no option", false},
		{`fill(by.id("pin"), "1234")`, "only its length was read back", false},
		{`fill(by.id("code"), "1234")`, "not read back: it went away", false},
		{`fill(by.point(40, 315), "a")`, "not read back: the target is only an area of the screen", true},
		{`fill(by.point(40, 315), "b", verify = False)`, "not read back: verify = False", false},
		{`set_checked("Plain", False)`, `not read back: button "Plain" has no checked state`, true},
		{`set_checked("Wrap")`, "now checked\n", false},
		{`set_checked("Ruler")`, "not read back: it is now hidden, and is not checked", true},
		{`web.upload(by.id("photo"), "case.star")`, "the input is empty again, but the page changed", false},
		{`web.upload("Attach", "case.star")`, "sha256", false},
		{`select(by.id("jump"), "Next")`, "not read back", false},
	})
}

func TestReadBackInGTK3(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("app.py", `
		import gi
		gi.require_version("Gtk", "3.0")
		from gi.repository import Gtk
		box, status = Gtk.Box(orientation="vertical"), Gtk.Label(label="Ready")
		def add(name, widget):
		    widget.get_accessible().set_name(name)
		    box.add(widget)
		    return widget
		def rows(name, mode, activated=lambda *_: None):
		    widget = add(name, Gtk.ListBox(selection_mode=mode))
		    widget.add(Gtk.Label(label="One"))
		    widget.connect("row-activated", activated)
		def menu(name, item):
		    popover = Gtk.Popover(child=item)
		    item.show()
		    box.add(Gtk.MenuButton(label=name, popover=popover))
		rows("Mute", "none")
		rows("Links", "none", lambda *_: status.set_text("Opened"))
		rows("Clears", "single", lambda widget, _: (widget.unselect_all(), status.set_text("Cleared")))
		rows("Last", "single", Gtk.main_quit)
		menu("Actions", Gtk.ModelButton(text="Print"))
		menu("Sort", Gtk.CheckButton(label="Date"))
		store = Gtk.ListStore(str, str)
		store.append(["s", "Small"])
		store.append(["l", "Large"])
		combo, cell = add("Size", Gtk.ComboBox(model=store)), Gtk.CellRendererText()
		combo.pack_start(cell, True)
		combo.add_attribute(cell, "text", 1)
		box.add(status)
		window = Gtk.Window(title="Lists", child=box)
		window.set_default_size(200, 400)
		window.show_all()
		Gtk.main()
	`)
	checkReadBacks(w, `app = launch(["/usr/bin/python3", "app.py"])`, []readBackCase{
		{`select("Mute", "One")`, "not read back: the list has no selection", true},
		{`select("Links", "One")`, "the list has no selection, but the app changed", false},
		{`select("Clears", "One", expect = "Cleared")`, "not read back: nothing is selected", false},
		{`select("Clears", "One", timeout = 2)`, "fails: nothing is selected", false},
		{`select("Actions", "Print")`, "the control has no state, but its menu closed", false},
		{`select("Sort", "Date"); press_key("Escape")`, "selected \"Date\"\n", false},
		{`select("Size", "Large")`, "selected \"Large\"\n", false},
		{`select("Last", "One"); app.wait()`, "selected", false},
	})
}

func TestReadBackInGTK4(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("app.py", `
		import gi
		gi.require_version("Gtk", "4.0")
		from gi.repository import GLib, Gtk
		Gtk.init()
		box, status = Gtk.Box(orientation="vertical"), Gtk.Label(label="Ready")
		rows = Gtk.ListBox(selection_mode="none")
		rows.append(Gtk.Label(label="One"))
		rows.connect("row-activated", lambda *_: status.set_text("Opened"))
		for widget in (rows, Gtk.ToggleButton(label="Bold"), status):
		    box.append(widget)
		Gtk.Window(title="Lists", child=box).present()
		GLib.MainLoop().run()
	`)
	checkReadBacks(w, `launch(["/usr/bin/python3", "app.py"])`, []readBackCase{
		{`select(by.role("list"), "One")`, "not read back: nothing is selected, though the app changed", true},
		{`select(by.role("list"), "One", timeout = 2)`, "fails: nothing is selected", false},
		{`set_checked("Bold", False)`, "not read back: its toolkit may not say", false},
	})
}

func TestReadBackInQt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("app.py", `
		from PyQt5.QtCore import Qt
		from PyQt5.QtWidgets import *
		app, window = QApplication(["lists"]), QWidget()
		layout = QHBoxLayout(window)
		for name, mode in {"None": QListView.NoSelection, "Several": QListView.MultiSelection}.items():
		    view = QListWidget(accessibleName=name, selectionMode=mode)
		    view.addItems(["One", "Two"])
		    layout.addWidget(view)
		view.addItem("Off")
		view.item(2).setFlags(Qt.NoItemFlags)
		combo = QComboBox()
		combo.addItems(["Small", "Large"])
		combo.model().item(1).setEnabled(False)
		layout.addWidget(combo)
		window.show()
		app.exec()
	`)
	checkReadBacks(w, fmt.Sprintf(`launch([%q, "app.py"])`, apptest.Python(apptest.Qt5)), []readBackCase{
		{`select("None", "One", timeout = 2)`, "fails: nothing is selected", false},
		{`[select("Several", option) for option in ["One", "Two", "One"]]`, "selected \"Two\"\nselected \"One\"\n", false},
		{`select("Several", "Off", timeout = 2)`, "fails: the option is disabled", false},
		{`select(by.role("combobox"), "Large", timeout = 2)`, `fails: it shows "Small"`, false},
	})
}
