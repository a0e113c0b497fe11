//go:build apps

package e2e

import (
	"testing"

	"kasmstar/report"
)

// The pauses put the next click before, at and after the moment when the list opens.
func TestAppsClickIsNotLostToAListOfCompletions(t *testing.T) {
	w := newWorld(t)
	w.Write("app.py", `
		import gi
		gi.require_version("Gtk", "3.0")
		from gi.repository import Gtk
		fruits, box = Gtk.ListStore(str), Gtk.VBox(spacing=100)
		fruits.append(["apple"])
		completion = Gtk.EntryCompletion(model=fruits)
		completion.set_text_column(0)
		box.add(Gtk.Entry(placeholder_text="Fruit", completion=completion))
		box.add(Gtk.Entry(placeholder_text="Count"))
		Gtk.Window(title="Order", child=box).show_all()
		Gtk.main()
	`)
	w.Run(report.Pass, `
		launch(["/usr/bin/python3", "app.py"])
		for n in range(120):
		    fill(by.label("Fruit"), "app" if n % 2 else "ap")
		    sleep(0.02 + n * 0.001)
		    fill(by.label("Count"), str(n))
	`)
}
