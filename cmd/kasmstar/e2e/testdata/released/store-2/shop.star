scenario(app = "Shop", version = "1.0", tags = ["sample"])

def flaky():
    again = files.exists("tried")
    files.write("tried", "")
    step("Pay", lambda: bug("No receipt" if again else "No way to pay"))
    expect(again)
    files.remove("tried")

test(flaky, retries = 1)
test(lambda: fail("no refunds"), name = "refund")
test(lambda: fail("no coupons yet"), name = "coupon", xfail = "not built")
