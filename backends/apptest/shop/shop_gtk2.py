"""Shop in GTK 2, through introspection, which lacks some of GTK 2's functions and event types."""

import ctypes
import warnings
from collections.abc import Callable, Sequence

import gi

gi.require_versions({"Gdk": "2.0", "Gtk": "2.0"})
with warnings.catch_warnings(action="ignore"):  # PyGObject advises against GTK 2
    from gi.repository import Gdk, GLib, Gtk

from common import COLUMNS, SIZES, Action, Handler
from common_gtk import GtkShop, accelerator, held_keys
from options import log, options


def holding(container: Gtk.Widget, *children: Gtk.Widget) -> Gtk.Widget:
    for child in children:
        container.add(child)
    return container


class Gtk2Shop(GtkShop):
    def run(self):
        GLib.set_prgname("shop")
        self.start()
        Gtk.main()  # gail tracks windows and the focus only in this loop

    def quit(self, *_):
        Gtk.main_quit()

    def box(self, orientation, widgets):
        box = Gtk.HBox(spacing=4) if orientation == Gtk.Orientation.HORIZONTAL else Gtk.VBox(spacing=4)
        for widget in widgets:
            box.pack_start(widget, False, False, 0)
        return box

    def scrolled(self, widget, height=150):
        pane = Gtk.ScrolledWindow(width_request=240, height_request=height)
        pane.set_policy(Gtk.PolicyType.AUTOMATIC, Gtk.PolicyType.AUTOMATIC)
        if isinstance(widget, Gtk.TreeView):
            pane.add(widget)
        else:
            pane.add_with_viewport(widget)
        return pane

    def overlay(self, under, over):
        for widget in (under, over):
            widget.set_size_request(70, 28)
        return holding(Gtk.Fixed(), under, over)

    def form(self):
        self.name, self.password = Gtk.Entry(text="nobody"), Gtk.Entry(visibility=False)
        self.quantity, self.volume = Gtk.SpinButton(), Gtk.HScale(digits=0, width_request=120)
        for widget, most in ((self.quantity, 999), (self.volume, 100)):
            widget.set_range(0, most)
            widget.set_increments(1, 10)
        self.quantity.set_text("0")
        self.agree = Gtk.CheckButton(label="Agree", tooltip_text="The terms")
        post = Gtk.RadioButton(label="Post")
        self.pickup = Gtk.RadioButton(label="Pickup", group=post)
        self.size = self.combo(SIZES)
        return [self.labelled("Name", self.name) + self.labelled("Password", self.password),
                self.labelled("Quantity", self.quantity) + self.labelled("Volume", self.volume),
                [self.agree, post, self.pickup] + self.labelled("Size", self.size)]

    def combo(self, choices: Sequence[str]) -> Gtk.Widget:
        widget = Gtk.ComboBoxText.new()
        for choice in choices:
            widget.append_text(choice)
        widget.set_active(0)
        return widget

    def combo_index(self, combo: Gtk.Widget) -> int:
        return combo.get_active()

    def tree_view(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> Gtk.Widget:
        store = Gtk.ListStore(*[str] * len(titles))
        for row in rows:
            at = store.append()
            for i, text in enumerate(row):
                store.set_value(at, i, text)
        view = Gtk.TreeView(model=store)
        for i, title in enumerate(titles):
            view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=i))
            view.get_column(i).set_min_width(100)
        return view

    def table(self, rows):
        view = self.tree_view(COLUMNS, rows)
        view.connect("row-activated", lambda *_: log("open " + self.selected_item(view)))
        view.get_selection().connect("changed", lambda _: (name := self.selected_item(view)) and log("select " + name))
        return self.scrolled(view)

    def menu(self, shell, entries):
        for name, entry in entries.items():
            item = Gtk.MenuItem(label=name, visible=True, sensitive=entry != "disabled")
            if isinstance(entry, dict):
                item.set_submenu(self.menu(Gtk.Menu(), entry))
            else:
                item.connect("activate", lambda _, name=name: self.menu_item_chosen(name))
            shell.add(item)
        return shell

    def label_with_menu(self, text: str, item: str) -> Gtk.Widget:
        def pressed(_, event):
            if event.button == 3:
                # The hash of a widget is its address.
                ctypes.CDLL("libgtk-x11-2.0.so.0").gtk_menu_popup(ctypes.c_void_p(hash(menu)), None, None, None, None, 3, event.time)
        area, menu = holding(Gtk.EventBox(), self.label(text)), self.menu(Gtk.Menu(), {item: None})
        area.connect("button-press-event", pressed)
        return area

    def dialog(self, *description):
        box = self.message_dialog(*description)
        box.run()
        box.destroy()

    def create_window(self) -> None:
        self.window = Gtk.Window(title=options.title)
        self.window.connect("destroy", self.quit)

    def fill_window(self, menus: dict[str, object], content: Gtk.Widget) -> None:
        content = self.column([self.menu(Gtk.MenuBar(), menus), content])
        content.show_all()
        if self.window.get_child():
            self.window.get_child().destroy()
        self.window.add(content)

    def present(self) -> None:
        self.window.show()

    # Only contract.py uses the methods below.

    def pointer_area(self, text: str, size: tuple[int, int], press: Handler | None = None, double: Action | None = None,
                     wheel: Handler | None = None, enter: Action | None = None) -> Gtk.Widget:
        def pressed(_, event):
            if event.type == Gdk.EventType.BUTTON_PRESS:
                press(held_keys(event.state, event.button), event.x, event.y)
            elif event.type == Gdk.EventType.BUTTON_PRESS + 1 and double:  # GDK_2BUTTON_PRESS
                double()
        area = holding(Gtk.EventBox(), Gtk.Label(label=text, width_request=size[0], height_request=size[1]))
        notches = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
        if press:
            area.connect("button-press-event", pressed)
        if wheel:
            area.connect("scroll-event", lambda _, event: wheel(*notches[event.direction.value_nick]))
        if enter:
            area.connect("enter-notify-event", lambda *_: enter())
        return area

    def drag_source(self, text: str) -> Gtk.Widget:
        area = holding(Gtk.EventBox(), self.label(text))
        Gtk.drag_source_set(area, Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
        Gtk.drag_source_add_text_targets(area)
        area.connect("drag-data-get", lambda _, context, data, *rest: data.set_text(text, -1))
        area.connect("drag-begin", lambda *_: setattr(self, "dragged", text))  # introspection cannot read a drop's text
        return area

    def drop_target(self, text: str, dropped: Callable[[str], object]) -> Gtk.Widget:
        area = holding(Gtk.EventBox(), self.label(text))
        Gtk.drag_dest_set(area, Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
        Gtk.drag_dest_add_text_targets(area)
        area.connect("drag-data-received", lambda *_: dropped(self.dragged))
        return area

    def describe(self, widget: Gtk.Widget, name: str, description: str, identifier: str) -> None:
        accessible = widget.get_accessible()
        accessible.set_name(name)
        accessible.set_description(description)
        accessible.set_accessible_id(identifier)

    def list_box(self, items: Sequence[str], disabled: str) -> Gtk.Widget:
        widget = Gtk.List()  # a tree view would be a second table
        for item in items:
            widget.add(holding(Gtk.ListItem(sensitive=item != disabled), self.label(item)))
        return widget

    def selected_item(self, widget: Gtk.Widget) -> str:
        if isinstance(widget, Gtk.TreeView):
            store, row = widget.get_selection().get_selected()
            return store.get_value(row, 0) if row else ""
        return "".join(item.get_child().get_text() for item in widget.get_children() if item.get_state() == Gtk.StateType.SELECTED)

    def shortcut(self, keys: str, then: Action) -> None:
        group = Gtk.AccelGroup()
        group.connect(*Gtk.accelerator_parse(accelerator(keys)), 0, lambda *_: then() or True)
        self.window.add_accel_group(group)

    def on_any_press(self, then: Action) -> None:
        def handle(event, _):
            if event.type in (Gdk.EventType.BUTTON_PRESS, Gdk.EventType.KEY_PRESS):
                then()
            Gtk.main_do_event(event)
        Gdk.event_handler_set(handle, None)

    def close_popups(self) -> None:
        for window in Gtk.Window.list_toplevels():
            if isinstance(window, Gtk.Dialog):
                window.response(Gtk.ResponseType.DELETE_EVENT)
            elif isinstance(window.get_child(), Gtk.Menu) and window.get_visible():
                window.get_child().cancel()

    def is_active(self) -> bool:
        return self.window.get_property("is-active")

    def after_paint(self, then: Action) -> None:
        GLib.idle_add(lambda: then() and False, priority=GLib.PRIORITY_LOW)


Gtk2Shop().run()
