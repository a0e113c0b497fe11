"""Cases for tree=. Their references are in ../trees."""

def tree_has_states():
    expect("Gift", tree = "../trees/gift.txt")
    expect(by.label("Serial"), tree = "../trees/serial.txt")

def tree_waits_for_a_change():
    click("Gift", expect = until("Gift", tree = "../trees/gift_unchecked.txt"))

    # state: {"gift": false}

def tree_differs_in_a_state():
    expect("Gift", tree = "../trees/gift_unchecked.txt", timeout = 0)

    # refused: app-failed: - checkbox "Gift" [checked]

def tree_leaves_out_closed_menus():
    expect(by.role("menubar"), tree = "../trees/menus.txt")

def tree_has_no_password():
    fill(by.label("Password"), "abc")
    expect(by.label("Password"), tree = "../trees/password.txt")

    # state: {"password": "abc"}
