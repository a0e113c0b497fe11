"""texts.py TOOLKIT: a window of widgets that are no controls, and whose accessible names are not what they show."""

import sys

toolkit = sys.argv[1]


def gtk():
    import gi

    gi.require_version("Gtk", toolkit[-1] + ".0")
    from gi.repository import GLib, Gtk

    def add(parent, child):
        (parent.add if toolkit == "gtk3" else parent.append)(child)
        return child

    def named(widget, name):
        widget.set_size_request(80, 20)
        if toolkit == "gtk3":
            widget.get_accessible().set_name(name)
        else:
            widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
        return add(box, widget)

    def group():
        return Gtk.Box() if toolkit == "gtk3" else Gtk.Box(accessible_role=Gtk.AccessibleRole.GROUP)

    Gtk.init([]) if toolkit == "gtk3" else Gtk.init()
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    named(Gtk.Label(), "Empty label")
    named(group(), "Empty box")
    add(named(group(), "Full box"), Gtk.Label(label="Inside"))
    named(Gtk.ListBox(), "Empty list")
    named(Gtk.Image(icon_name="edit-copy"), "Picture")
    named(Gtk.ProgressBar(), "Progress")
    add(box, Gtk.Frame(label="Title", child=Gtk.Label(label="Framed")))
    bar = add(box, Gtk.Statusbar())
    bar.push(0, "Message")
    add(box, Gtk.Button(label="Ein\u00adstel\u00adlungen\u200e"))
    window = Gtk.Window(title="Texts", child=box)
    window.show_all() if toolkit == "gtk3" else window.present()
    GLib.MainLoop().run()


def qt():
    widgets = __import__("PyQt" + toolkit[-1] + ".QtWidgets", fromlist=["QtWidgets"])
    app = widgets.QApplication([])
    window = widgets.QWidget(windowTitle="Texts")
    box = widgets.QVBoxLayout(window)

    def named(widget, name):
        widget.setAccessibleName(name)
        widget.setMinimumSize(80, 20)
        box.addWidget(widget)
        return widget

    named(widgets.QLabel(), "Empty label")
    named(widgets.QWidget(), "Empty box")
    widgets.QVBoxLayout(named(widgets.QFrame(), "Full box")).addWidget(widgets.QLabel("Inside"))
    named(widgets.QListWidget(), "Empty list")
    picture = named(widgets.QLabel(), "Picture")
    picture.setPixmap(app.style().standardPixmap(widgets.QStyle.StandardPixmap.SP_DirIcon))
    named(widgets.QProgressBar(textVisible=False), "Progress")
    group = widgets.QGroupBox("Title")
    widgets.QVBoxLayout(group).addWidget(widgets.QLabel("Framed"))
    box.addWidget(group)
    bar = widgets.QStatusBar()
    bar.showMessage("Message")
    box.addWidget(bar)
    box.addWidget(widgets.QPushButton("Ein\u00adstel\u00adlungen\u200e"))
    window.show()
    app.exec()


gtk() if toolkit.startswith("gtk") else qt()
