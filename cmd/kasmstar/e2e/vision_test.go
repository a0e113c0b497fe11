package e2e

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/model/modeltest"
	"kasmstar/backends/vision"
	"kasmstar/report"
)

// gamePage has a canvas with two rows, each a word and a token. Start makes a
// third token slide for a while. Every click on the canvas logs what it hit.
const gamePage = `<body style="margin:0;font:16px DejaVu Sans">
<canvas id=game width=600 height=260></canvas>
<div id=bill style="width:300px">Total: <b id=total>18</b> at <span id=clock style="display:inline-block;width:90px"></span></div>
<button onclick="total.textContent=16">Discount</button> <button onclick="log('dom')">Again</button>
<div style="height:2000px"></div><p id=footer>Far below</p>
<script>
const pen = game.getContext("2d");
const things = {Start: [20, 20], Stop: [20, 80], upper: [200, 20], lower: [200, 80]};
function paint() {
	pen.fillStyle = "#202028"; pen.fillRect(0, 0, 600, 260);
	for (const [name, [x, y]] of Object.entries(things)) {
		pen.font = "18px DejaVu Sans"; pen.fillStyle = "#fff";
		if (name[0] == "S") { pen.fillText(name, x, y + 22); continue; }
		pen.fillStyle = name == "runner" ? "#00c800" : "#ff0000"; pen.fillRect(x, y, 30, 30);
		pen.fillStyle = "#ffff00"; pen.fillRect(x + 10, y + 10, 10, 10);
	}
}
function slide() { things.runner[0] += 8; paint(); if (things.runner[0] < 260) requestAnimationFrame(slide); }
game.onclick = e => {
	const [hit] = Object.entries(things).find(([, [x, y]]) => e.x >= x && e.x < x + 40 && e.y >= y && e.y < y + 30) || ["miss"];
	log(hit == "runner" ? "runner at " + things.runner[0] : hit);
	if (hit == "Start") { things.runner = [20, 180]; slide(); }
};
clock.textContent = location.hash.slice(1);
paint();
</script>`

func gameWorld(t *testing.T) *world {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"game": gamePage})
	for name, paint := range map[string]color.RGBA{"token": {255, 0, 0, 255}, "runner": {0, 200, 0, 255}, "greyed": {170, 90, 90, 255}} {
		img := image.NewRGBA(image.Rect(0, 0, 30, 30))
		draw.Draw(img, img.Rect, image.NewUniform(paint), image.Point{}, draw.Src)
		draw.Draw(img, img.Rect.Inset(10), image.NewUniform(color.RGBA{255, 255, 0, 255}), image.Point{}, draw.Src)
		must(t, vision.Save(w.Path(name+".png"), img))
	}
	return w
}

func TestPixelLocatorsInAPage(t *testing.T) {
	w := gameWorld(t)
	r := w.Run(report.AppFailed, `
		browse("$URL/game")
		expect(by.image("token.png"), count = 2)
		click(by.image("token.png").right_of(by.ocr("Stop")))
		click(by.id("game").image("token.png").first())
		expect(by.id("bill").image("token.png"), absent = True)
		click(by.ocr("Start"))
		click(by.image("runner.png"))
		click(by.role("button").right_of(by.ocr("Discount")))
		expect_equal(read(by.ocr(re.compile(r"Total: \d+"))).text, "Total: 18")
		expect_equal(vision.read_text(by.id("game")), "Start\nStop")
		check("a misspelling", by.ocr("Stap"), timeout = 0)
		check("another colour", by.image("greyed.png"), timeout = 0)
		expect_equal(vision.read_text(by.id("footer")), "Far below")
		check("a scope that is scrolled away", by.id("game").image("token.png"), absent = True, timeout = 0)
	`)
	if len(r.Rows("check")) != 3 {
		t.Fatal(r.Why())
	}
	same(t, "events", w.Events(), []string{"lower", "upper", "Start", "runner at 260", "dom"})
	same(t, "the click's backend and rung", fmt.Sprint(r.Row("click").Backend, " ", r.Row("click").Rung), "vision element")
	same(t, "render", r.Visual.Render, "rendered")
	checks := r.Rows("check")
	has(t, strings.Join(checks[0].Failure.Near, " "), `by.ocr("Stop")`)
	has(t, checks[1].Failure.Seen, "the best candidate, at 200,")
	has(t, r.File(string(checks[1].Failure.Mismatch.Actual)), "PNG")
	has(t, checks[2].Failure.Seen, "off the screen")
}

