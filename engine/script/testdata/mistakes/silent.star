load("lib/shop.star", "CART", "is_empty")

click("a")
scenario(name = "late")  ### must come before any action, and line 3 calls click
read("a").text == "b"  ### comparison is dropped
1 == 2, "message"  ### comparison is dropped
exists("a")  ### the result of exists is dropped
is_empty() or exists("a")  ### the result of exists is dropped
is_empty()  ### the result of is_empty is dropped
[exists(t) for t in ["a"]]  ### the result of exists is dropped
until("a")  ### a condition does nothing as a statement
CART  ### a locator does nothing as a statement
is_empty  ### is_empty is not called
if CART.first():  ### a locator cannot be used as True or False
    pass
while exists("a") and until("b"):  ### a condition cannot be used as True or False
    pass
expect(not by.name("a"))  ### a locator cannot be used as True or False
step("a", lambda: read("a").text == "b")  ### returns a bool
step("b", is_empty)  ### returns a bool
step("c", lambda: until("a"))  ### returns a condition
for name in ["a", "b"]:
    path = name + ".txt"
    defer(lambda: print(name))  ### the loop variable name is captured by defer
    on_popup(name, lambda: click(path))  ### the loop variable path is captured by on_popup

env = env("STAGE")  ### env is used as the builtin here, and line 27 rebinds

def shadows():
    param = param("a")  ### param is used as the builtin here
    for step in ["a"]:
        step(step, shadows)  ### step is used as the builtin here
    for check in param:
        print(check)
    check("a", True)  ### check is used as the builtin here
    by = "me"
    click(by.name("a"))  ### by is used as the builtin here

def is_paid():
    total = read("Total").text
    return len(total) > 0

def unknown(app):
    app.close  ### .close does nothing as a statement
    app.name.startswith("a")  ### the result of startswith is dropped

is_paid()  ### the result of is_paid is dropped
re.search("a", "b")  ### the result of re.search is dropped
all([row.text == "a" for row in read_all("a")])  ### comparison is dropped
shell.start("true").alive()  ### the result of process.alive is dropped
step("d", lambda: shadows)  ### shadows is not called
eventually(lambda: is_paid)  ### is_paid is not called
eventually(lambda: re.search("a", read("a").text))  ### add != None
eventually(lambda: http.get(read("a").text).json.get("paid"))  ### add != None
defer(lambda: read("a").text == "b")  ### comparison is dropped
expect(CART != "0")  ### locator and string are never equal
expect(read("a") != "0")  ### compare one of its fields: name, role, text
expect(read("a").value != 0)  ### string and int are never equal
expect(shell.run("true").code != "1")  ### int and string are never equal
expect("Error" not in read_all("a"))  ### string and element are never equal
expect(secret("A") != "b")  ### write expect_equal
