"""Shop in Qt Quick Controls, on Qt 6. Each control is a line of QML, whose handlers call Python through the item's `act`."""

import os
from collections.abc import Callable, Sequence
from functools import cache

from common import COLUMNS, SIZES, Action, Handler, Shop
from options import log, options
from PyQt6 import QtCore, QtGui, QtQml, QtQuick, sip

Item = QtQuick.QQuickItem
IMPORTS = "import QtQuick; import QtQuick.Controls; import QtQuick.Layouts\n"
# Every item gets these. `of` holds the values that Python gave it, and `label` is its accessible name.
COMMON = "{ id: self; property var of; property QtObject py; function act(...args) { py.call(args) }\n"
NAMED = "property string label; Accessible.name: label; implicitWidth: 110"
BUTTONS = {1: "left", 2: "right", 4: "middle"}
MODIFIERS = {"ctrl": 0x04000000, "shift": 0x02000000}
WHEEL_NOTCH = 120


class Callback(QtCore.QObject):
    def __init__(self, handler: Handler) -> None:
        super().__init__()
        self.handler = handler

    @QtCore.pyqtSlot("QVariantList")
    def call(self, args: list[object]) -> None:
        self.handler(*args)


class PressListener(QtCore.QObject):
    def __init__(self, window: QtCore.QObject, then: Action) -> None:
        super().__init__(window)
        self.then = then
        window.installEventFilter(self)

    def eventFilter(self, _: QtCore.QObject, event: QtCore.QEvent) -> bool:
        if event.type() in (QtCore.QEvent.Type.MouseButtonPress, QtCore.QEvent.Type.KeyPress):
            self.then()
        return False


def menu_entries(entries: dict[str, object]) -> str:
    return "\n".join(
        f'Menu {{ title: "&{name}"\n{menu_entries(entry)} }}' if isinstance(entry, dict) else
        f'MenuItem {{ text: "{name}"; enabled: {str(entry != "disabled").lower()}; onTriggered: self.act(text) }}'
        for name, entry in entries.items())


