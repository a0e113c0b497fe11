package e2e

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

const reformattingFields = `
	<input aria-label=Card oninput="this.value = this.value.replace(/(\d{4})(?=\d)/g, '$1 '); console.log(this.value)">
	<input aria-label=Short maxlength=6>
	<input aria-label=Late onblur="this.value = '**** ' + this.value.slice(-4)">
	<input aria-label=Upper oninput="this.value = this.value.toUpperCase()">
	<input aria-label=Name>`

func TestWhatAFieldMakesOfASecretIsRedacted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["CARD"], w.Env["WORD"], w.Env["OTHER"] = "4929173355018846", "zebrafish", "quokka-kqvj"
	w.Pages(map[string]string{"form": reformattingFields})
	r := w.Run(report.AppFailed, `
		browse("$URL/form")
		fill("Short", secret("WORD"), verify = False)
		print(web.eval("document.querySelector('[maxlength]').value"))
		fill("Late", secret("OTHER"))
		click("Upper")
		type_text(secret("WORD"))
		print(read("Late").value, read("Upper").value)
		fill("Name", "Annabel")
		fill("Card", secret("CARD"), timeout = 0.5)
	`)
	r.NowhereHolds("4929 1733", "5501 8846", "zebraf", "ZEBRAF", "kqvj")
	has(t, r.File("failure-tree.txt"), "Annabel")
	has(t, r.Why(), "it holds 19 characters that differ from the secret")
}

func TestASecretIsFollowedIntoOtherFields(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["CODE"], w.Env["WORD"], w.Env["OTHER"] = "739", "annabel-zebra", "quokkafish"
	w.Pages(map[string]string{"form": `<body oninput="if (event.target.maxLength == 1) event.target.nextElementSibling.focus()">
		<input aria-label=Code maxlength=1><input maxlength=1><input maxlength=1>
		<input aria-label=User><input maxlength=11><input aria-label=Pasted maxlength=6>`})
	r := w.Run(report.AppFailed, `
		browse("$URL/form")
		click("Code")
		type_text(secret("CODE"))
		click("User")
		type_text("annabel\t" + secret("WORD"))
		clipboard.set(secret("OTHER"))
		click("Pasted")
		press_key("ctrl+v")
		fail("at the end")
	`)
	r.NowhereHolds("annabel-zeb", "quokka")
	lacks(t, r.File("failure-tree.txt"), `"7"`, `"3"`, `"9"`)
	has(t, r.File("failure-tree.txt"), `value "annabel"`)
}

func (r *result) picture(file report.File) image.Image {
	r.t.Helper()
	encoded, err := os.Open(filepath.Join(r.Folder, string(file)))
	must(r.t, err)
	defer encoded.Close()
	picture, _, err := image.Decode(encoded)
	must(r.t, err)
	return picture
}

// greenPixels counts the pixels that have the colour which the pages below give to a secret's background.
func greenPixels(picture image.Image) (count int) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if red, green, blue, _ := picture.At(x, y).RGBA(); green > 0xf000 && red < 0x1000 && blue < 0x1000 {
				count++
			}
		}
	}
	return count
}

func TestAHeadedPageShowsNoSecretInAScreenshotOfTheDesktop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	w.nameShop(apptest.GTK3)
	w.Pages(map[string]string{"form": `<input aria-label=Word style="background:lime;border:0;outline:0;width:90vw;height:90vh">`})
	r := w.Run(report.Pass, `
		page = browse("$URL/form", headless = False)
		shop = launch($SHOP)
		use(page)
		fill("Word", secret("WORD"))
		use(shop)
		screenshot("desktop")
	`)
	if greenPixels(r.picture(r.Row("launch(").Screenshot)) == 0 {
		t.Error("the page does not show before it has a secret")
	}
	same(t, "pixels of the field", greenPixels(r.picture(r.Row("screenshot(").Screenshot)), 0)
}

func TestASecretThatWasNeverTypedIsMaskedInScreenshots(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["WORD"] = "zebrafish"
	w.Pages(map[string]string{"account": `<p style="background:lime">Your key is zebrafish</p>`})
	r := w.Run(report.AppFailed, `
		word = secret("WORD")
		browse("$URL/account")
		screenshot("account")
		fail("at the end")
	`)
	for _, shot := range r.Screenshots {
		same(t, "pixels of the secret in "+string(shot.File), greenPixels(r.picture(shot.File)), 0)
	}
	same(t, "screenshots", len(r.Screenshots), 3)
}
