package e2e

import (
	"fmt"
	"image"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// channelsAt names the strong channels of a pixel, such as "rg" for yellow and "" for black.
func channelsAt(picture image.Image, x, y int) (channels string) {
	red, green, blue, _ := picture.At(x, y).RGBA()
	for i, level := range []uint32{red, green, blue} {
		if level > 0x8000 {
			channels += "rgb"[i : i+1]
		}
	}
	return channels
}

func TestPixelsAreCSSPixelsAtAnyRatio(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	w.Pages(map[string]string{"page": `<meta name=viewport content="width=600"><body style="margin: 150px 0 0 200px">
		<div id=badge onclick="log('badge')" style="width: 80px; height: 40px; background: linear-gradient(90deg, red 50%, blue 50%)"></div>
		<p onclick="log('words')" style="font: 32px sans-serif">Checkout</p>
		<input aria-label=Word style="background: lime; border: 0; outline: 0; width: 200px; height: 40px">`})
	script := `
		browse("$URL/page")
		reference = files.scratch("badge.png")
		shell.run("base64 -d > " + reference, stdin = web.eval("""() => {
		    const canvas = Object.assign(document.createElement("canvas"), {width: 80, height: 40}), pen = canvas.getContext("2d");
		    for (const [x, colour] of [[0, "red"], [40, "blue"]]) pen.fillStyle = colour, pen.fillRect(x, 0, 40, 40);
		    return canvas.toDataURL().split(",")[1] }"""))
		fill("Word", secret("WORD"))
		for ratio, width, mobile in [(2, 600, False), (1.5, 600, False), (3, 300, True)]:
		    cdp.call("Emulation.setDeviceMetricsOverride", width = width, height = 400, deviceScaleFactor = ratio, mobile = mobile)
		    expect(by.id("badge"), looks_like = reference)
		    click(by.image(reference))
		    screenshot("screen")
		    screenshot("badge", target = by.id("badge"))
		click(by.ocr("Checkout"))
	`
	r := w.Run(report.Pass, script)
	same(t, "clicks", w.Events(), []string{"badge", "badge", "badge", "words"})
	for _, row := range r.Rows(`screenshot("screen"`) {
		same(t, "pixels of the field", greenPixels(r.picture(row.Screenshot)), 0)
	}
	for _, row := range r.Rows(`screenshot("badge"`) {
		badge := r.picture(row.Screenshot)
		same(t, "the badge", fmt.Sprint(badge.Bounds().Size(), channelsAt(badge, 2, 2), channelsAt(badge, 77, 37)), "(80,40)rb")
	}
}

func TestScreenshotsOfAWholePageAndOfLargeElements(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	tall := func(id string, height int) string {
		return fmt.Sprintf(`<div id=%s style="width: 200px; height: %dpx; margin: auto; background: linear-gradient(red 50%%, blue 50%%)">
			<p style="margin: 0; position: relative; top: 90%%; width: 100px; background: lime">zebrafish</p></div>`, id, height)
	}
	w.Pages(map[string]string{
		"inner": `<body style="margin: 0">` + tall("framed", 500),
		"page": `<body style="margin: 0">` + tall("tall", 2000) +
			`<div id=pane style="height: 200px; overflow: auto">` + tall("inside", 700) +
			`</div><iframe src=/inner style="display: block; border: 0; height: 200px"></iframe>
			<div style="height: 100px; background: yellow"></div>
			<div style="position: fixed; top: 0; width: 50px; height: 50px; background: blue"></div>`,
	})
	r := w.Run(report.Pass, `
		word = secret("WORD")
		browse("$URL/page")
		state = "[scrollY, pane.scrollTop, frames[0].scrollY, document.documentElement.clientWidth]"
		before = web.eval("scrollTo(0, 300), pane.scrollTop = 50, " + state)
		screenshot("page", full_page = True)
		screenshot("tall", target = by.id("tall"))
		screenshot("inside", target = by.id("inside"))
		screenshot("framed", target = by.frame("iframe").id("framed"))
		expect_equal(web.eval(state), before)
		web.eval("tall.style.cssText = 'height: 20px; width: 17000px'")
		screenshot("wide", target = by.id("tall"))
	`)
	page := r.picture(r.Row(`screenshot("page"`).Screenshot)
	same(t, "the page", fmt.Sprint(page.Bounds().Dy(), channelsAt(page, page.Bounds().Dx()/2, 2), channelsAt(page, 2, 2497)), "2500rrg")
	fixed := 0
	for y := range page.Bounds().Dy() {
		if channelsAt(page, 20, y) == "b" && y < 2000 {
			fixed++
		}
	}
	same(t, "lines of the fixed box", fixed, 50)
	same(t, "pixels of secrets in the page", greenPixels(page), 0)
	for label, height := range map[string]int{"tall": 2000, "inside": 700, "framed": 500} {
		picture := r.picture(r.Row(`screenshot("` + label).Screenshot)
		same(t, "the size of "+label, picture.Bounds().Size(), image.Pt(200, height))
		same(t, "the colours of "+label, []string{
			channelsAt(picture, 1, 1), channelsAt(picture, 198, height/2-4), channelsAt(picture, 1, height/2+4),
			channelsAt(picture, 198, height-2), channelsAt(picture, 50, height*9/10+8),
		}, []string{"r", "r", "b", "b", ""})
		same(t, "pixels of the secret in "+label, greenPixels(picture), 0)
	}
	has(t, r.File("report.json"), "has only 16000x20 of its 17000x20 pixels")
}

func TestScreenshotOfANativeElement(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	r := w.Run(report.TestError, `
		launch($SHOP)
		button = by.role("button").first()
		screenshot("button", target = button)
		print("(%d,%d)" % (read(button).rect.w, read(button).rect.h))
		screenshot(full_page = True)
	`)
	same(t, "size", r.picture(r.Row(`screenshot("button"`).Screenshot).Bounds().Size().String(), r.Row("print(").Result)
	has(t, r.Why(), "full_page = needs a web page")
}
