package e2e

import (
	"fmt"
	"image"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// pixelColour names the colour of a pixel by its three channels, each 0 or f.
func pixelColour(picture image.Image, x, y int) (name string) {
	red, green, blue, _ := picture.At(x, y).RGBA()
	for _, channel := range []uint32{red, green, blue} {
		name += strconv.FormatUint(uint64(channel>>15*15), 16)
	}
	return name
}

// before returns the snapshot from before a row's input.
func (r *result) before(row report.Row) (report.Snapshot, report.ElementList) {
	r.t.Helper()
	for _, snapshot := range r.Snapshots {
		if snapshot.Before && snapshot.Row == row.N {
			var list report.ElementList
			readJSON(r.t, filepath.Join(r.Folder, string(snapshot.Elements)), &list)
			return snapshot, list
		}
	}
	r.t.Fatalf("%s has no snapshot among %v", row.Action, r.Snapshots)
	return report.Snapshot{}, report.ElementList{}
}

// findEach returns statements that check that each locator of a list finds only its own element.
func findEach(list report.ElementList) (script string) {
	for _, e := range list.Elements {
		script += fmt.Sprintf("expect(%s, count = 1)\nexpect_equal(read(%[1]s).role, %q)\n", e.Locator, e.Role)
	}
	return script
}

// chooseRow defines choose(text), and the parts of the recording, for a script of drivePage.
const chooseRow = `
		screen, panel = by.css(".screen"), by.role("tabpanel")
		caption, picture = screen.css(".caption"), screen.css("img")
		solid, dashed = screen.role("img", re.compile("^Target at")), screen.role("img", re.compile("^Target perhaps"))
		def choose(text):
		    click(by.role("listbox", "Rows").role("option").filter(text = text).last())
`

func TestTheRecordingOutlinesATargetOnlyOnItsOwnPicture(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const style = `<style>button, a { display: block; width: 200px; height: 40px; border: 0; background: white }</style>`
	w.Pages(map[string]string{
		"list": style + `<a href=next style="position:fixed;right:0;top:0;background:blue">Next</a><script>
			for (let i = 1; i <= 60; i++) document.write("<button>Item " + i + "</button>")
			document.querySelectorAll("button")[39].style.background = "red"</script>`,
		"next": style + `<p id=one>One</p><p id=two>Two</p><ul><li>Pear <button>Drop</button><li>Plum <button>Drop</button></ul>
			<button style="background:lime;margin:auto">Save</button>`,
		"other": `<body style="background:yellow">Other`,
	})
	r := w.Run(report.AppFailed, `
		first = browse("$URL/list", pixel_ratio = 2)
		browse("$URL/other", player = "bo")
		use(first)
		click("Item 40")
		click("Next", expect = "Save")
		cdp.call("Emulation.setDeviceMetricsOverride", width = 600, height = 500, deviceScaleFactor = 2, mobile = False)
		click("Save")
		check("first", by.id("one"), text = "Ten", timeout = 0)
		step("Going on", lambda: click("Missing", timeout = 0), keep_going = True)
		expect(by.id("two"), text = "Ten", timeout = 0)
	`)
	for action, colour := range map[string]string{`click("Item 40"`: "f00", `click("Next"`: "00f", `click("Save"`: "0f0"} {
		row := r.Row(action)
		snapshot, _ := r.before(row)
		same(t, "the picture of "+action, row.TargetIn, snapshot.File)
		picture, box := r.picture(snapshot.File), row.Target
		same(t, action+": its top left", pixelColour(picture, box.X+4, box.Y+4), colour)
		same(t, action+": its bottom right", pixelColour(picture, box.X+box.W-5, box.Y+box.H-5), colour)
	}
	if evidence := r.Row(`click("Missing"`).Failure.Evidence; len(evidence) != 1 {
		t.Errorf("the step that kept going has the evidence %v", evidence)
	}
	_, list := r.before(r.Row(`click("Save"`))
	has(t, findEach(list), `by.id("one")`, "Drop")

	w.Names["LAUNCH"] = string(r.Steps[0].Screenshot)
	save := r.Row(`click("Save"`).Target
	drivePage(t, w.Serve(http.FileServer(http.Dir(r.Folder)))+"/report.html", w.expand(chooseRow+`
		for n, seen in [(0, '"One"'), (1, "no match"), (2, '"Two"')]:
		    finding = by.role("region", "Reasons").role("group").nth(n)
		    expect(finding.css(".reason"), contains = "case.star:%d" % (8 + n))
		    expect(finding.css(".facts"), contains = seen)
		    file = read(finding.css(".evidence").first()).text
		    expect(finding.css("img"), attrs = {"src": file})

		choose("use(")
		expect(picture, attrs = {"src": re.compile("$LAUNCH|before-row-4")})
		choose('click("Next"')
		expect(solid)
		expect(caption, contains = "Before the action")
		click(screen.role("button", "After"))
		expect(picture, attrs = {"src": re.compile("before-row-[67]")})
		expect(screen.role("note"), contains = "No outline")
		expect(screen.css("rect"), absent = True)

		choose('click("Save"')
		expect(screen.role("img", "Target at `+fmt.Sprintf("%d, %d", save.X, save.Y)+`"))
		expect(screen.css(".overlay"), attrs = {"viewBox": "0 0 600 500"})
		box = read(solid).rect
		click(by.point(box.x + box.w // 2, box.y + box.h // 2))
		expect(panel.role("treeitem").filter(state = "selected"), contains = "Save")
		expect(panel.css(".locator code"), text = 'by.role("button", "Save")')
		hover(panel.role("treeitem").filter(text = "Drop").last())
		eventually(lambda: read(screen.role("img", re.compile("^Element at"))).rect.y < box.y)
		fill("Filter elements", "drop")
		click(panel.role("treeitem").last())
		click("Copy locator", expect = "Copied the locator")
		copied = clipboard.get()
		expect_equal(copied, read(panel.css(".locator code")).text)
		expect_contains(copied, "Drop")
		screenshot("inspector")
		choose('click("Next"')
		expect(panel.role("treeitem").filter(state = "selected"), contains = "Next")
		fill("Filter elements", "Item 40")
		expect(panel.role("treeitem"), count = 1)

		browse("$URL/next")
	`)+strings.ReplaceAll("\n"+findEach(list), "\n", "\n\t\t"))
}

func TestTheVideoShowsEachRowsOwnScreen(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"paint": `<body onclick="this.style.background = out.textContent = event.target.id" style="background:white">
		<button id=red>Red</button><button id=lime>Lime</button><button id=blue>Blue</button><p id=out>
		<script>
		// The page stalls a capture, after which the video pauses, as it does on a slow machine.
		lime.onclick = () => setTimeout(() => { for (const until = Date.now() + 1200; Date.now() < until; ); });
		</script>`})
	r := w.Run(report.Pass, `
		browse("$URL/paint")
		click("Red")
		click("Lime")
		expect(by.id("out"), text = "lime")
		click("Blue")
		expect(by.id("out"), text = "blue")
		sleep(1)
	`, "--video")
	same(t, "the snapshots of a pass", len(r.Snapshots), 0)
	drivePage(t, w.Serve(http.FileServer(http.Dir(r.Folder)))+"/report.html", chooseRow+`
		def shows(colour):
		    eventually(lambda: expect_equal(colour, web.eval("""(() => {
		        const video = document.querySelector("video"), pen = new OffscreenCanvas(1, 1).getContext("2d");
		        pen.drawImage(video, -600, -400);
		        return video.seeking || [...pen.getImageData(0, 0, 1, 1).data].map((n) => n > 127 ? "f" : "0").join("");
		    })()""")))
		choose('click("Lime"')
		shows("f00f")
		expect(solid)
		click(screen.role("button", "After"))
		shows("0f0f")
		expect(solid, absent = True)
		choose('text = "blue"')
		shows("00ff")
		expect(dashed)
		choose('text = "lime"')
		shows("0f0f")
		choose('click("Red"')
		shows("ffff")
	`)
}

