"""wayland.py TOOLKIT LOG: a window with each kind of pop-up, a drop target, two dialogs and buttons that change the window's state."""

import sys

TOOLKIT, LOG = sys.argv[1:3]


def log(*words):
    with open(LOG, "a") as file:
        print(*words, file=file)


def run_qt():
    widgets = __import__(f"PyQt{TOOLKIT[-1]}.QtWidgets", fromlist=["*"])
    app, window = widgets.QApplication(["wayland"]), widgets.QWidget(windowTitle="Edges")
    column = widgets.QVBoxLayout(window)

    def button(label, act, into=column):
        into.addWidget(widgets.QPushButton(label, clicked=lambda: act(), toolTip="About " + label))

    def dialog(modal):
        opened = widgets.QDialog(window, windowTitle="Question", modal=modal)
        button("Done", opened.close, widgets.QVBoxLayout(opened))
        opened.show()

    button("Plain", lambda: log("Plain"))
    button("Modal", lambda: dialog(True))
    button("Modeless", lambda: dialog(False))
    button("Maximise", lambda: window.showNormal() if window.isMaximized() else window.showMaximized())
    button("Minimise", window.showMinimized)
    source, target = widgets.QListWidget(dragEnabled=True), widgets.QListWidget(acceptDrops=True, accessibleName="Basket")
    source.addItem("Parcel")
    target.model().rowsInserted.connect(lambda: log("dropped"))
    for view in (source, target):
        view.setFixedHeight(50)
        column.addWidget(view)
    size = widgets.QComboBox(accessibleName="Size")
    size.addItems([f"Size {n}" for n in range(8)])
    size.activated.connect(lambda index: log("Size", index))
    column.addWidget(size)
    menu = widgets.QMenu(window)
    more = menu.addMenu("More")
    for into, name in [(menu, f"Item {n}") for n in range(8)] + [(more, f"Deep {n}") for n in range(8)]:
        into.addAction(name, lambda name=name: log(name))
    opener = widgets.QPushButton("Actions")
    opener.setMenu(menu)
    column.addWidget(opener)
    window.show()
    app.exec()


def run_gtk():
    import gi

    gi.require_version("Gtk", TOOLKIT[-1] + ".0")
    gi.require_version("Gdk", TOOLKIT[-1] + ".0")
    from gi.repository import Gdk, Gio, GLib, Gtk

    is_gtk4 = TOOLKIT == "gtk4"
    Gtk.init()
    window, column = Gtk.Window(), Gtk.Box(orientation="vertical")
    window.set_titlebar(Gtk.HeaderBar())  # with which the window draws its own shadow
    window.set_title("Edges")
    add = column.append if is_gtk4 else column.add

    def show(top, child):
        top.set_child(child) if is_gtk4 else top.add(child)
        top.present() if is_gtk4 else top.show_all()

    def button(label, act):
        made = Gtk.Button(label=label, tooltip_text="About " + label)
        made.connect("clicked", lambda _: act())
        return made

    def dialog(modal):
        opened = Gtk.Window(title="Question", transient_for=window, modal=modal)
        show(opened, button("Done", opened.close))

    add(button("Plain", lambda: log("Plain")))
    add(button("Modal", lambda: dialog(True)))
    add(button("Modeless", lambda: dialog(False)))
    add(button("Maximise", lambda: window.unmaximize() if window.is_maximized() else window.maximize()))
    add(button("Minimise", lambda: window.minimize() if is_gtk4 else window.iconify()))
    source, target = Gtk.Label(label="Parcel") if is_gtk4 else Gtk.Button(label="Parcel"), Gtk.Label(label="Basket", height_request=50)
    if is_gtk4:
        source.add_controller(Gtk.DragSource(content=Gdk.ContentProvider.new_for_value("parcel")))
        drop = Gtk.DropTarget.new(str, Gdk.DragAction.COPY)
        drop.connect("drop", lambda *_: log("dropped") or True)
        target.add_controller(drop)
    else:
        source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
        source.drag_source_add_text_targets()
        source.connect("drag-data-get", lambda _widget, _context, data, *_: data.set_text("parcel", -1))
        target.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
        target.drag_dest_add_text_targets()
        target.connect("drag-data-received", lambda *_: log("dropped"))
    add(source)
    add(target)
    sizes = [f"Size {n}" for n in range(8)]
    size = Gtk.DropDown.new_from_strings(sizes) if is_gtk4 else Gtk.ComboBoxText()
    for name in [] if is_gtk4 else sizes:
        size.append_text(name)
    size.connect("notify::selected" if is_gtk4 else "changed", lambda *_: log("Size", size.get_selected() if is_gtk4 else size.get_active()))
    add(size)
    actions, menu, more = Gio.SimpleActionGroup(), Gio.Menu(), Gio.Menu()
    menu.append_submenu("More", more)
    for into, name in [(menu, f"Item {n}") for n in range(8)] + [(more, f"Deep {n}") for n in range(8)]:
        action = Gio.SimpleAction(name=name.replace(" ", "-"))
        action.connect("activate", lambda *_, name=name: log(name))
        actions.add_action(action)
        into.append(name, "edges." + action.props.name)
    window.insert_action_group("edges", actions)
    add(Gtk.MenuButton(label="Actions", menu_model=menu, **({} if is_gtk4 else {"use_popover": False})))
    if not is_gtk4:
        add(Gtk.MenuButton(label="Popover", menu_model=menu))
    show(window, column)
    loop = GLib.MainLoop()
    window.connect("close-request" if is_gtk4 else "destroy", lambda *_: loop.quit())
    loop.run()


run_qt() if TOOLKIT.startswith("qt") else run_gtk()
