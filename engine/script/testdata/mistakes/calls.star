load("lib/shop.star", "CART", "add", "page")

click("a", timout = 1)  ### unknown keyword "timout"; did you mean "timeout"?
fill("a")  ### fill: missing argument value
fill("a", vaule = "b")  ### did you mean "value"?
hover("a", "b", "c", "d")  ### positional arguments
click("a", count = "two")  ### click: count: got string, want int
click("a", timeout = -1)  ### between zero and a year
click(by.role("buton"))  ### unknown role "buton"; did you mean "button"?
expect("a", state = "chekced")  ### did you mean "checked"?
press_key("ctlr+s")  ### ctlr
KEY = "shift+retrun"
press_key(KEY)  ### retrun
click("a", modifiers = [KEY.lower(), "crtl"])  ### crtl
type_text(by.name("a"))  ### got locator
click(CART.nth("1"))  ### locator.nth
click(page.total.frist())  ### did you mean "first"?
click(by.image("missing.png"))  ### missing.png: no such file
add()  ### add: missing argument item
add("a", 1, True)  ### add: got 3 positional arguments, want at most 2
page.add("a", gfit = True)  ### did you mean "gift"?
add(item = "a", cuont = 1, **{})  ### did you mean "count"?
step("pay", click("Pay"))  ### write lambda: click(...)
