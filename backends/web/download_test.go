package web

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"kasmstar/backends/ui"
)

const pdf = "%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\ntrailer<</Root 1 0 R>>\n"

func TestDownloadOfWhatTheBrowserShows(t *testing.T) {
	file := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		w.Header().Set("Content-Disposition", `inline; filename="bill 7.pdf"`)
		_, _ = w.Write([]byte(pdf))
	})
	redirect := serve(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, file, http.StatusFound) })
	blob := fmt.Sprintf(`<script>var blob = URL.createObjectURL(new Blob([%q], {type: "application/pdf"}))</script>`, pdf)
	routed := Route{URL: ui.Plain("*/routed.pdf"), Status: 200, Body: []byte(pdf)}
	for _, c := range []struct{ name, html, file string }{
		{"link", `<a id=get href=` + file + `>Get</a>`, "bill 7.pdf"},
		{"new tab", `<a id=get target=_blank href=` + crossSite(file) + `>Get</a>`, "bill 7.pdf"},
		{"frame", `<iframe name=f></iframe><a id=get target=f href=` + file + `>Get</a>`, "bill 7.pdf"},
		{"form", `<form method=post action=` + redirect + `><button id=get>Get</button></form>`, "bill 7.pdf"},
		{"text", `<a id=get href=` + serveAs("text/plain", pdf) + `>Get</a>`, ""},
		{"blob", blob + `<button id=get onclick=window.open(blob)>Get</button>`, ""},
		{"blob in place", blob + `<button id=get onclick="location = blob">Get</button>`, ""},
		{"route", `<a id=get href=/routed.pdf>Get</a>`, "routed.pdf"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := ownPlayer(t, Rules{})
			if c.name == "route" {
				d.must(sharedBrowser.SetRules(d.ctx, Rules{Routes: []Route{routed}}))
			}
			d.load(c.html)
			address := d.URL()
			path, err := d.Download(d.ctx, func() error { d.click(id("get")); return nil })
			d.must(err)
			content, err := os.ReadFile(path)
			d.must(err)
			wantEqual(t, []string{string(content), d.URL()}, []string{pdf, address})
			if c.file != "" {
				wantEqual(t, filepath.Base(path), c.file)
			}
		})
	}
}

func TestPageIsNoDownload(t *testing.T) {
	d, text := ownPlayer(t, Rules{}), serveAs("text/plain", "shown")
	for address, ending := range map[string]string{serveHTML("Sign in"): "", server.URL + "/missing.pdf": ", with status 404"} {
		d.load(`<a href=` + address + `>Get</a>`)
		ctx, cancel := context.WithCancel(d.ctx)
		_, err := d.Download(expiring{ctx}, func() error {
			d.click(name("Get"))
			d.must(d.await(d.ctx, func() bool { return d.loading.url == address && d.loading.stage == Loaded }))
			cancel()
			return nil
		})
		cancel()
		wantError(t, err, "no download began; the browser showed "+address+ending)
	}
	// Afterwards the browser shows such files again.
	_, err := d.Navigate(d.ctx, text, Loaded)
	d.must(err)
}

// expiring reports its cancellation as a deadline.
type expiring struct{ context.Context }

func (e expiring) Err() error {
	if e.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}
