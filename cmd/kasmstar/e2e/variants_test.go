package e2e

import (
	"strings"
	"testing"

	"kasmstar/report"
)

func TestEachVariantHasItsOwnScreenAndReferenceImages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"bar": `<div id="bar" style="height:40px;background:linear-gradient(90deg,red,blue)"></div>
		<script>log("width " + innerWidth)</script>`})
	w.Write("kasmstar.yaml", "variants:\n  wide: {runner.screen: 800x300}\n  narrow: {runner.screen: 300x600}\n")
	const script = `
		browse("$URL/bar")
		expect(by.id("bar"), looks_like = "bar.png")
	`
	w.Run(report.Pass, script, "--update-images", "--variant", "wide")
	reports := w.Run(report.TestError, script).Reports
	same(t, "what the page saw", w.Events(), []string{"width 800", "width 800", "width 300"})
	same(t, "the wide verdict", reports["case@wide"].Verdict, report.Pass)
	has(t, reports["case@narrow"].Reasons[0], "the reference bar@narrow.png does not exist")
	same(t, "only the variant's reference exists", w.Exists("bar@wide.png") && !w.Exists("bar.png"), true)

	// by.image prefers the variant's own picture.
	w.Write("bar.png", "not a picture")
	reports = w.Run(report.TestError, "browse('$URL/bar')\nexpect(by.image('bar.png'))").Reports
	same(t, "the wide verdict", reports["case@wide"].Verdict, report.Pass)
	has(t, reports["case@narrow"].Reasons[0], "bar.png")
}

func TestAVariantsVariablesReachANativeApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("kasmstar.yaml", "variants:\n  dark: {env: {GTK_THEME: 'Adwaita:dark', LANGUAGE: de}}\n  plain:\n")
	w.Run(report.Pass, `launch(["sh", "-c", "echo \"[$GTK_THEME $LANGUAGE]\" >> seen; exec galculator"])`, "--desktop", "private")
	same(t, "what the app saw", w.Read("seen"), "[Adwaita:dark de]\n[ ]\n")
}

func TestTheManualsVariantsReachThePage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, example, _ := strings.Cut(readText(t, checkout("docs", "selecting-tests.md")), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	w.Write("kasmstar.yaml", example+"  tokyo: {env: {TZ: Asia/Tokyo}}\n")
	w.Env["TZ"] = "UTC"
	w.Pages(map[string]string{"who": `<script>log([innerWidth, navigator.language.startsWith("de"),
		matchMedia("(prefers-color-scheme: dark)").matches, new Date().getTimezoneOffset()].join())</script>`})
	w.Run(report.Pass, `browse("$URL/who")`)
	same(t, "what the page saw", w.Events(),
		[]string{"1280,false,false,0", "390,false,false,0", "1280,true,true,0", "1280,false,false,-540"})
}