func TestANativeAppsPicturesShowWhatItLastDid(t *testing.T) {
	for _, display := range []string{"x11", "wayland"} {
		t.Run(display, func(t *testing.T) {
			inToolkits(t, bothGTKs, "colours_gtk.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
				w.Env[displaySetting] = display
				checkPicturesOfColours(t, w)
			})
		})
	}
}

func checkPicturesOfColours(t *testing.T, w *world) {
	const script = `
		launch($APP)
		expect("red")
		press_key("space")
		press_key("space")
		press_key("space")
		screenshot("own")
		press_key("space")
		expect("lime")
		fail("at the end")
	`
	colours := []string{"f00", "0f0", "00f", "f00", "0f0"}
	colourIn := func(r *result, file report.File) string {
		box := r.Row(`expect("red"`).Target
		return pixelColour(r.picture(file), box.X+5, box.Y+5)
	}
	r := w.Run(report.AppFailed, script)
	same(t, "the colour in the screenshot", colourIn(r, r.Row("screenshot(").Screenshot), "f00")
	same(t, "the colour at the failure", colourIn(r, "screenshots/99-failure.png"), "0f0")
	for i, row := range r.Rows("press_key(") {
		if snapshot, _ := r.before(row); !snapshot.MayLag {
			same(t, fmt.Sprint("the colour before key ", i), colourIn(r, snapshot.File), colours[i])
		}
	}

	w.Env["KASM_RUNTIME_EVIDENCE_SCREENSHOTS"] = "steps"
	r = w.Run(report.AppFailed, script)
	for i, row := range r.Rows("press_key(") {
		same(t, fmt.Sprint("the colour after key ", i), colourIn(r, row.Screenshot), colours[i+1])
	}
}

