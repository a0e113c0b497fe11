package e2e

import (
	"encoding/base64"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"kasmstar/report"
)

// The word has a run of letters on each side of what gets escaped, so any form of it shows one of the two.
const shopPassword = `hunter"2 &<x>/é\zebra`

func withSecrets(w *world) (traces []string) {
	w.Env["SHOP_WORD"] = shopPassword      // a secret only because the scenario says so
	w.Env["DEPLOY_TOKEN"] = "tok-9f8e7d6c" // by its name
	w.Env["PIN"] = "4711-0815"             // by the operator file
	w.Write("kasmstar.yaml", "transport: {redact_env_names: [PIN]}\nmodel: {api_key: sk-model-key}")
	traces = []string{"hunter", "zebra", "9f8e7d6c", "4711-0815", "sk-model-key"}
	for _, lead := range []string{"", "a", "ab"} {
		traces = append(traces, base64.StdEncoding.EncodeToString([]byte(lead + shopPassword))[4:16])
	}
	return traces
}

func TestSecretsReachNoFileAndNoConsoleLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	traces := withSecrets(w)
	w.Env["GITHUB_ACTIONS"], w.Env["GITHUB_STEP_SUMMARY"] = "true", filepath.Join(w.Out, "github.md")
	w.Names["API"] = w.Serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		out.WriteHeader(http.StatusForbidden)
		_ = r.Write(out)
	}))
	w.Write("leaky.star", `
		word = secret("SHOP_WORD")
		def plain():
		    return env("SHOP_WORD")

		def test_printed():
		    print(word, "%s" % word, [word + "!"], plain(), [plain()], json.encode({"a": json.encode(plain())}), env("PIN"))
		    for pad in range(0, 2200, 7):  # wherever a text is cut
		        print("x" * pad + plain())
		    step(plain(), lambda: bug(plain(), detail = plain()))
		    check(plain(), False)
		    concern(plain())
		    expect_equal({"k": plain()}, "other")

		def test_commands():
		    shell.run("env | grep -E 'WORD|TOKEN|PIN'; cat kasmstar.yaml")
		    shell.start("env; for p in '' a ab; do printf %s \"$p$SHOP_WORD\" | base64 -w 10; done").wait()
		    for pad in range(270, 300, 5):
		        shell.run(["echo", "x" * pad + plain()])
		    shell.run("cat >&2; exit 1", stdin = word)

		def test_requests():
		    http.post("$API/?" + plain(), params = {"p": word}, json = {"p": word}, auth = ("me", word), headers = {"X-Token": env("DEPLOY_TOKEN")})

		def test_transfers():
		    files.write(files.scratch(env("PIN")), "before " + word + " after")
		    files.get(files.scratch(env("PIN")))
		    files.read(plain())

		def test_errors():
		    return {}[plain()]

		def test_late():
		    print(env("LATE"))
		    secret("LATE")

		def shared_word():
		    return {"word": plain()}
		shared = setup(shared_word)
		def test_setup():
		    expect_equal(shared()["word"], plain())

		test(lambda case: skip(case), name = "named", cases = {env("PIN"): plain()}, tags = [env("DEPLOY_TOKEN")])
	`)
	w.Env["LATE"] = "late-hunter"
	r := w.RunPaths(report.TestError, "leaky.star", "--jobs", "3", "--build", w.Env["DEPLOY_TOKEN"], "--param", "p="+shopPassword)
	r.NowhereHolds(traces...)
	same(t, "the setup's user", r.Reports["leaky.test_setup"].Verdict, report.Pass)
	same(t, "the kept file", w.Read("out/leaky.test_transfers/files/[redacted]"), "before [redacted] after")

	w.Write("broken.star", "x = 'tok-9f8e7d6c' +")
	w.RunPaths(report.TestError, "broken.star").NowhereHolds(traces...)
	_, listed := w.CLI("list", "leaky.star")
	lacks(t, listed, traces...)
}

func TestASecretThatIsAFixedWordLeavesTheRecordWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["A"], w.Env["B"], w.Env["C"] = "pass", "verdict", "shell"
	r := w.Run(report.Pass, `
		words = [secret("A"), secret("B"), secret("C")]
		shell.run(["echo"] + words)
		expect(True)
	`)
	same(t, "fixed words", []any{r.Run.Result, r.Steps[0].Backend, r.Checks[0].Outcome}, []any{report.Result("passed"), report.ViaShell, report.Passed})
	has(t, r.Steps[0].Result, "[redacted] [redacted] [redacted]")
}

func TestASecretInAPageIsPaintedOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	traces := withSecrets(w)
	w.Pages(map[string]string{"login": `
		<form action=login><input aria-label=Word name=w style="position:absolute;left:50px;top:50px;width:300px;height:40px"
		 oninput="console.log(this.value); document.title = this.value; history.replaceState(0, '', '?w=' + encodeURIComponent(this.value))"
		 onchange="log(this.value); alert(this.value)"></form>`})
	r := w.Run(report.AppFailed, `
		browse("$URL/login")
		fill("Word", secret("SHOP_WORD"))
		press_key("Tab")
		screenshot(env("SHOP_WORD"))
		expect("Word", value = "other", timeout = 0.1)
	`)
	same(t, "what the page got", w.Events(), []string{shopPassword})
	r.NowhereHolds(traces...)
	for _, shot := range r.Screenshots[1:] {
		file, err := os.Open(filepath.Join(r.Folder, string(shot.File)))
		must(t, err)
		picture, _, err := image.Decode(file)
		file.Close()
		must(t, err)
		for x := 60; x < 340; x++ {
			if red, _, _, _ := picture.At(x, 70).RGBA(); red < 0x1000 || red > 0x3000 {
				t.Fatalf("%s shows the field at %d,70", shot.File, x)
			}
		}
	}
	same(t, "pictures", len(r.Screenshots), 3)
}