class QuickShop(Shop):
    def run(self):
        os.environ.update(QT_QUICK_BACKEND="software", QT_QUICK_CONTROLS_STYLE="Fusion")
        self.app, self.made = QtGui.QGuiApplication(["shop"]), []
        self.engine = QtQml.QQmlEngine()
        self.start()
        self.app.exec()

    @cache
    def component(self, qml: str) -> QtQml.QQmlComponent:
        component = QtQml.QQmlComponent(self.engine)
        component.setData((IMPORTS + qml.replace("{", COMMON, 1)).encode(), QtCore.QUrl())
        assert component.isReady(), [error.toString() for error in component.errors()]
        return component

    def make(self, qml: str, act: Handler = lambda *_: None, children: Sequence[Item] = (), **properties: object) -> Item:
        callback = Callback(act)
        item = self.component(qml).createWithInitialProperties({"py": callback, **properties})
        for child in children:
            child.setParentItem(item.property("slot") or item)
        sip.transferto(item, item)  # Python must not delete an item that Qt still uses
        callback.setParent(item)
        self.made.append(item)
        return item

    def quit(self):
        self.app.quit()

    def after(self, milliseconds, then):
        QtCore.QTimer.singleShot(milliseconds, then)

    def label(self, text):
        return self.make("Label {}", text=text)

    def set_text(self, label, text):
        label.setProperty("text", text)

    def button(self, name, clicked):
        return self.make("Button { onClicked: act() }", clicked, text=name)

    def momentary_toggle(self, name: str) -> Item:
        def toggled():
            log(name)
            self.after_unless_rebuilt(100, lambda: item.setProperty("checked", False))
        item = self.make("Button { checkable: true; onToggled: act() }", toggled, text=name)
        return item

    def reveal(self):
        """Qt 6.4 does not report that a control is disabled, so nothing could wait for "Late" to be enabled."""
        self.enable(self.late, True)
        super().reveal()

    def enable(self, item, on):
        item.setEnabled(on)

    def show(self, item, on):
        item.setVisible(on)

    def row(self, items):
        return self.make("Row { spacing: 5; Accessible.role: Accessible.Pane }", children=items)

    def column(self, items):
        return self.make("Column { spacing: 5 }", children=items)

    def scrolled(self, item, height=150):
        return self.make("""ScrollView { width: 240; clip: true; property Item slot: content
            Item { id: content; implicitWidth: childrenRect.width; implicitHeight: childrenRect.height } }""",
                         children=[item], height=height)

    def overlay(self, under, over):
        return self.make("Item { width: 80; height: 24 }", children=[under, over])

    def fixed_container(self, item: Item) -> Item:
        return self.make("Item { width: 340; height: 30 }", children=[item])

    def move(self, item, x):
        item.setX(x)

    def tabs(self, pages):
        return self.make("""Column { property Item slot: stack; property int current: bar.currentIndex
            TabBar { id: bar; width: 160; Repeater { model: self.of; TabButton { text: modelData } } }
            StackLayout { id: stack; currentIndex: bar.currentIndex } }""", children=list(pages.values()), of=list(pages))

    def labelled(self, name: str, item: Item) -> list[Item]:
        item.setProperty("label", name)
        return [self.make("Label { height: 24; verticalAlignment: Text.AlignVCenter }", text=name), item]

    def combo(self, choices: Sequence[str]) -> Item:
        return self.make("ComboBox { model: of }", of=list(choices))

    def form(self):
        self.name = self.make('TextField { placeholderText: "Your name" }', text="nobody")
        self.password = self.make("TextField { echoMode: TextInput.Password }")
        self.quantity = self.make(f"SpinBox {{ {NAMED}; editable: true; to: 999 }}")
        self.volume = self.make(f"Slider {{ {NAMED}; to: 100; stepSize: 1 }}")
        self.agree = self.make('CheckBox { text: "Agree"; ToolTip.text: "The terms" }')
        self.pickup, self.size = self.make("RadioButton {}", text="Pickup"), self.combo(SIZES)
        return [self.labelled("Name", self.name) + self.labelled("Password", self.password),
                self.labelled("Quantity", self.quantity) + self.labelled("Volume", self.volume),
                [self.agree, self.make("RadioButton {}", text="Post", checked=True), self.pickup] + self.labelled("Size", self.size)]

    def form_values(self) -> dict[str, object]:
        return {"name": self.field_text(self.name), "password": self.field_text(self.password), "quantity": self.quantity.property("value"),
                "volume": int(self.volume.property("value")), "agree": self.is_checked(self.agree), "pickup": self.is_checked(self.pickup),
                "size": self.size.property("currentText")}

    def table(self, rows):
        """Qt Quick has no accessible table, so this one declares its own roles."""
        return self.scrolled(self.make("""Column { Accessible.role: Accessible.Table; property int current
            Repeater { model: self.of
                Row { id: line; property var cells: modelData; property int number: index; Accessible.role: Accessible.Row
                    Repeater { model: line.cells
                        Item { width: 100; height: 24; Accessible.role: line.number ? Accessible.Cell : Accessible.ColumnHeader
                            Accessible.name: modelData; Text { text: modelData }
                            MouseArea { anchors.fill: parent; onDoubleClicked: self.act("open " + line.cells[0])
                                onClicked: if (self.current != line.number) {
                                    self.current = line.number; self.act("select " + line.cells[0]) }
            } } } } } }""", log, of=[list(row) for row in [COLUMNS, *rows]]))

    def label_with_menu(self, text: str, item: str) -> Item:
        return self.make(f"""Label {{ Menu {{ id: menu\n{menu_entries({item: None})} }}
            MouseArea {{ anchors.fill: parent; acceptedButtons: Qt.RightButton; onClicked: menu.popup() }} }}""", log, text=text)

    def dialog(self, title: str, text: str, buttons: str, answers: tuple[str, str]) -> None:
        self.make(f"""Dialog {{ modal: true; anchors.centerIn: parent; standardButtons: {buttons}; Label {{ text: self.of }}
            onAccepted: act(0); onRejected: act(1) }}""", lambda i: log("answer " + answers[i]),
                  title=title, of=text, parent=self.window.contentItem(), visible=True)

    def question(self, title, text):
        self.dialog(title, text, "Dialog.Yes | Dialog.No", ("Yes", "No"))

    def error(self, title, text):
        self.dialog(title, text, "Dialog.Ok", ("OK", "OK"))

    def create_window(self) -> None:
        self.window = self.make("ApplicationWindow { width: 1000; height: 520 }", title=options.title)
        self.made.pop()

    def build(self, extra_rows: int) -> None:
        old, self.made = self.made, []
        for item in old:  # Qt 6.4 crashes when it deletes some controls, so the old ones are only taken out of the window
            if not isinstance(item, Item):
                item.setProperty("visible", False)
            elif item.parentItem() is self.window.contentItem():
                item.setParentItem(None)
        super().build(extra_rows)

    def fill_window(self, menus: dict[str, object], content: Item) -> None:
        bar = self.make(f"MenuBar {{ width: 1000\n{menu_entries(menus)} }}", self.menu_item_chosen)
        self.make("Column { spacing: 5 }", children=[bar, content]).setParentItem(self.window.contentItem())

    def present(self) -> None:
        self.window.show()

    # Only contract.py uses the methods below.

    def pointer_area(self, text: str, size: tuple[int, int], press: Handler | None = None, double: Action | None = None,
                     wheel: Handler | None = None, enter: Action | None = None) -> Item:
        def pressed(button, modifiers, x, y):
            press([name for name, mask in MODIFIERS.items() if modifiers & mask] + [BUTTONS[button]], x, y)
        handlers = {"press": press and pressed, "double": double, "enter": enter,
                    "wheel": wheel and (lambda dx, dy: wheel(-dx / WHEEL_NOTCH, -dy / WHEEL_NOTCH))}
        return self.make("""Label { MouseArea { anchors.fill: parent; acceptedButtons: Qt.AllButtons; hoverEnabled: true
            onPressed: e => self.act("press", e.button, e.modifiers, e.x, e.y); onDoubleClicked: self.act("double")
            onEntered: self.act("enter"); onWheel: e => self.act("wheel", e.angleDelta.x, e.angleDelta.y) } }""",
                         lambda kind, *args: handlers[kind] and handlers[kind](*args), text=text, width=size[0], height=size[1])

    def drag_source(self, text: str) -> Item:
        return self.make("""Label { Item { id: token; Drag.active: area.drag.active; Drag.keys: [self.text]; y: self.height / 2 }
            MouseArea { id: area; anchors.fill: parent; drag.target: token; drag.smoothed: false
                onPressed: e => token.x = e.x; onReleased: token.Drag.drop() } }""", text=text)

    def drop_target(self, text: str, dropped: Callable[[str], object]) -> Item:
        return self.make("Label { DropArea { anchors.fill: parent; onDropped: e => self.act(e.keys[0]) } }", dropped, text=text)

    def describe(self, item: Item, name: str, description: str, identifier: str) -> None:
        for key, value in {"Accessible.name": name, "Accessible.description": description, "objectName": identifier}.items():
            QtQml.QQmlProperty(item, key, QtQml.QQmlEngine.contextForObject(item)).write(value)

    def toggle_button(self, name: str) -> Item:
        return self.make("Button { checkable: true }", text=name)

    def check_box(self, name: str, checked: bool) -> Item:
        return self.make("CheckBox {}", text=name, checked=checked)

    def stuck_check_box(self, name: str) -> Item:
        return self.make("CheckBox { onClicked: { checked = false; act(text) } }", log, text=name)

    def is_checked(self, toggle: Item) -> bool:
        return toggle.property("checked")

    def field(self, text: str, max_length: int = 100, editable: bool = True) -> Item:
        return self.make(f"TextField {{ {NAMED} }}", text=text, maximumLength=max_length, readOnly=not editable)

    def text_area(self) -> Item:
        return self.make("TextArea { width: 150; height: 60 }")

    def field_text(self, field: Item) -> str:
        return field.property("text")

    def list_box(self, items: Sequence[str], disabled: str) -> Item:
        return self.make(f"""ListView {{ {NAMED}; Accessible.role: Accessible.List; height: 110; model: of.items; property string chosen
            delegate: ItemDelegate {{ text: modelData; width: 100; enabled: text != self.of.disabled
                highlighted: text == self.chosen; Accessible.selected: highlighted; onClicked: self.chosen = text }} }}""",
                         of={"items": list(items), "disabled": disabled})

    def selected_item(self, list_box: Item) -> str:
        return list_box.property("chosen")

    def progress_bar(self, percent: int) -> Item:
        return self.make(f"ProgressBar {{ {NAMED}; to: 100 }}", value=percent)

    def expander(self, name: str, text: str) -> Item:
        """Qt Quick has no expander, so this is a button that shows a label."""
        return self.make("""Column {
            Button { text: self.of[0]; onClicked: { inside.visible = !inside.visible; self.act("toggle " + text) } }
            Label { id: inside; text: self.of[1]; visible: false } }""", log, of=[name, text])

    def current_tab(self, tabs: Item) -> int:
        return tabs.property("current")

    def is_scrolled(self, pane: Item) -> bool:
        view = pane.property("contentItem")
        return view.property("contentX") + view.property("contentY") > 0

    def shortcut(self, keys: str, then: Action) -> None:
        item = self.make("Item { Shortcut { sequence: self.of; onActivated: self.act() } }", then, of=keys)
        item.setParentItem(self.window.contentItem())
        self.made.pop()

    def on_any_press(self, then: Action) -> None:
        PressListener(self.window, then)

    def close_popups(self) -> None:
        for item in self.made:
            for menu in item.findChildren(QtCore.QObject):
                if menu.inherits("QQuickMenu"):
                    menu.setProperty("visible", False)

    def is_active(self) -> bool:
        return self.window.isActive()

    def after_paint(self, then: Action) -> None:
        def paint():
            self.window.grabWindow()
            then()
        self.after(0, paint)


QuickShop().run()
