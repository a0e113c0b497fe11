"""grids.py TOOLKIT LOG ROWS: a table whose first two columns can be edited, and a tree. It logs each edit and each selected path."""

import importlib
import sys

TOOLKIT, LOG, ROWS = sys.argv[1], sys.argv[2], int(sys.argv[3])
HEADER = ["Fruit", "Stock", "Code"]
DATA = [[f"fruit {i}", str(i * 10), f"c{i}"] for i in range(1, ROWS + 1)]
# Each name is at several places, so only a whole path tells them apart.
TREE = {
    "src": {"docs": {"notes": {}}, "notes": {}},
    "many": {f"file {i}": {} for i in range(ROWS)},
    "docs": {"src": {"docs": {}, "main": {}}, "notes": {}},
}


def log(*words):
    with open(LOG, "a", encoding="utf-8") as file:
        print(*words, file=file)


def run_qt(package):
    qt, core = (importlib.import_module(f"{package}.{name}") for name in ("QtWidgets", "QtCore"))
    app, window = qt.QApplication(["grids"]), qt.QWidget(windowTitle="Grids")
    table, tree = qt.QTableWidget(ROWS, 3, accessibleName="Stock list"), qt.QTreeWidget(accessibleName="Files", headerHidden=True)
    table.setHorizontalHeaderLabels(HEADER)
    for row, texts in enumerate(DATA):
        for column, text in enumerate(texts):
            item = qt.QTableWidgetItem(text)
            if column == 2:
                item.setFlags(item.flags() & ~core.Qt.ItemFlag.ItemIsEditable)
            table.setItem(row, column, item)
    table.itemChanged.connect(lambda item: log("edit", item.row() + 1, item.column(), item.text()))

    def add(parent, nodes, path):
        for name, children in nodes.items():
            item = qt.QTreeWidgetItem(parent, [name])
            item.setData(0, core.Qt.ItemDataRole.UserRole, f"{path}/{name}")
            add(item, children, f"{path}/{name}")

    add(tree, TREE, "")
    tree.currentItemChanged.connect(lambda item: log("select", item.data(0, core.Qt.ItemDataRole.UserRole)))
    row = qt.QHBoxLayout(window)
    row.addWidget(table)
    row.addWidget(tree)
    window.resize(800, 300)
    window.show()
    app.exec()


def gtk3_views(Gtk):
    store, nodes = Gtk.ListStore(str, str, str), Gtk.TreeStore(str, str)
    for texts in DATA:
        store.append(texts)
    table, tree = Gtk.TreeView(model=store), Gtk.TreeView(model=nodes, headers_visible=False)

    def edited(_, path, text, column):
        if store[path][column] != text:
            store[path][column] = text
            log("edit", int(path) + 1, column, text)

    for column, title in enumerate(HEADER):
        renderer = Gtk.CellRendererText(editable=column < 2)
        renderer.connect("edited", edited, column)
        table.append_column(Gtk.TreeViewColumn(title, renderer, text=column))

    def add(parent, children, path):
        for name, inner in children.items():
            add(nodes.append(parent, [name, f"{path}/{name}"]), inner, f"{path}/{name}")

    add(None, TREE, "")
    tree.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=0))
    tree.connect("cursor-changed", lambda _: tree.get_cursor()[0] and log("select", nodes[tree.get_cursor()[0]][1]))
    table.get_accessible().set_name("Stock list")
    tree.get_accessible().set_name("Files")
    return table, tree


def gtk4_views(Gtk):
    # GTK 4.8 crashes if an editable label is freed within 100 ms of losing the focus.
    kept_labels = []

    def factory(make, bind):
        made = Gtk.SignalListItemFactory()
        made.connect("setup", lambda _, item: item.set_child(make(item)))
        made.connect("bind", lambda _, item: bind(item, item.get_child()))
        return made

    def make_cell(item, column):
        def edited(label, _):
            texts = DATA[item.get_position()]
            if not label.get_editing() and texts[column] != label.get_text():
                texts[column] = label.get_text()
                log("edit", item.get_position() + 1, column, label.get_text())

        if column == 2:
            return Gtk.Label()
        label = Gtk.EditableLabel()
        label.connect("notify::editing", edited)
        kept_labels.append(label)
        return label

    table = Gtk.ColumnView(model=Gtk.SingleSelection(model=Gtk.StringList.new([""] * ROWS)))
    for column, title in enumerate(HEADER):
        cells = factory(lambda item, c=column: make_cell(item, c), lambda item, cell, c=column: cell.set_text(DATA[item.get_position()][c]))
        table.append_column(Gtk.ColumnViewColumn(title=title, factory=cells, expand=True))

    def children(path):
        nodes = TREE
        for name in path.split("/")[1:]:
            nodes = nodes[name]
        return Gtk.StringList.new([f"{path}/{name}" for name in nodes]) if nodes else None

    def bind_node(item, expander):
        expander.set_list_row(item.get_item())
        expander.get_child().set_text(item.get_item().get_item().get_string().rpartition("/")[2])

    nodes = Gtk.TreeListModel.new(children(""), False, False, lambda node: children(node.get_string()))
    selection = Gtk.SingleSelection(model=nodes)
    selection.connect("selection-changed", lambda *_: log("select", selection.get_selected_item().get_item().get_string()))
    tree = Gtk.ListView(model=selection, factory=factory(lambda _: Gtk.TreeExpander(child=Gtk.Label()), bind_node))
    table.update_property([Gtk.AccessibleProperty.LABEL], ["Stock list"])
    tree.update_property([Gtk.AccessibleProperty.LABEL], ["Files"])
    return table, tree


def run_gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    window, row = Gtk.Window(title="Grids", default_width=800, default_height=300), Gtk.Box(homogeneous=True)
    if version == "3.0":
        for view in gtk3_views(Gtk):
            row.add(Gtk.ScrolledWindow(child=view))
        window.add(row)
        window.show_all()
    else:
        for view in gtk4_views(Gtk):
            row.append(Gtk.ScrolledWindow(child=view))
        window.set_child(row)
        window.present()
    GLib.MainLoop().run()


if TOOLKIT.startswith("qt"):
    run_qt({"qt5": "PyQt5", "qt6": "PyQt6"}[TOOLKIT])
else:
    run_gtk({"gtk3": "3.0", "gtk4": "4.0"}[TOOLKIT])
