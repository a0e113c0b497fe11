load("lib/shop.star", "add", "CRAT")  ### does not define "CRAT"; did you mean "CART"?
load("lib/shopp.star", "x")  ### no such file; did you mean "lib/shop.star"?
load("@std/from.star", "y")  ### did you mean "@std/forms.star"?
load("lib/eager.star", "ready")  ### a library's top level can only have declarations
load("lib", "z")  ### is a folder

clik("OK")  ### unknown name "clik"; did you mean "click"?
total = 1
print(totl)  ### did you mean "total"?
is_empty()  ### add "is_empty" to the load of "lib/shop.star"
later()  ### later is used before line 13 defines it

def later(amount = 0):
    print(amuont)  ### did you mean "amount"?
    total += 1  ### cannot rebind an outer name

click(by.rol("button"))  ### by has no member "rol"; did you mean "role"?
click(by.name("a").frist())  ### locator has no member "frist"; did you mean "first"?
by.name("a").click()  ### write click(target, ...)
print(read("a").txt)  ### did you mean "text"?
print(read("a").text())  ### is a field, not a method
print(by("a"))  ### by is a module
time.sleep(1)  ### write sleep(duration)
print(json.loads("1"))  ### json.decode
print("7".zfill(3))  ### format(value, spec)
print("%.2f" % 1)  ### format(value, spec)
print([c for c in "abc"])  ### codepoints()
assert(total == 1)  ### expect(condition)
print(true)  ### write True
print(re.compile("a(?=b)"))  ### RE2 has no look-ahead
break  ### break not in a loop
