package e2e

import (
	"encoding/base64"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"testing"

	"kasmstar/report"
)

// Any escaped form of shopPassword still contains "hunter" or "zebra".
const shopPassword = `hunter"2 &<x>/é\zebra`

// withSecrets gives the world a secret of each kind, and returns the fragments that would show a leak of one.
func withSecrets(w *world) (fragments []string) {
	w.Env["SHOP_WORD"] = shopPassword      // a secret only because the scenario says so
	w.Env["DEPLOY_TOKEN"] = "tok-9f8e7d6c" // by its name
	w.Env["PIN"] = "4711-0815"             // by the operator file
	w.Write("kasmstar.yaml", "transport: {redact_env_names: [PIN]}\nmodel: {api_key: sk-model-key}")
	fragments = []string{"hunter", "zebra", "9f8e7d6c", "4711-0815", "sk-model-key"}
	for _, lead := range []string{"", "a", "ab"} {
		fragments = append(fragments, base64.StdEncoding.EncodeToString([]byte(lead + shopPassword))[4:16])
	}
	return fragments
}

func TestASecretInAPageIsMaskedInScreenshots(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fragments := withSecrets(w)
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
	r.NowhereHolds(fragments...)
	for _, shot := range r.Screenshots[1:] {
		file, err := os.Open(filepath.Join(r.Folder, string(shot.File)))
		must(t, err)
		img, _, err := image.Decode(file)
		file.Close()
		must(t, err)
		for x := 60; x < 340; x++ {
			if red, _, _, _ := img.At(x, 70).RGBA(); red < 0x1000 || red > 0x3000 {
				t.Fatalf("%s shows the field at %d,70", shot.File, x)
			}
		}
	}
	same(t, "screenshots", len(r.Screenshots), 3)
}
