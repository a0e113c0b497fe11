"""values.py TOOLKIT LOG [de]: fields of every kind. "Save" logs what each changed field holds, as the app reads it."""

import locale
import sys
import time

kit, log_path, german = sys.argv[1], sys.argv[2], sys.argv[3:] == ["de"]
readers, saved = {}, {}
FRUIT = ["Apple", "Apple pie", "Pear"]


def save(*_):
    with open(log_path, "a", encoding="utf-8") as log:
        for name, read in readers.items():
            if read() != saved[name]:
                saved[name] = read()
                print(f"{name}={read()}", file=log)


def remember(name, read):
    readers[name], saved[name] = read, read()


def run_qt():
    core, widgets = (__import__(f"PyQt{kit[-1]}.{module}", fromlist=["*"]) for module in ("QtCore", "QtWidgets"))
    app = widgets.QApplication(["values"])
    core.QLocale.setDefault(core.QLocale("de_DE" if german else "en_US"))
    window = widgets.QWidget(windowTitle="Values")
    form = widgets.QFormLayout(window)

    def add(name, widget, read):
        form.addRow(name, widget)
        remember(name, lambda: read(widget))
        return widget

    add("Note", widgets.QLineEdit(), lambda w: w.text())
    slow = add("Slow", widgets.QLineEdit(), lambda w: w.text())
    slow.textEdited.connect(lambda _: time.sleep(0.02))
    add("Price", widgets.QDoubleSpinBox(minimum=-50, maximum=9999, showGroupSeparator=True), lambda w: w.value())
    add("Count", widgets.QSpinBox(minimum=10, maximum=5000, showGroupSeparator=True), lambda w: w.value())
    add("Area", widgets.QDoubleSpinBox(prefix="ca. ", suffix=" m2", decimals=1, keyboardTracking=False), lambda w: w.value())
    add("Weight", widgets.QDoubleSpinBox(locale=core.QLocale("ar_EG")), lambda w: w.value())
    day = core.QDate(2020, 1, 31)
    add("Due", widgets.QDateEdit(day, displayFormat="dd.MM.yyyy", calendarPopup=True), lambda w: w.date().toString("yyyy-MM-dd"))
    add("Short", widgets.QDateEdit(day, displayFormat="M/d/yyyy", minimumDate=day), lambda w: w.date().toString("yyyy-MM-dd"))
    add("Long", widgets.QDateEdit(day, displayFormat="d MMMM yyyy"), lambda w: w.date().toString("yyyy-MM-dd"))
    add("Alarm", widgets.QTimeEdit(displayFormat="h:mm AP"), lambda w: w.time().toString("HH:mm"))
    add("Start", widgets.QDateTimeEdit(displayFormat="yyyy-MM-dd HH:mm"), lambda w: w.dateTime().toString("yyyy-MM-dd HH:mm"))
    for name in ("Fruit", "Snack"):
        combo = widgets.QComboBox(editable=True)
        combo.addItems(FRUIT)
        combo.setCurrentIndex(-1)
        add(name, combo, lambda w: w.currentText())
    combo.completer().setCompletionMode(widgets.QCompleter.CompletionMode.PopupCompletion)
    add("Volume", widgets.QSlider(core.Qt.Orientation.Horizontal, maximum=1000), lambda w: w.value())
    add("Depth", widgets.QSlider(maximum=100, singleStep=5, invertedControls=True), lambda w: w.value())
    form.addRow(widgets.QPushButton("Save", clicked=save))
    window.show()
    app.exec()


def run_gtk():
    import gi

    gi.require_version("Gtk", kit[-1] + ".0")
    from gi.repository import Gio, GLib, Gtk

    locale.setlocale(locale.LC_ALL, "")
    window, box = Gtk.Window(title="Values"), Gtk.Box(orientation="vertical")
    append = box.append if kit == "gtk4" else box.add

    def add(name, widget, read):
        append(Gtk.Label(label=name, mnemonic_widget=widget))
        append(widget)
        remember(name, lambda: read(widget))
        return widget

    def spin(low, high, digits):
        return Gtk.SpinButton(adjustment=Gtk.Adjustment(lower=low, upper=high, step_increment=1, value=max(0, low)), digits=digits)

    def scale(high, step, **properties):
        return Gtk.Scale(adjustment=Gtk.Adjustment(upper=high, step_increment=step, page_increment=10 * step), **properties)

    add("Note", Gtk.Entry(), lambda w: w.get_text())
    add("Price", spin(-50, 9999, 2), lambda w: w.get_value()).set_numeric(True)
    add("Count", spin(10, 5000, 0), lambda w: w.get_value_as_int())
    add("Area", spin(0, 99, 1), lambda w: w.get_value())
    for name in ("Fruit", "Snack"):
        combo = add(name, Gtk.ComboBoxText.new_with_entry(), lambda w: w.get_active_text())
        for fruit in FRUIT:
            combo.append_text(fruit)
    completion = Gtk.EntryCompletion(model=combo.get_model(), inline_completion=True)
    completion.set_text_column(0)
    combo.get_child().set_completion(completion)
    add("Volume", scale(1000, 1, draw_value=False), lambda w: round(w.get_value()))
    add("Depth", scale(100, 5, inverted=True), lambda w: round(w.get_value()))

    actions, menu = Gio.SimpleActionGroup(), Gio.Menu()
    wrap = Gio.SimpleAction.new_stateful("wrap", None, GLib.Variant("b", False))
    actions.add_action(wrap)
    menu.append("Wrap", "win.wrap")
    window.insert_action_group("win", actions)
    append(Gtk.MenuButton(label="Options", menu_model=menu))
    remember("Wrap", lambda: wrap.get_state().unpack())
    if kit == "gtk3":
        ruler, view, bar = Gtk.CheckMenuItem(label="Ruler"), Gtk.MenuItem(label="View", submenu=Gtk.Menu()), Gtk.MenuBar()
        view.get_submenu().add(ruler)
        bar.add(view)
        append(bar)
        remember("Ruler", ruler.get_active)
        for name, joined in (("Milk", False), ("Tea", True)):
            append(check_list(Gtk, name, joined))
    button = Gtk.Button(label="Save")
    button.connect("clicked", save)
    append(button)
    if kit == "gtk4":
        window.set_child(box)
        window.present()
    else:
        window.add(box)
        window.show_all()
    GLib.MainLoop().run()


def check_list(Gtk, name, joined):
    """A tree view whose check box has a column of its own, or shares the text's."""
    store = Gtk.ListStore(bool, str)
    store.append([False, name])
    store.append([True, "No " + name.lower()])
    view, toggle, text = Gtk.TreeView(model=store, headers_visible=False), Gtk.CellRendererToggle(), Gtk.CellRendererText()
    toggle.connect("toggled", lambda _, path: store[path].__setitem__(0, not store[path][0]))
    column = Gtk.TreeViewColumn()
    column.pack_start(toggle, False)
    column.add_attribute(toggle, "active", 0)
    view.append_column(column)
    if not joined:
        column = Gtk.TreeViewColumn()
        view.append_column(column)
    column.pack_start(text, True)
    column.add_attribute(text, "text", 1)
    remember(name, lambda: store[0][0])
    return view


run_qt() if kit.startswith("qt") else run_gtk()
