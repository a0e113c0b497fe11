//go:build bench

package vision_test

import (
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/desktop"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
)

var themeLabels = strings.Fields(`Submit Cancel Delete Export Import Search Apply Print Reset Upload Login Next Back Finish Help
	Rename Refresh Continue Download Settings Quit Open Close Undo Paste Copy Filter Browse Retry Send Edit View Save Install Update Play`)

// pageThemes holds style sheets. A plain one keeps the browser's own controls, which have little padding.
var pageThemes = map[string]string{
	"light/plain":   ``,
	"dark/plain":    `:root {color-scheme: dark}`,
	"light/filled":  `.c {background: #0d6efd; color: #fff; border: 0; border-radius: 6px; padding: 4px 8px; font-size: 14px}`,
	"dark/filled":   `body {background: #0d1117; color: #eee} .c {background: #238636; color: #fff; border: 0; padding: 3px 6px}`,
	"dark/outlined": `body {background: #121212; color: #ddd} .c {background: #333; color: #ddd; border: 1px solid #888}`,
	"dark/unstyled": `body {background: #222; color: #eee}`,
}

func pageOfControls(b *testing.B, style string) *image.RGBA {
	kinds := []string{"<button class=c>%s</button>", "<input class=c type=submit value=%s>", "<select class=c><option>%s</select>",
		"<span>%s</span>", "<label><input class=c type=checkbox>%s</label>", "<input class=c size=10 value=%s>"}
	page := "<!doctype html><style>body {font: 14px sans-serif} td {padding: 8px 14px}" + style + "</style><table>"
	for i, label := range themeLabels {
		if i%len(kinds) == 0 {
			page += "<tr>"
		}
		page += "<td>" + fmt.Sprintf(kinds[i%len(kinds)], label)
	}
	dir := b.TempDir()
	file, picture := filepath.Join(dir, "page.html"), filepath.Join(dir, "page.png")
	check(b, os.WriteFile(file, []byte(page), 0o600))
	check(b, exec.CommandContext(b.Context(), "chromium", "--headless", "--no-sandbox", "--disable-background-networking",
		"--user-data-dir="+dir, "--window-size=900,500", "--screenshot="+picture, "file://"+file).Run())
	screen, err := vision.Load(picture)
	check(b, err)
	return screen
}

func windowOfControls(b *testing.B, toolkit, theme string) *image.RGBA {
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	defer cancel()
	private, err := desktop.Start(ctx, desktop.Options{})
	check(b, err)
	defer private.Close()
	host, err := native.New(ctx, private)
	check(b, err)
	defer host.Close()
	argv := append([]string{"/usr/bin/python3", "testdata/controls.py", toolkit, theme}, themeLabels...)
	app, err := host.Launch(ctx, native.Launch{Argv: argv})
	check(b, err)
	defer func() { check(b, app.Release(ctx)) }()
	window, err := app.AwaitWindow(ctx)
	check(b, err)
	time.Sleep(time.Second) // the window fades in
	screen, err := app.Capture(ctx)
	check(b, err)
	return vision.Crop(screen, window.Rect.Bounds())
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkThemes counts the labels of common controls that are read in each theme.
func BenchmarkThemes(b *testing.B) {
	measure := func(name string, draw func(*testing.B) *image.RGBA) {
		b.Run(name, func(b *testing.B) {
			screen := draw(b)
			var text vision.Text
			for b.Loop() {
				var err error
				text, err = vision.NewReader("tesseract", "eng").Read(b.Context(), screen)
				check(b, err)
			}
			missed := slices.DeleteFunc(slices.Clone(themeLabels), func(label string) bool { return len(text.Find(ui.Plain(label))) > 0 })
			b.ReportMetric(float64(len(themeLabels)-len(missed)), "read")
			b.Log("missed:", missed)
		})
	}
	for toolkit, themes := range map[string][]string{
		"gtk3": {"Adwaita", "Adwaita:dark", "HighContrastInverse"},
		"gtk4": {"Default", "Default:dark"},
		"qt":   {"Fusion", "Fusion:dark", "Windows:dark"},
	} {
		for _, theme := range themes {
			measure(toolkit+"/"+theme, func(b *testing.B) *image.RGBA { return windowOfControls(b, toolkit, theme) })
		}
	}
	for name, style := range pageThemes {
		measure("page/"+name, func(b *testing.B) *image.RGBA { return pageOfControls(b, style) })
	}
}
