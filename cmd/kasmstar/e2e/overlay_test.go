package e2e

import (
	"testing"

	"kasmstar/report"
)

// The spinner keeps the frame clock running, so the layout that removes the overlay comes up to a frame after it is hidden.
func TestAClickLandsUnderAnOverlayThatHasJustGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("app.py", `
		import gi
		gi.require_version("Gtk", "3.0")
		from gi.repository import GLib, Gtk
		save, cover, load = (Gtk.Button(label=name) for name in ("Save", "Loading", "Load"))
		overlay, box, saves = Gtk.Overlay(child=save), Gtk.Box(), Gtk.Label(label="0")
		overlay.add_overlay(cover)
		for widget in (overlay, load, saves, Gtk.Spinner(active=True)):
		    box.add(widget)
		def hide_just_after_a_frame(*_):
		    GLib.timeout_add(1, cover.hide)
		def start_loading(_):
		    cover.show()
		    GLib.timeout_add(60, lambda: not cover.add_tick_callback(hide_just_after_a_frame))
		load.connect("clicked", start_loading)
		save.connect("clicked", lambda _: saves.set_text(str(int(saves.get_text()) + 1)))
		Gtk.Window(title="Overlay", child=box).show_all()
		cover.hide()
		Gtk.main()
	`)
	w.Run(report.Pass, `
		launch(["/usr/bin/python3", "app.py"])
		for n in range(1, 7):
		    click("Load")
		    click("Save", expect = str(n))
	`)
}
