load("lib/shop.star", "test_connection")  ### test_connection would never run
prepare = lambda: click("a")

prepare()  ### a suite's top level can only have declarations

def test_a():
    return 1 == 2  ### a test's function returns a bool

def test_b():
    pass

def test_b():  ### the test name "test_b" is defined twice, first on line 9
    pass

test(prepare, name = "c")
test(prepare, name = "c")  ### the test name "c" is defined twice

for n in [1, 2]:
    def each():
        expect_equal(n, 1)  ### the loop variable n is captured by test

    test(each, name = str(n))
[test(lambda: print(m), name = m) for m in ["x"]]  ### the loop variable m is captured by test

def testLogin():  ### testLogin would never run: a test's name starts with test_
    pass

def logout_test():  ### logout_test would never run
    def test_indented():  ### test_indented would never run: a test is a def at the top level
        pass

test_assigned = lambda: fail()  ### test_assigned would never run
test(lambda: by.name("a"), name = "d")  ### a locator does nothing

def testDeclared(test_data = None):
    test_user = "a"

test(testDeclared)
