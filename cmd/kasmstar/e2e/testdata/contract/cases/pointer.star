"""Cases for the pointer's actions, and for what they wait for."""

_VOLUME = by.role("slider")

def click_lands_once_each_time():
    click("Add", expect = "Items: 1")
    click("Add", expect = until(by.text("Items"), contains = "2"))
    expect(by.text("Total"), matches = "6$")

    # logs: Add
    # logs: Add

def click_aims_at_the_centre():
    click("Map")

    # logs: Map 4,1

def click_at_the_centre_of_a_rect():
    box = read("Add").rect
    click(by.point(box.x + box.w // 2, box.y + box.h // 2))

    # logs: Add

def click_buttons():
    for button in ["left", "middle", "right"]:
        click("Pad", button = button)

    # logs: left
    # logs: middle
    # logs: right

def click_count():
    click("Add", count = 3)

    # logs: Add
    # logs: Add
    # logs: Add

def click_modifier():
    click("Pad", modifiers = "shift")

    # logs: shift+left

def click_releases_its_modifiers():
    click("Pad", modifiers = ["ctrl", "shift"])
    click("Pad", button = "middle")

    # logs: ctrl+shift+left
    # logs: middle

def click_twice_is_no_double_click():
    click("Pad")
    click("Pad")

    # logs: left
    # logs: left

def click_a_tab():
    click("Second", expect = [until("On first", absent = True), "On second"])
    click("On second")

    # logs: On second
    # state: {"tab": 1}

def click_a_cell():
    click("Pear")

    # logs: select Pear

def click_an_expander():
    click("More")
    click("Details")
    click("Add")  # once the app logs this, the test knows that it need not wait for the line before

    # logs: More
    # logs: toggle Details
    # logs: Add

def click_in_a_dialog():
    click("Ask", expect = "Yes")
    click(by.window("Quest*").name("Yes"))
    expect(by.window("Question"), absent = True)
    click("Add")

    # logs: Ask
    # logs: answer Yes
    # logs: Add

def click_waits_until_visible_and_enabled():
    click("Reveal")
    click("Late")

    # logs: Reveal
    # logs: Late

def click_once_uncovered():
    click("Cover")
    click("Blind")
    click("Under")

    # logs: Cover
    # logs: Blind
    # logs: Under

def click_scrolls_down_and_up():
    click("Row 19")
    click("Row 0")
    click("Row 10")

    # logs: Row 19
    # logs: Row 0
    # logs: Row 10
    # state: {"scrolled": ["rows"]}

def click_scrolls_sideways():
    click("Col 9")

    # logs: Col 9
    # state: {"scrolled": ["columns"]}

def click_scrolls_a_table():
    click("Restock")
    click("Item 35")
    click("Add")  # once the app logs this, the test knows that it need not wait for the line before

    # logs: Restock
    # logs: select Item 35
    # logs: Add
    # state: {"scrolled": ["table"]}

def double_click_is_a_double_click():
    double_click("Pad")

    # logs: left
    # logs: left
    # logs: double

def double_click_button_and_modifier():
    double_click("Pad", button = "middle", modifiers = "ctrl")

    # logs: ctrl+middle
    # logs: ctrl+middle
    # logs: double

def double_click_a_button():
    double_click("Add", expect = "Items: 2")

    # logs: Add
    # logs: Add

def double_click_after_a_click():
    click("Pear")
    double_click("Pear")

    # logs: select Pear
    # logs: open Pear

def right_click_with_modifier():
    right_click("Pad", modifiers = "ctrl")

    # logs: ctrl+right

def hover_enters():
    hover("Hotspot")

    # logs: hover

def hover_does_not_press():
    hover("Reveal")

def hover_a_disabled_control():
    hover("Off")

def hover_scrolls_into_view():
    hover("Row 15")

    # state: {"scrolled": ["rows"]}

def drag_and_drop():
    drag("Token", "Basket")

    # logs: drop Token

def drag_a_slider():
    box = read(_VOLUME).rect
    y = box.h - 9
    drag(_VOLUME.at(8, y), _VOLUME.at(-1, y))

    # The knob keeps its distance from the pointer. In GTK 4 it is grabbed 8 pixels right of its centre, and stops short of the end.
    eventually(lambda: float(read(_VOLUME).value) > 85)
    drag(_VOLUME.at(-9, y), by.point(box.x + box.w + 20, box.y + y))
    expect(_VOLUME, value = "100")

    # state: {"volume": 100}

def scroll_down():
    scroll("Pad", dy = 3)

    # state: {"wheel": [0, 3]}

def scroll_up():
    scroll("Pad", dy = -2)

    # state: {"wheel": [0, -2]}

def scroll_sideways():
    scroll("Pad", dx = 2)
    scroll("Pad", dx = -3)

    # state: {"wheel": [-1, 0]}

def scroll_moves_a_pane():
    top = read("Row 0").rect.y
    scroll("Row 1", dy = 1)
    eventually(lambda: read("Row 0").rect.y < top)

    # state: {"scrolled": ["rows"]}

def click_menu_item():
    click_menu("File", "Print")

    # logs: Print

def click_menu_submenu():
    click_menu("File", "Export", "As CSV...")

    # logs: As CSV…

def click_menu_one_after_another():
    click_menu(by.role("menuitem", "Edit"), "Redo")
    click_menu("File", re.compile("^Pr"))

    # logs: Redo
    # logs: Print

def click_menu_in_a_context_menu():
    right_click("Context")
    click_menu("Inspect")

    # logs: Inspect
