import os  ### write load(
from a import b  ### write load(
print(f"{x}")  ### format
assert 1 == 1  ### expect(condition)
try:  ### retry(fn)
    raise Exception()  ### fail("message")
except:
    pass
print(x is None)  ### x == None
class A:  ### struct(
    pass
with open("a") as f:  ### defer(fn)
    global x  ### keep the value in a dict
click(“OK”)  ### straight quote
click("OK”)  ### straight quote
print(2 ** 3)  ### math.pow
print(any(x for x in y))  ### square brackets
print "a"  ### write print(...)
if a && b:  ### "and"
    pass
def f(a: int):  ### no type annotations
    pass
x = ["a" "b"]  ### a comma or a +
// comment  ### starts with #
print("import, try and “quotes” are fine here")  # and is is here
print(a, *b, **c)
count: int = 1  ### no type annotations
x = 1_000  ### no underscores
first, *others = x  ### items[1:]
