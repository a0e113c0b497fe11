"""What make bench times. Each peer does the same work, and checks the same result."""

def counter(labels = 0):
    launch(["/usr/bin/python3", files.path("counter.py"), str(labels)])

def count_to(last):
    for n in range(1, last + 1):
        click(by.role("button", "Add"))
        expect("Total %d" % n)

def add_up_to(last):
    browse(param("url"))
    for n in range(1, last + 1):
        click(by.role("button", "Add"))
        expect(by.role("status"), text = str(n))

def test_calc():
    launch("galculator")
    for key in "9*8=".elems():
        click(key)
    expect(by.role("textbox"), text = "72")

def test_clicks():
    counter()
    count_to(200)

def test_find():
    launch("gtk3-widget-factory")
    for _ in range(50):
        expect(by.role("cell", "Company"))

def test_type():
    launch("mousepad")
    type_text(param("text"))
    expect(by.role("textbox"), value = param("text"))

def test_cold():
    add_up_to(1)

def test_pairs():
    add_up_to(200)

def test_slow():
    browse(param("url"))
    for _ in range(20):
        click(by.role("button", "Later"))
        expect(by.id("stamp"), contains = "Shown")

def test_table():
    browse(param("url"))
    for _ in range(10):
        click(by.role("button", "Ship 1998"))
    expect(by.id("shipped"), text = "Order 1998 shipped 10 times")

def ship(order):
    browse(param("url") + "?rows=40")
    for n in range(1, 5):
        click(by.role("button", "Ship %d" % order))
        expect(by.id("shipped"), text = "Order %d shipped %d times" % (order, n))

test(ship, name = "test_suite", cases = range(40))

# The rest have no peer.

def report_lags(stamp):
    for _ in range(20):
        click(by.role("button", "Later"))
        expect(stamp)
        seen = time.now().unix_nano / 1e6
        print(seen - float(read(stamp).text.split()[-1]))

def test_native_lag():
    counter()
    report_lags(by.role("label", re.compile("^Shown")))

def test_page_lag():
    browse(param("url"))
    report_lags(by.id("stamp").filter(text = "Shown"))

def wait_in_vain():
    files.write("waiting", "")
    expect(not exists("Never", timeout = 6))

def test_native_idle():
    counter()
    wait_in_vain()

def test_page_idle():
    browse(param("url"))
    wait_in_vain()

def test_rows():
    for n in range(int(param("size"))):
        expect_equal(n, n)

def test_nodes():
    counter(int(param("size")))
    count_to(10)

def test_page_rows():
    browse(param("url") + "?rows=" + param("size"))
    for _ in range(10):
        click(by.role("button", "Ship 1998"))

def test_warm_lookup():
    launch("gtk4-widget-factory")
    for _ in range(11):
        expect(by.role("slider").first())
