"""Nothing here is a mistake."""

load("lib/shop.star", "CART", "add", put = "add")

scenario(name = param("name", default = "a"))
PAUSE = None
PICTURE = ""
if PAUSE or PICTURE:
    sleep(PAUSE)
    click(by.image(PICTURE))

def other_shadowing(click, by = None, list = []):
    read = click
    step = 1
    for check in list:
        check("a")
    return [read(unique) for unique in by.anything] + [step]

def helper():
    return exists("a") and forward()

def forward():
    concern = [concern for concern in [1]]
    return concern

def try_it():
    return shell.run("true", check = False).code == 0

try_it()
target = "a"
target = by.name(target)
click(target.first())
keys = []
keys.append("ctrl")
click(CART, modifiers = keys)
add(*["a"])
put(**{"item": "a"})
exists("a") and click("a")
step("a", lambda: check("b", True))
eventually(lambda: read("a").text == "b")
for name in ["a", "b"]:
    step(name, lambda: click(name))
    defer(print, name)
    defer(lambda name = name: print(name))
print("100%% of %d" % 1, CART == None)
MODE = 0
expect(MODE != "1" and len(keys) != 1.5 and read("a").text != str(1) and launch("a").wait().code != None)
expect(["a"] in read_table("a") and "a" in files.glob("*") and "a" in read("a").text)
eventually(lambda: http.get(read("a").text))
eventually(lambda: {}.get("a", False))
all([check(name, True) for name in ["a"]])
defer(lambda: shell.run("true"))
defer(try_it)
click("a") if keys else None