func TestANativeAppsLastActionsHaveSnapshots(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	r := w.Run(report.AppFailed, `
		launch($SHOP)
		for i in range(1, 13):
		    click("Add", expect = "Items: %d" % i)
		fail("at the end")
	`)
	same(t, "snapshots, with that of the failure", len(r.Snapshots), 11)
	for i, row := range r.Rows("click(")[2:] {
		snapshot, _ := r.before(row)
		has(t, string(snapshot.File), ".jpg")
		has(t, r.File(string(snapshot.Elements)), fmt.Sprintf(`"Items: %d"`, i+2))
	}
	snapshot, list := r.before(r.Rows("click(")[11])
	same(t, "the picture's width", r.picture(snapshot.File).Bounds().Dx(), snapshot.Width)
	has(t, findEach(list), "Add")
	w.Run(report.Pass, "launch($SHOP)\nfor _ in range(11):\n    click('Add')\nexpect('Items: 11')\n"+findEach(list))
}

// showsCount checks a snapshot of a page that shows a count, whose colour follows that count, and whose secret field is green.
func showsCount(t *testing.T, r *result, snapshot report.Snapshot, label string, count int) {
	t.Helper()
	has(t, r.File(string(snapshot.Elements)), fmt.Sprint(label, count))
	picture := r.picture(snapshot.File)
	same(t, "the colour in "+string(snapshot.File), pixelColour(picture, 600, 400), []string{"f00", "00f", "ff0"}[count%3])
	same(t, "pixels of the secret in "+string(snapshot.File), greenPixels(picture), 0)
}

func TestAPagesLastActionsHaveSnapshots(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	w.Pages(map[string]string{"count": `<style>button { width: 200px; height: 40px; border: 0; background: white }</style>
		<button onclick="add()">Add</button><p id=total>Items: 0</p><input aria-label=Key style="background: #0f0">
		<script>
		let items = 0;
		function add() {
			total.textContent = "Items: " + ++items;
			document.body.style.background = ["red", "blue", "yellow"][items % 3];
		}</script>`})
	r := w.Run(report.AppFailed, `
		browse("$URL/count")
		fill(by.label("Key"), secret("WORD"))
		for i in range(1, 31):
		    click("Add", expect = "Items: %d" % i)
		fail("at the end")
	`)
	r.NowhereHolds("zebrafish")
	same(t, "the colour at the failure", pixelColour(r.picture("screenshots/99-failure.png"), 600, 400), "f00")
	for i, row := range r.Rows("click(")[20:] {
		snapshot, _ := r.before(row)
		showsCount(t, r, snapshot, "Items: ", 20+i)
		same(t, "the picture with the target", row.TargetIn, snapshot.File)
	}
	last, _ := r.before(r.Rows("click(")[29])
	w.Names["REBUILT"] = map[bool]string{true: "True", false: "False"}[last.Rebuilt] // a slow machine has time for a real picture
	drivePage(t, w.Serve(http.FileServer(http.Dir(r.Folder)))+"/report.html", w.expand(chooseRow+`
		choose('click("Add"')
		expect(solid)
		expect_equal("rebuilt" in read(caption).text, $REBUILT)
	`))
}

