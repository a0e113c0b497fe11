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
if CART.first():  ### a locator is not a truth value
    pass
while exists("a") and until("b"):  ### a condition is not a truth value
    pass
expect(not by.name("a"))  ### a locator is not a truth value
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
