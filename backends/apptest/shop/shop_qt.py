"""Shop in Qt 5 or Qt 6, as --qt says. Enum members have their long names, which both versions of PyQt accept."""

from collections.abc import Callable, Sequence

from common import COLUMNS, SIZES, Action, Handler, Shop
from controls import MIXED, State
from options import log, options

if options.qt == 5:
    from PyQt5 import QtCore, QtGui, QtWidgets
    from PyQt5.QtWidgets import QShortcut
else:
    from PyQt6 import QtCore, QtGui, QtWidgets
    from PyQt6.QtGui import QShortcut

Qt, EventType = QtCore.Qt, QtCore.QEvent.Type
BUTTONS = {Qt.MouseButton.LeftButton: "left", Qt.MouseButton.MiddleButton: "middle", Qt.MouseButton.RightButton: "right"}
MODIFIERS = {"ctrl": Qt.KeyboardModifier.ControlModifier, "shift": Qt.KeyboardModifier.ShiftModifier}
WHEEL_NOTCH = 120


class EventListener(QtCore.QObject):
    """Calls a handler for each type of event that its parent receives."""

    def __init__(self, parent: QtCore.QObject, handlers: dict[EventType, Handler | None]) -> None:
        super().__init__(parent)
        self.handlers = handlers
        parent.installEventFilter(self)

    def eventFilter(self, _: QtCore.QObject, event: QtCore.QEvent) -> bool:
        handler = self.handlers.get(event.type())
        return bool(handler and handler(event))


class StockModel(QtCore.QAbstractTableModel):
    def __init__(self, rows, parent):
        super().__init__(parent)
        self.rows = rows

    def rowCount(self, _=None):
        return len(self.rows)

    def columnCount(self, _=None):
        return len(COLUMNS)

    def data(self, index, role):
        return self.rows[index.row()][index.column()] if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section, orientation, role):
        return COLUMNS[section] if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal else None