func TestQuickActionsOnPagesThatWereLeftHaveSnapshots(t *testing.T) {
	t.Parallel()
	for _, browser := range []string{"chromium", "firefox-esr"} {
		t.Run(browser, func(t *testing.T) {
			w := newWorld(t)
			w.Env["WORD"], w.Env["KASM_RUNTIME_RUNNER_BROWSER"] = "zebrafish", browser
			w.Pages(map[string]string{"step": `<body><h1 id=title></h1><a id=next>Next</a><input aria-label=Key style="background: #0f0">
				<script>
				const step = Number(location.search.slice(1));
				title.textContent = "Step " + step;
				next.href = "?" + (step + 1);
				document.body.style.background = ["red", "blue", "yellow"][step % 3];
				</script>`})
			r := w.Run(report.AppFailed, `
				browse("$URL/step")
				for step in range(1, 13):
				    fill(by.label("Key"), secret("WORD"))
				    click("Next", expect = "Step %d" % step)
				fail("at the end")
			`)
			r.NowhereHolds("zebrafish")
			for i, row := range r.Rows("click(")[7:] {
				snapshot, _ := r.before(row)
				showsCount(t, r, snapshot, "Step ", 7+i)
			}
		})
	}
}

func TestNoSnapshotShowsASecretInAFrameThatIsNotRebuilt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	// So many elements soon use up the budget for lists, which leaves frames without one.
	w.Pages(map[string]string{
		"key": `<button style="background:lime">Key zebrafish</button>`,
		"shop": `<iframe src=key></iframe><script>
			for (let i = 1; i <= 450; i++) document.write("<button onclick=this.after(1)>Item " + i + "</button>")</script>`,
	})
	var clicks string
	for i := 1; i <= 30; i++ {
		clicks += fmt.Sprintf("click('Item %d')\n", i)
	}
	r := w.Run(report.AppFailed, "word = secret('WORD')\nbrowse('$URL/shop')\n"+clicks+"fail('at the end')")
	for _, snapshot := range r.Snapshots {
		if snapshot.File != "" {
			same(t, "pixels of the secret in "+string(snapshot.File), greenPixels(r.picture(snapshot.File)), 0)
		}
	}
}

func TestABriefListOfAVeryLargeAppIsMarkedAsPartial(t *testing.T) {
	t.Parallel()
	r := newWorld(t).Run(report.AppFailed, `
		launch(["/usr/bin/python3", "`+testdataPath("bench", "counter.py")+`", "5000"])
		for n in range(1, 4):
		    click("Add", expect = "Total %d" % n)
		fail("at the end")
	`)
	snapshot, list := r.before(r.Rows("click(")[2])
	same(t, "whether the list is brief and partial", list.Brief && list.Partial, true)
	has(t, r.File(string(snapshot.Elements)), "Total 2")
}

func TestABriefListHidesASecretAndGivesLocatorsThatWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	w.Env["WORD"] = "zebrafish"
	r := w.Run(report.AppFailed, `
		launch($SHOP)
		fill(by.label("Name"), secret("WORD"))
		for _ in range(30):
		    click(by.label("Name"))
		    click("Add")
		fail("at the end")
	`)
	r.NowhereHolds("zebrafish")
	for _, row := range r.Rows("click(")[50:] {
		_, list := r.before(row)
		has(t, findEach(list), `"Add"`, `"Name"`)
	}
	_, list := r.before(r.Rows("click(")[59])
	w.Run(report.Pass, "launch($SHOP)\nfor _ in range(29):\n    click('Add')\nexpect('Items: 29')\n"+findEach(list))
}

func TestSnapshotsHideASecretThatIsNamedLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	w.Pages(map[string]string{
		"start":   `<a href=account>Account</a>`,
		"account": `<button style="background:lime">Key zebrafish</button><button>Copy</button><a href=start>Leave</a>`,
	})
	r := w.Run(report.AppFailed, `
		browse("$URL/start")
		click("Account")
		click("Copy")
		click("Leave", expect = "Account")
		word = secret("WO" + "RD")
		fail("at the end")
	`)
	r.NowhereHolds("zebrafish")
	snapshot, list := r.before(r.Row(`click("Copy"`))
	lacks(t, findEach(list), "redacted")
	if snapshot.File == "" {
		t.Error("the picture whose secret has a known box was not kept")
	}
	for _, snapshot := range r.Snapshots {
		if snapshot.File != "" {
			same(t, "pixels of the secret in "+string(snapshot.File), greenPixels(r.picture(snapshot.File)), 0)
		}
	}
}
