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
