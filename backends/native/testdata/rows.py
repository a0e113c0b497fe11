"""rows.py TOOLKIT KIND COUNT: a window with a container named "Files" of COUNT rows, "file 0" and so on.

A table's second column has "size 0" and so on. The button "Remove" removes the last row, and "Rename" renames it to
"renamed". The label "Ready" is in a group named "Status".
"""

import sys

toolkit, kind, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
names = [f"file {i}" for i in range(count)]


def gtk3():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    store = Gtk.TreeStore(str, str) if kind == "tree" else Gtk.ListStore(str, str)
    parent = [store.append(None, ["folder", ""])] if kind == "tree" else []
    for i, name in enumerate(names):
        last = store.append(*parent, [name, f"size {i}"])
    if kind == "icons":
        view = Gtk.IconView(model=store, text_column=0)
    elif kind == "combo":
        view = Gtk.ComboBox(model=store, active=0)
        cell = Gtk.CellRendererText()
        view.pack_start(cell, True)
        view.add_attribute(cell, "text", 0)
    else:
        view = Gtk.TreeView(model=store, fixed_height_mode=True)
        for i, title in enumerate(["Name", "Size"]):
            column = Gtk.TreeViewColumn()
            column.set_properties(title=title, sizing=Gtk.TreeViewColumnSizing.FIXED, fixed_width=150)
            # A cell with two renderers has a child for each.
            if kind == "tree" and i == 0:
                column.pack_start(Gtk.CellRendererPixbuf(icon_name="folder"), False)
            cell = Gtk.CellRendererText()
            column.pack_start(cell, True)
            column.add_attribute(cell, "text", i)
            view.append_column(column)
        view.expand_all()
    view.get_accessible().set_name("Files")
    box = Gtk.Box(orientation="vertical")
    box.add(Gtk.Frame(label="Status", child=Gtk.Label(label="Ready")))
    for label, change in [("Remove", lambda _: store.remove(last)), ("Rename", lambda _: store.set_value(last, 0, "renamed"))]:
        button = Gtk.Button(label=label)
        button.connect("clicked", change)
        box.add(button)
    box.add(view if kind == "combo" else Gtk.ScrolledWindow(child=view, vexpand=True))
    Gtk.Window(title="Rows", default_width=400, default_height=400, child=box).show_all()
    Gtk.main()


def gtk4():
    import gi

    gi.require_version("Gtk", "4.0")
    from gi.repository import GLib, Gtk

    Gtk.init()
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, item: item.set_child(Gtk.Label()))
    factory.connect("bind", lambda _, item: item.get_child().set_text(item.get_item().get_string()))
    model = Gtk.SingleSelection(model=Gtk.StringList.new(names))
    if kind == "table":
        view = Gtk.ColumnView(model=model)
        view.append_column(Gtk.ColumnViewColumn(title="Name", factory=factory, expand=True))
    elif kind == "tree":
        store = Gtk.ListStore(str)
        for name in names:
            store.append([name])
        view = Gtk.TreeView(model=store)
        view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
    elif kind == "listbox":
        view = Gtk.ListBox()
        for name in names:
            view.append(Gtk.Label(label=name))
    elif kind in ("icons", "pairs"):
        view = Gtk.GridView(model=model, factory=factory, max_columns=2 if kind == "pairs" else 7)
    elif kind == "combo":
        view = Gtk.DropDown.new_from_strings(names)
    else:
        view = Gtk.ListView(model=model, factory=factory, orientation="horizontal" if kind == "strip" else "vertical")
    view.update_property([Gtk.AccessibleProperty.LABEL], ["Files"])
    box = Gtk.Box(orientation="vertical")
    box.append(Gtk.Frame(label="Status", child=Gtk.Label(label="Ready")))
    box.append(view if kind == "combo" else Gtk.ScrolledWindow(child=view, vexpand=True))
    Gtk.Window(title="Rows", default_width=400, default_height=400, child=box).present()
    GLib.MainLoop().run()


def qt():
    import importlib

    widgets, gui = (importlib.import_module(f"PyQt{toolkit[-1]}.{name}") for name in ["QtWidgets", "QtGui"])
    app = widgets.QApplication(["rows"])
    model = gui.QStandardItemModel()
    parent = model.invisibleRootItem()
    if kind == "tree":
        parent = gui.QStandardItem("folder")
        model.appendRow([parent, gui.QStandardItem("")])
    for i, name in enumerate(names):
        parent.appendRow([gui.QStandardItem(text) for text in [name, f"size {i}"][: 2 if kind in ("table", "tree") else 1]])
    model.setHorizontalHeaderLabels(["Name", "Size"][: model.columnCount()])
    view = {"table": widgets.QTableView, "tree": widgets.QTreeView, "combo": widgets.QComboBox}.get(kind, widgets.QListView)()
    view.setModel(model)
    view.setAccessibleName("Files")
    if kind == "tree":
        view.expandAll()
    if kind == "icons":
        view.setViewMode(widgets.QListView.ViewMode.IconMode)
    window = widgets.QWidget(windowTitle="Rows")
    box = widgets.QVBoxLayout(window)
    status = widgets.QGroupBox("Status")
    widgets.QVBoxLayout(status).addWidget(widgets.QLabel("Ready"))
    box.addWidget(status)
    box.addWidget(widgets.QPushButton("Remove", clicked=lambda: parent.removeRow(parent.rowCount() - 1)))
    box.addWidget(widgets.QPushButton("Rename", clicked=lambda: parent.child(parent.rowCount() - 1).setText("renamed")))
    box.addWidget(view)
    window.resize(400, 400)
    window.show()
    app.exec()


{"gtk3": gtk3, "gtk4": gtk4, "qt5": qt, "qt6": qt}[toolkit]()