func TestUnusableReferenceImagesAreTestErrors(t *testing.T) {
	w := gameWorld(t)
	must(t, vision.Save(w.Path("clear.png"), image.NewRGBA(image.Rect(0, 0, 9, 9))))
	must(t, vision.Save(w.Path("wide.png"), image.NewGray(image.Rect(0, 0, 2000, 9))))
	w.Write("suite.star", `
		def attempt(case):
		    browse("$URL/game")
		    case()
		test(attempt, cases = [
		    lambda: expect(by.image("wide.png"), absent = True),
		    lambda: expect(looks_like = "clear.png"),
		    lambda: expect(by.id("total"), looks_like = "token.png", mask = by.id("bill")),
		])`)
	has(t, w.RunPaths(report.TestError, "suite.star").Why(),
		"larger than the 1280x720 screen", "no opaque pixel", "a mask covers the whole picture")
}

func TestLooksLike(t *testing.T) {
	w := gameWorld(t)
	const comparisons = `
		expect(by.id("bill"), looks_like = "shots/bill.png", mask = by.id("clock"))
		expect(looks_like = "shots/page.png", mask = [(0, 255, 400, 40)])
		expect(by.id("footer"), looks_like = "shots/footer.png")`
	has(t, w.Run(report.TestError, "\n\t\tbrowse(\"$URL/game#12:00\")"+comparisons).Why(),
		"shots/bill.png does not exist", "--update-images")
	w.Run(report.Pass, "\n\t\tbrowse(\"$URL/game#12:00\")"+comparisons, "--update-images")
	r := w.Run(report.AppFailed, "\n\t\tbrowse(\"$URL/game#17:45\")"+comparisons+`
		click("Discount")
		expect(by.id("bill"), looks_like = "shots/bill.png", mask = read(by.id("clock")).rect, tolerance = 0.99)
		expect(by.id("bill"), looks_like = "shots/bill.png", mask = by.id("clock"), timeout = 0)
	`)
	rows := r.Rows("expect")
	same(t, "rows before the changed digit", len(rows), 5)
	has(t, rows[4].Failure.Seen, "over the tolerance of 0.08")
	has(t, r.File(string(rows[4].Failure.Mismatch.Difference)), "PNG")
}

func TestBaselineAndTextOnADesktop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	w.Env["KASM_RUNTIME_BASELINE"] = w.Path("baseline")
	r := w.Run(report.Pass, `
		launch($SHOP)
		click(by.ocr("Add"), expect = by.ocr("Items: 1"))
		click(by.ocr("File"))
		click(by.ocr("Print"))
		expect("Add", looks_like = "add.png")
		click(by.image("add.png"), expect = "Items: 2")
	`, "--update-images")
	same(t, "events", w.Events(), []string{"Add", "Print", "Add"})
	same(t, "compared", r.Visual.Baseline.Compared, false)
	candidates, _ := filepath.Glob(filepath.Join(r.Folder, "baseline-candidate", "candidate-*.png"))
	content, err := os.ReadFile(strings.Join(candidates, ""))
	must(t, err)
	w.WriteBytes("baseline/same/good-1.png", content)
	stripes := image.NewGray(image.Rect(0, 0, 64, 64))
	draw.Draw(stripes, image.Rect(0, 5, 20, 50), image.White, image.Point{}, draw.Src)
	must(t, vision.Save(w.Path("baseline/good-all.png"), stripes))
	w.Write("same.star", "launch($SHOP)")
	w.Write("other.star", "launch($SHOP)")
	has(t, w.RunPaths(report.Pass, "same.star").Visual.Baseline.Assessment, "similar", "same/good-1.png")
	has(t, w.RunPaths(report.PassWithConcerns, "other.star").Why(), "baseline drift", "good-all.png")
}

