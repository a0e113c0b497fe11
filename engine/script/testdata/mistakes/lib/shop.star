CART = by.role("list", "Cart")

def add(item, count = 1, *, gift = False):
    click(item, count = count)

def is_empty():
    return not exists(CART.role("listitem"))

def test_connection():
    return exists("Online")

page = struct(add = add, total = by.id("total"))
