package web

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAClickBesideACrossSiteFrameInAPageWithoutADoctype(t *testing.T) {
	page := fmt.Sprintf(`<iframe src=%q></iframe><button onclick="this.textContent = document.compatMode">Go</button>`,
		crossSite(serveHTML("Framed")))
	d := show(t, "")
	_, err := d.Navigate(d.ctx, serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, page)
	}), Loaded)
	d.must(err)
	d.click(name("Go"))
	d.one(name("BackCompat"))
}
