package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/model/modeltest"
	"kasmstar/report"
)

func TestDesktopModules(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	r := w.Run(report.AppFailed, `
		expect_equal((desktop.size(), desktop.windows(), clipboard.get()), ((1300, 900), [], ""))
		shop = launch($SHOP)
		moved = desktop.move_window("Shop", 20, 40)
		expect_equal((moved.rect.x, moved.rect.y, moved.pid), (20, 40, shop.pid))
		expect_equal(desktop.resize_window("Sh*", 900, 800).rect, read(by.window("Shop")).rect)
		add = read("Add").rect
		xtest.click(add.x + 5, add.y + 5, expect = "Items: 1")
		xtest.move(add.x + add.w - 5, add.y + 5)
		xtest.down("left")
		expect("Items: 1")
		xtest.up("left", expect = "Items: 2")
		click("Slide")
		desktop.wait_still()
		expect_contains(files.read("$LOG"), "slid")

		launch(["xterm", "-T", "Terminal"])
		expect_equal([(w.title, w.active) for w in desktop.windows()], [("Terminal", True), ("Shop", False)])
		desktop.focus_window("Shop")
		fill(by.label("Name"), "")
		xtest.down("shift")
		type_text("a")
		xtest.up("shift")
		clipboard.set("é中")
		press_key("ctrl+v", expect = until(by.label("Name"), value = "Aé中"))
		press_key("ctrl+a")
		press_key("ctrl+c")
		expect_equal(clipboard.get(), "Aé中")

		click("Ask")
		desktop.close_window("Question", expect = until(window = "Question", absent = True))
		desktop.focus_window("Nowhere", timeout = 0.1)
	`, "--screen", "1300x900")
	has(t, r.Why(), `desktop.focus_window("Nowhere"`, `"Shop", "Terminal"`)
	same(t, "rung", r.Row("xtest.click").Rung, report.RungLiteral)
	same(t, "what the app saw", w.Events()[:3], []string{"Add", "Add", "Slide"})
}

func TestAttachingAsInAContainerOnOtherLayouts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Desktop()
	argv := w.nameShop(apptest.Qt5)
	w.Env["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
	w.output("dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus.GetAddress")
	app := w.Spawn(w.Command(argv[0], argv[1:]...))
	delete(w.Env, "DBUS_SESSION_BUS_ADDRESS")
	delete(w.Env, "XDG_RUNTIME_DIR")
	w.output("xdotool", "key", "Caps_Lock")
	for _, layout := range []string{"de", "ru"} {
		w.output("setxkbmap", layout)
		keymap := w.output("xmodmap", "-pke")
		w.Run(report.Pass, `
			attach(window = "Shop")
			click(by.label("Name"))
			press_key("ctrl+a")
			type_text("zyZY @{^}~ Жё é中😀")
			expect(by.label("Name"), value = "zyZY @{^}~ Жё é中😀")
			fill(by.label("Name"), "")
			xtest.down("ctrl")
		`)
		same(t, "the keymap", w.output("xmodmap", "-pke") == keymap, true)
		has(t, w.output("xset", "q"), "Caps Lock:   on")
	}
	w.output("xdotool", "key", "10")
	w.Run(report.Pass, `attach(window = "Shop")`+"\n"+`expect(by.label("Name"), value = "1")`)
	same(t, "whether the app ended", app.Ended(), false)
}

func TestEachPlayerAndJobHasADesktopOfItsOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("own.star", `
		def own(n):
		    for player in ["ann", "bo"]:
		        title = "%s %d" % (player, n)
		        launch(["xterm", "-T", title], player = player)
		        expect_equal(([w.title for w in desktop.windows()], clipboard.get()), ([title], ""))
		        clipboard.set(title)

		test(own, cases = [1, 2, 3])
	`)
	same(t, "scenarios", len(w.RunPaths(report.Pass, "own.star", "--jobs", "3", "--screen", "640x480").Reports), 3)
}

// colourAt returns which of red, green and blue is strongest in the middle of a video, at a moment of the run.
func colourAt(t *testing.T, r *result, video report.Video, atMS int64) string {
	t.Helper()
	pixels, err := exec.Command("ffmpeg", "-i", filepath.Join(r.Folder, string(video.File)), "-vf", "crop=2:2,scale=1:1,fps=100",
		"-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
	must(t, err)
	pixel := pixels[min(3*int((atMS-video.AtMS)/10), len(pixels)-3):]
	for i, name := range []string{"red", "green", "blue"} {
		if pixel[i] > 100 && pixel[(i+1)%3] < 50 && pixel[(i+2)%3] < 50 {
			return name
		}
	}
	return fmt.Sprintf("#%x", pixel[:3])
}

func TestVideoIsInSyncWithTheRows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"blue": `<body style="background: blue"><input aria-label="Note">`})
	r := w.Run(report.Pass, `
		def paint(colour):
		    shell.run(["xsetroot", "-solid", colour])
		print(desktop.size())
		paint("red")
		eventually(lambda: files.exists("$DIR/out/case/video.mp4"))
		sleep(0.5)
		paint("green")

		browse("$URL/blue", headless = True, player = "bo")
		clipboard.set("é中")
		click(by.label("Note"))
		press_key("ctrl+v", expect = until(by.label("Note"), value = "é中"))
		type_text("!")
		press_key("ctrl+a")
		press_key("ctrl+c")
		expect_equal(clipboard.get(), "é中!")
		expect_equal(len(web.tabs()), 1)
	`, "--video", "--screen", "641x480")
	if len(r.Videos) != 2 || r.Videos[0].File != "video.mp4" || r.Videos[1].Player != "bo" {
		t.Fatalf("got the videos %+v", r.Videos)
	}
	green, end := r.Rows("shell.run")[1], int64(1<<30)
	same(t, "colours",
		[]string{colourAt(t, r, r.Videos[0], green.AtMS-20), colourAt(t, r, r.Videos[0], end), colourAt(t, r, r.Videos[1], end)},
		[]string{"red", "green", "blue"})

	w.Out, w.Names["VIDEO"] = w.Path("played"), filepath.Join(r.Folder, "video.mp4")
	w.Names["SECONDS"] = strconv.FormatFloat(float64(green.AtMS-r.Videos[0].AtMS)/1000, 'f', 3, 64)
	w.Run(report.Pass, `
		browse("file://$VIDEO")
		is_ready = "v => v.videoWidth == 642 && v.duration > $SECONDS && v.readyState > 1"
		eventually(lambda: web.eval("(%s)(document.querySelector('video'))" % is_ready))
	`)
	w.Env["KASM_RUNTIME_RUNNER_FFMPEG"] = "no-such-encoder"
	has(t, w.Run(report.TestError, "print(desktop.size())", "--video").Why(), "apt-get install ffmpeg")
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := modeltest.Serve(t, modeltest.InTurn(modeltest.Say("white")))
	w.useModel(server.URL, "seer")
	w.Env["KASM_RUNTIME_RUNNER_OCR_LANGUAGE"] = "xyz"
	w.Desktop()
	doctor := w.Start("doctor")
	same(t, "exit code", doctor.Wait(), 0)
	doctor.LeftNothing()
	text := strings.Join(strings.Fields(doctor.Console.String()), " ")
	has(t, text, "ok display attached desktop", "managed by Openbox", "ok accessibility bus", "ok private desktop", "ok browser",
		"ok ffmpeg", "ok model seer", "PROBLEM tesseract", "runner.ocr_language", "desktop apps and web pages")
}
