import QtQuick 2.15
import QtQuick.Controls 2.15

Page {
    id: root
    signal log(string event)
    component Logging: Button { onClicked: root.log(text) }
    width: 640; height: 520
    header: MenuBar {
        Menu {
            title: "&View"
            MenuItem { text: "&Wrap"; checkable: true; onToggled: root.log("Wrap " + checked) }
            MenuItem { text: "Undo"; enabled: false }
            Menu { title: "Zoom"; Action { text: "In"; onTriggered: root.log("In") } }
        }
    }
    footer: TabBar { TabButton { text: "Home"; onClicked: root.log(text) } }

    // The button is scrolled under the footer.
    Flickable {
        x: 520; width: 120; height: parent.height; contentHeight: height + 40
        Logging { text: "Last"; y: parent.height - 40; height: 20 }
    }
    // The list has no scroll bar. Its rows reach over the button above it, and into the empty space below it.
    Logging { text: "Delete all"; width: 200; height: 100 }
    ListView {
        y: 100; width: 200; height: 160; clip: true; model: 200
        delegate: ItemDelegate { text: "Item " + index; width: 200; height: 30; onClicked: root.log(text) }
        Component.onCompleted: contentY = 60
    }
    ListView {
        x: 200; width: 140; height: 120; clip: true; model: 8
        delegate: CheckDelegate { text: "Option " + index; width: 140; height: 40; onToggled: root.log(text) }
    }
    Column {
        x: 360; spacing: 4
        Logging { text: "Send" }
        Logging { text: "Off"; enabled: false }
        Row {
            Label { text: "Size:"; height: 24 }
            ComboBox { model: 40; onActivated: root.log("Size " + currentText) }
        }
        SpinBox { Accessible.name: "Count"; editable: true; onValueChanged: root.log("Count " + value) }
        Slider { to: 10; onValueChanged: root.log("Level " + value) }
        Rectangle {
            width: 80; height: 30; color: "gray"; Accessible.role: Accessible.Button; Accessible.name: "Custom"
            MouseArea { anchors.fill: parent; onClicked: root.log("Custom") }
        }
        Repeater {
            model: ["Modal", "Modeless", "Undimmed"]
            Button {
                text: modelData
                onClicked: { dialog.modal = index != 1; dialog.dim = index == 0; dialog.open() }
            }
        }
    }
    Dialog {
        id: dialog; title: "Sure?"; x: 210; y: 280; closePolicy: Popup.NoAutoClose; standardButtons: Dialog.Ok
        exit: Transition { PauseAnimation { duration: 200 } }
    }
}