func TestGroundingAndJudgement(t *testing.T) {
	w := gameWorld(t)
	w.Env["GAME_PIN"] = "pin-5521-secret"
	server := withModel(w, func(r modeltest.Request) modeltest.Reply {
		for words, answer := range map[string]string{
			"upper token": `{"found": true, "x": 215, "y": 35}`, "lower token": `Click(215, 95)`, "dragon": `{"found": false}`,
			"mumble": "who knows", "is dark": `{"holds": true, "reason": "black"}`, "is pink": `{"holds": false, "reason": "it is black"}`,
		} {
			if strings.Contains(r.Text, words) {
				return modeltest.Say(answer)
			}
		}
		return modeltest.Refuse(500, "unscripted")
	})
	r := w.Run(report.AppFailed, `
		pin = secret("GAME_PIN")
		browse("$URL/game")
		vision.click("the upper token", expect = until(screen = "it is dark, " + env("GAME_PIN")))
		token = vision.find("the lower token")
		expect_equal((token.found, token.x, token.y), (True, 215, 95))
		click(token)
		expect(by.sight("a dragon"), absent = True)
		expect_equal([vision.judge(s) for s in ("it is dark", "it is pink", "mumble")], [True, False, None])
		check("no answer is no absence", by.sight("mumble"), absent = True, timeout = 0)
		check("outside its scope", by.id("bill").sight("the upper token"), timeout = 0)
		expect(not observe("it is pink"))
		click(by.sight("the upper token"), expect = until(screen = "it is pink"), timeout = 0.4)
	`)
	same(t, "events", w.Events(), []string{"upper", "lower", "upper"})
	var got []string
	for _, g := range r.Grounding {
		got = append(got, fmt.Sprint(g.Description, " ", g.Found, g.Clicked, g.Verified, " ", g.Outcome))
	}
	same(t, "groundings", got, []string{
		"the upper token true true true confirmed", "the lower token true true false unavailable", "a dragon false false false unavailable",
		"mumble false false false unavailable", "the upper token true false false unavailable",
		"the upper token true true false contradicted",
	})
	same(t, "rung", r.Row("click").Rung, report.RungGrounded)
	for _, row := range append(r.Rows("check"), r.Row("observe")) {
		same(t, row.Action, row.OK, false)
	}
	has(t, r.Why(), "it is black")
	same(t, "reading", r.Visual.Description, "a game")
	same(t, "geometry", r.Agent.Vision.CaptureGeometry, "1280x720")
	pink := 0
	for _, request := range server.Requests() {
		lacks(t, request.Body, "pin-5521-secret")
		pink += strings.Count(request.Text, "is pink")
	}
	same(t, "questions about a still screen, one for each call", pink, 3)
	same(t, "calls", r.Agentic.Usage.Calls, len(server.Requests()))
}

func TestAuditDetectsAWrongConvention(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	page := `<button hidden>Key 9</button><button style="position:absolute;top:3000px">Key 8</button>`
	for i := range 5 {
		page += fmt.Sprintf(`<button style="position:absolute;left:%dpx;top:%dpx;width:60px;height:30px">Key %d</button>`,
			100+150*i, 100+100*i, i)
	}
	w.Pages(map[string]string{"keys": page})
	// This model gives coordinates from 0 to 1000, but the setting says that it gives pixels.
	withModel(w, func(r modeltest.Request) modeltest.Reply {
		i := int(regexp.MustCompile(`the button "Key (\d)"`).FindStringSubmatch(r.Text)[1][0] - '0')
		return modeltest.Say(fmt.Sprintf(`{"x": %d, "y": %d}`, (130+150*i)*1000/1280, (115+100*i)*1000/720))
	})
	audit := w.Run(report.Pass, "browse(\"$URL/keys\")\nvision.audit()").GroundingAudit
	same(t, "attempted, found, hit, skipped", []int{audit.Attempted, audit.Found, audit.InBBox, audit.Skipped}, []int{5, 5, 0, 1})
	has(t, audit.Systematic, "5 of 5 answers would hit if model.answer_convention were normalized")
	w.Env["KASM_RUNTIME_MODEL_ANSWER_CONVENTION"] = "normalized"
	audit = w.Run(report.Pass, "browse(\"$URL/keys\")\nvision.audit(limit = 3)").GroundingAudit
	if audit.InBBox != 3 || audit.P90Px > 2 || audit.Systematic != "" {
		t.Errorf("with the right convention: %+v", audit)
	}
}

func TestAnUnavailableModelJudgesNothing(t *testing.T) {
	w := gameWorld(t)
	server := withModel(w, modeltest.InTurn(modeltest.Refuse(503, "loading")))
	r := w.Run(report.TestError, `
		browse("$URL/game")
		for i in range(5):
		    expect(screen = "a game")
		vision.click("the upper token")
	`)
	same(t, "requests: the launch, and three calls tried three times", len(server.Requests()), 10)
	same(t, "deterministic only", r.Agent.DeterministicOnly, true)
	has(t, r.Rows("expect")[4].Result, "not judged", "stopped calling the model")
	same(t, "events", len(w.Events()), 0)
}
