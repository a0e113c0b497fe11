package e2e

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"kasmstar/report"
)

func TestReportPageExplainsARunOffline(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["MARKUP"] = markup
	w.Pages(map[string]string{"shop": `<button style="position:fixed;left:40px;top:50px;width:90px;height:30px">Pay</button>`})
	var black bytes.Buffer
	must(t, png.Encode(&black, image.NewGray(image.Rect(0, 0, 90, 30))))
	w.WriteBytes("black.png", black.Bytes())
	w.Write("shop.star", `
		scenario(version = "2", tags = ["smoke"])
		def pay():
		    click("Pay", expect = "Pay")
		    check("$MARKUP", True)
		    bug("No receipt")
		browse("$URL/shop", player = "buyer")
		step("Paying", pay)
		browse("$URL/shop", player = "seller")
		expect("Pay", looks_like = "black.png", timeout = 0)
		step("Leaving", lambda: check("too late", True))
	`)
	w.Write("long #1?.star", "for i in range(3000):\n    check('number %d' % i, i != 2500)")
	w.Write("good.star", `expect(True)`)
	w.RunPaths(report.AppFailed, ".", "--video", "--build", "7", "--build-url", "javascript:console.log(1)")

	drivePage(t, "file://"+w.Out+"/report.html", `
		expect(by.role("heading", re.compile("app-failed ?3 scenarios")))
		click(by.role("button", "pass 1"))
		expect(by.role("listitem"), count = 1)
		web.reload()
		expect(by.role("listitem"), contains = "good")
		click(by.role("button", "All 3"))
		fill(by.role("searchbox"), "SMOKE")
		expect(by.role("listitem"), count = 1)
		click(by.role("link", "shop"))

		reasons = by.role("region", "Reasons")
		expect(reasons, contains = "shop.star:9")
		for picture in ["Reference", "Actual", "Difference"]:
		    expect(reasons.role("img", picture))
		eventually(lambda: web.eval("[...document.querySelectorAll('.reasons img')].every((img) => img.naturalWidth > 0)"))
		expect(by.role("img", "Checks: 1 passed, 1 failed, 1 never reached"))
		steps = by.role("region", "Steps and checks")
		expect(steps, contains = "$MARKUP")
		expect(steps, contains = "No receipt")
		expect(steps, contains = "Leaving · never reached")
		expect(by.css("img[src=x], a[href^=javascript]").include_hidden(), absent = True)
		screenshot("report")

		timeline, panel = by.role("slider", "Timeline"), by.role("tabpanel")
		click(steps.role("link", "row 3"))
		expect(timeline, state = "focused")
		press_key("Left")
		expect(timeline, attrs = {"aria-valuetext": 'buyer: click("Pay", expect = "Pay")'})
		expect(by.role("img", "Target at 40, 50"))
		expect(panel.css(".marked"), contains = 'click("Pay"')
		expect(panel, contains = "Postconditions")
		expect(url = "*#row=2")
		screenshot("recording")
		press_key("Down")
		expect_contains(read(timeline).attrs["aria-valuetext"], "scenario: check(")
		press_key("Down")
		expect_contains(read(timeline).attrs["aria-valuetext"], "seller: browse(")
		for kind in ["connected", "code", "interaction", "screenshot", "end"]:
		    expect(timeline.css(".marker." + kind).first())
		for tab, text in {
		    "Task": "def pay():", "To-do": "No agent ran", "Files": "failure-tree.txt",
		    "Functions": "connected", "Details": "buyer, seller",
		}.items():
		    click(by.role("tab", tab))
		    expect(panel, contains = text)
		click(by.role("option").filter(text = "looks_like"))
		click(by.role("button", "Play"))
		expect(timeline, attrs = {"aria-valuetext": "buyer: End: app-failed"})

		background = lambda: web.eval("getComputedStyle(document.body).backgroundColor")
		light = background()
		click(by.role("button", "Switch between light and dark"))
		expect(background() != light)

		click("All scenarios")
		click(by.role("link", "long #1?"))
		expect(by.role("region", "Steps and checks"), contains = "number 2500")
		expect(by.role("option").filter(state = "selected"), contains = "number 2500")
		expect(len(read_all(by.role("option"))) < 100)
		fill("Filter rows", "number 1234")
		click(by.role("option"))
		expect(url = "*#row=1235")
	`)
}
