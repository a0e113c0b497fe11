scenario(app = "Shop", version = "1.0", tags = ["sample"])

PAGE = "data:text/html,<button onclick='this.textContent=`Paid`'>Pay</button>"

def test_pay():
    browse(PAGE)
    step("Pay", lambda: click("Pay", expect = "Paid"))
    check("the button says so", "Paid")
    files.write("receipt.txt", "paid")
    files.get("receipt.txt")
    files.remove("receipt.txt")

def test_refund():
    browse(PAGE)
    bug("No way to get a refund", severity = "high")
    click("Refund", timeout = 0.1)
    step("Confirm", lambda: check("refunded", "Refunded"))

def flaky():
    again = files.exists("tried")
    files.write("tried", "")
    expect(again)
    files.remove("tried")

test(flaky, retries = 1)
test(lambda: fail("no coupons yet"), name = "coupon", xfail = "not built")

def test_count():
    web.route("http://localhost/", body = "<!doctype html><button onclick='this.nextSibling.data++'>Add</button>0")
    browse("http://localhost/")
    click("Add", expect = "Add")
    for _ in range(5):
        click("Add")
    expect_equal(["Add", "5"] * 20, ["Add", "5"] * 19 + ["Add", "6"])

before_each(lambda: print("open"))