class QtShop(Shop):
    def run(self):
        self.app = QtWidgets.QApplication(["shop"])
        self.start()
        self.app.exec()

    def quit(self):
        self.app.quit()

    def after(self, milliseconds, then):
        QtCore.QTimer.singleShot(milliseconds, then)

    def label(self, text):
        return QtWidgets.QLabel(text)

    def set_text(self, label, text):
        label.setText(text)

    def button(self, name, clicked):
        return QtWidgets.QPushButton(name, clicked=clicked)

    def momentary_toggle(self, name: str) -> QtWidgets.QWidget:
        def toggled(on):
            if on:
                log(name)
                self.after_unless_rebuilt(100, lambda: widget.setChecked(False))
        widget = QtWidgets.QPushButton(name, checkable=True, toggled=toggled)
        return widget

    def enable(self, widget, on):
        widget.setEnabled(on)

    def show(self, widget, on):
        widget.setVisible(on)

    def box(self, layout, widgets):
        holder = QtWidgets.QWidget()
        holder.setLayout(layout)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            layout.addWidget(widget)
        return holder

    def row(self, widgets):
        return self.box(QtWidgets.QHBoxLayout(), widgets)

    def column(self, widgets):
        return self.box(QtWidgets.QVBoxLayout(), widgets)

    def scrolled(self, widget, height=150):
        area = QtWidgets.QScrollArea()
        area.setWidget(widget)
        area.setFixedSize(240, height)
        return area

    def overlay(self, under, over):
        holder = self.box(QtWidgets.QGridLayout(), [])
        for widget in (under, over):
            holder.layout().addWidget(widget, 0, 0)
        return holder

    def fixed_container(self, widget: QtWidgets.QWidget) -> QtWidgets.QWidget:
        holder = QtWidgets.QWidget()
        holder.setFixedSize(340, 30)
        widget.setParent(holder)
        return holder

    def move(self, widget, x):
        widget.move(x, 0)

    def tabs(self, pages):
        widget = QtWidgets.QTabWidget()
        for name, page in pages.items():
            widget.addTab(page, name)
        return widget

    def labelled(self, name: str, widget: QtWidgets.QWidget) -> list[QtWidgets.QWidget]:
        label = QtWidgets.QLabel(name)
        label.setBuddy(widget)
        return [label, widget]

    def combo(self, choices: Sequence[str]) -> QtWidgets.QWidget:
        widget = QtWidgets.QComboBox()
        widget.addItems(choices)
        return widget

    def password_field(self) -> QtWidgets.QWidget:
        return QtWidgets.QLineEdit(echoMode=QtWidgets.QLineEdit.EchoMode.Password)

    def form(self):
        self.name = QtWidgets.QLineEdit("nobody", placeholderText="Your name")
        self.password = self.password_field()
        self.quantity, self.volume = QtWidgets.QSpinBox(maximum=999), QtWidgets.QSlider(Qt.Orientation.Horizontal, maximum=100)
        self.agree, self.pickup = QtWidgets.QCheckBox("Agree", toolTip="The terms"), QtWidgets.QRadioButton("Pickup")
        self.size = self.combo(SIZES)
        return [self.labelled("Name", self.name) + self.labelled("Password", self.password),
                self.labelled("Quantity", self.quantity) + self.labelled("Volume", self.volume),
                [self.agree, QtWidgets.QRadioButton("Post", checked=True), self.pickup] + self.labelled("Size", self.size)]

    def form_values(self) -> dict[str, object]:
        return {"name": self.name.text(), "password": self.password.text(), "quantity": self.quantity.value(),
                "volume": self.volume.value(), "agree": self.agree.isChecked(), "pickup": self.pickup.isChecked(),
                "size": self.size.currentText()}

    def table(self, rows):
        def log_selection(selection, _):
            if selection.indexes():
                log("select " + rows[selection.indexes()[0].row()][0])
        view = QtWidgets.QTableView(selectionBehavior=QtWidgets.QTableView.SelectionBehavior.SelectRows)
        view.setModel(StockModel(rows, view))
        view.verticalHeader().hide()
        view.setFixedSize(240, 150)
        view.selectionModel().selectionChanged.connect(log_selection)
        view.doubleClicked.connect(lambda index: log("open " + rows[index.row()][0]))
        return view

    def menu(self, shell, entries):
        for name, entry in entries.items():
            if isinstance(entry, dict):
                self.menu(shell.addMenu(name), entry)
                continue
            action = shell.addAction(name)
            action.setEnabled(entry != "disabled")
            action.triggered.connect(lambda _, name=name: self.menu_item_chosen(name))
        return shell

    def label_with_menu(self, text: str, item: str) -> QtWidgets.QWidget:
        label = QtWidgets.QLabel(text, contextMenuPolicy=Qt.ContextMenuPolicy.CustomContextMenu)
        label.customContextMenuRequested.connect(lambda at: self.menu(QtWidgets.QMenu(), {item: None}).exec(label.mapToGlobal(at)))
        return label

    def question(self, title, text):
        yes = QtWidgets.QMessageBox.question(self.window, title, text) == QtWidgets.QMessageBox.StandardButton.Yes
        log("answer Yes" if yes else "answer No")

    def error(self, title, text):
        QtWidgets.QMessageBox.critical(self.window, title, text)
        log("answer OK")

    def create_window(self) -> None:
        self.window = QtWidgets.QMainWindow(windowTitle=options.title)

    def fill_window(self, menus: dict[str, object], content: QtWidgets.QWidget) -> None:
        self.window.setMenuBar(self.menu(QtWidgets.QMenuBar(), menus))
        self.window.setCentralWidget(content)

    def present(self) -> None:
        self.window.show()

    # Only contract.py and controls.py use the methods below.

    def pointer_area(self, text: str, size: tuple[int, int], press: Handler | None = None, double: Action | None = None,
                     wheel: Handler | None = None, enter: Action | None = None) -> QtWidgets.QWidget:
        def pressed(event):
            keys = [name for name, mask in MODIFIERS.items() if event.modifiers() & mask] + [BUTTONS[event.button()]]
            press(keys, event.pos().x(), event.pos().y())
            if event.type() == EventType.MouseButtonDblClick and double:
                double()
            return True
        label = self.label(text)
        label.setFixedSize(*size)
        EventListener(label, {
            EventType.MouseButtonPress: press and pressed,
            EventType.MouseButtonDblClick: press and pressed,
            EventType.Wheel: wheel and (lambda event: wheel(-event.angleDelta().x() / WHEEL_NOTCH, -event.angleDelta().y() / WHEEL_NOTCH)),
            EventType.Enter: enter and (lambda _: enter()),
        })
        return label

    def drag_source(self, text: str) -> QtWidgets.QWidget:
        def start_drag(_):
            drag, data = QtGui.QDrag(label), QtCore.QMimeData()
            data.setText(text)
            drag.setMimeData(data)
            drag.exec(Qt.DropAction.CopyAction)
        label = self.label(text)
        EventListener(label, {EventType.MouseButtonPress: lambda _: True, EventType.MouseMove: start_drag})
        return label

    def drop_target(self, text: str, dropped: Callable[[str], object]) -> QtWidgets.QWidget:
        label = QtWidgets.QLabel(text, acceptDrops=True)
        EventListener(label, {
            EventType.DragEnter: lambda event: event.acceptProposedAction() or True,
            EventType.Drop: lambda event: dropped(event.mimeData().text()) or True,
        })
        return label

    def describe(self, widget: QtWidgets.QWidget, name: str, description: str, identifier: str) -> None:
        widget.setAccessibleName(name)
        widget.setAccessibleDescription(description)
        widget.setObjectName(identifier)

    def toggle_button(self, name: str) -> QtWidgets.QWidget:
        return QtWidgets.QPushButton(name, checkable=True)

    def check_box(self, name: str, checked: bool) -> QtWidgets.QWidget:
        return QtWidgets.QCheckBox(name, checked=checked)

    def stuck_check_box(self, name: str) -> QtWidgets.QWidget:
        def clicked():
            log(name)
            widget.setChecked(False)
        widget = QtWidgets.QCheckBox(name, clicked=clicked)
        return widget

    def is_checked(self, toggle: QtWidgets.QWidget) -> bool:
        return toggle.isChecked()

    def field(self, text: str, max_length: int = 100, editable: bool = True) -> QtWidgets.QWidget:
        return QtWidgets.QLineEdit(text, maxLength=max_length, readOnly=not editable)

    def text_area(self) -> QtWidgets.QWidget:
        widget = QtWidgets.QPlainTextEdit()
        widget.setFixedSize(150, 60)
        return widget

    def field_text(self, field: QtWidgets.QWidget) -> str:
        return field.toPlainText() if isinstance(field, QtWidgets.QPlainTextEdit) else field.text()

    def list_box(self, items: Sequence[str], disabled: str) -> QtWidgets.QWidget:
        widget = QtWidgets.QListWidget()
        widget.addItems(items)
        widget.item(items.index(disabled)).setFlags(Qt.ItemFlag.NoItemFlags)
        widget.setFixedSize(100, 90)
        return widget

    def selected_item(self, list_box: QtWidgets.QWidget) -> str:
        return "".join(item.text() for item in list_box.selectedItems())

    def progress_bar(self, percent: int) -> QtWidgets.QWidget:
        return QtWidgets.QProgressBar(value=percent)

    def expander(self, name: str, text: str) -> QtWidgets.QWidget:
        """Qt has no expander widget, so this is a tree with one branch."""
        tree = QtWidgets.QTreeWidget(headerHidden=True)
        QtWidgets.QTreeWidgetItem(QtWidgets.QTreeWidgetItem(tree, [name]), [text])
        tree.itemClicked.connect(lambda item: item.setExpanded(not item.isExpanded()))
        tree.itemExpanded.connect(lambda: log("toggle " + name))
        tree.setFixedSize(120, 50)
        return tree

    def current_tab(self, tabs: QtWidgets.QTabWidget) -> int:
        return tabs.currentIndex()

    def is_scrolled(self, pane: QtWidgets.QWidget) -> bool:
        return pane.horizontalScrollBar().value() + pane.verticalScrollBar().value() > 0

    def shortcut(self, keys: str, then: Action) -> None:
        QShortcut(QtGui.QKeySequence(keys), self.window, activated=then)

    def on_any_press(self, then: Action) -> None:
        self.window_handle = self.window.windowHandle()  # PyQt drops the listener when it collects its parent's wrapper
        EventListener(self.window_handle, dict.fromkeys((EventType.MouseButtonPress, EventType.KeyPress), lambda _: then()))

    def close_popups(self) -> None:
        for widget in self.app.topLevelWidgets():
            if widget is not self.window and widget.isVisible():
                widget.close()

    def is_active(self) -> bool:
        return self.window.isActiveWindow()

    def after_paint(self, then: Action) -> None:
        def paint():
            self.app.sendPostedEvents()
            self.window.repaint()
            then()
        self.after(0, paint)

    # Only controls.py uses the methods below.

    def set_name(self, widget: QtWidgets.QWidget, name: str) -> None:
        widget.setAccessibleName(name)

    def combo_state(self, choices: Sequence[str]) -> State:
        combo = self.combo(choices)
        return State(combo, combo.currentIndex, combo.setCurrentIndex, combo.currentIndexChanged.connect)

    def check_item_state(self, name: str) -> State:
        menu = QtWidgets.QMenu(self.window)
        item = menu.addAction(name)
        item.setCheckable(True)
        return State(menu, item.isChecked, item.setChecked, item.toggled.connect)

    def menu_button(self, name: str, menu: QtWidgets.QMenu) -> QtWidgets.QWidget:
        button = QtWidgets.QPushButton(name)
        button.setMenu(menu)
        return button

    def radios_state(self, choices: Sequence[str]) -> State:
        buttons = [QtWidgets.QRadioButton(choice) for choice in choices]
        return State(self.row(buttons), lambda: [button.isChecked() for button in buttons].index(True),
                     lambda i: buttons[i].setChecked(True), lambda changed: [button.toggled.connect(changed) for button in buttons])

    def list_state(self, choices: Sequence[str]) -> State:
        view = QtWidgets.QListWidget()
        view.addItems(choices)
        view.setFixedSize(120, 120)
        return self.selection_state(view)

    def table_state(self, choices: Sequence[str]) -> State:
        view = QtWidgets.QTreeWidget()
        view.addTopLevelItems([QtWidgets.QTreeWidgetItem([choice]) for choice in choices])
        view.setFixedSize(140, 120)
        return self.selection_state(view)

    def selection_state(self, view: QtWidgets.QAbstractItemView) -> State:
        selection = view.selectionModel()
        return State(view, lambda: next((index.row() for index in selection.selectedIndexes()), -1),
                     lambda i: selection.select(view.model().index(i, 0), selection.SelectionFlag.ClearAndSelect),
                     selection.selectionChanged.connect)

    def tabs_state(self, choices: Sequence[str]) -> State:
        tabs = self.tabs({choice: self.label("A page") for choice in choices})
        return State(tabs, tabs.currentIndex, tabs.setCurrentIndex, tabs.currentChanged.connect)

    def check_state(self, box: QtWidgets.QCheckBox) -> State:
        states = {False: Qt.CheckState.Unchecked, True: Qt.CheckState.Checked, MIXED: Qt.CheckState.PartiallyChecked}
        return State(box, lambda: next(value for value, state in states.items() if state == box.checkState()),
                     lambda value: box.setCheckState(states[value]), box.toggled.connect)

    def toggle_state(self, button: QtWidgets.QWidget) -> State:
        return State(button, button.isChecked, button.setChecked, button.toggled.connect)

    def text_state(self, field: QtWidgets.QWidget) -> State:
        write = field.setPlainText if isinstance(field, QtWidgets.QPlainTextEdit) else field.setText
        return State(field, lambda: self.field_text(field), write, field.textChanged.connect)

    def spin_state(self) -> State:
        spin = QtWidgets.QSpinBox(maximum=100)
        return State(spin, spin.value, spin.setValue, spin.valueChanged.connect)

    def slider_state(self) -> State:
        slider = QtWidgets.QSlider(Qt.Orientation.Horizontal, maximum=100)
        return State(slider, slider.value, slider.setValue, slider.valueChanged.connect)


QtShop().run()
