package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// maxTroubles limits what a tab keeps of a page that fails in a loop. The latest are kept, since the scenario may have read the others.
const maxTroubles = 200

type trouble struct {
	ui.Trouble
	exception string
}

func (t *Tab) addTrouble(added trouble) {
	if len(t.troubles) == maxTroubles {
		t.troubles = slices.Delete(t.troubles, maxTroubles/2, maxTroubles/2+1)
	}
	t.troubles = append(t.troubles, added)
}

func (t *Tab) noteException(entry consoleEntry, epochMS float64) {
	// The browser repeats a tab's earlier errors to whoever attaches to it, so an old one keeps its own time.
	at := time.Now()
	if thrown := time.UnixMilli(int64(epochMS)); !t.owned && thrown.Before(at) {
		at = thrown
	}
	text, stack, _ := strings.Cut(strings.TrimPrefix(entry.Text, "Uncaught "), "\n    at ")
	if where, _, _ := strings.Cut(stack, "\n"); where != "" && !strings.Contains(where, "data:") {
		text += ", at " + where
	}
	t.addTrouble(trouble{ui.Trouble{Kind: ui.UncaughtError, At: at, Text: text}, entry.exception})
}

func (t *Tab) forgetException(id string) {
	for i, known := range slices.Backward(t.troubles) {
		if known.exception == id {
			t.troubles = slices.Delete(t.troubles, i, i+1)
			return
		}
	}
}

func (t *Tab) noteErrorStatus(e driver.ResponseStarted) {
	status, address := e.Status, e.URL
	isMissingScript := status < http.StatusInternalServerError && e.Kind == driver.KindScript && t.isOwnSite(address)
	// The browser requests the favicon by itself, and nothing waits for a beacon.
	if status < http.StatusInternalServerError && !isMissingScript || e.Kind == driver.KindPing ||
		strings.HasSuffix(address, "/favicon.ico") {
		return
	}
	added := ui.Trouble{Kind: ui.ErrorStatus, At: time.Now(), Status: status, Text: address}
	if request := t.request(e.ID); request != nil {
		added.Text = request.Method + " " + address
	}
	isStub := slices.ContainsFunc(t.browser.rules.Routes, func(r Route) bool { return r.Status == status && r.URL.MatchesGlob(address) })
	isOurNavigation := e.Kind == driver.KindDocument && e.IsTop() && !t.loading.pageInitiated
	added.MayBeMeant = isStub || isOurNavigation || isMissingScript
	t.addTrouble(trouble{Trouble: added})
}

// noteNoAnswer ignores other sites, which a test machine often cannot reach, and the requests that a route fails.
func (t *Tab) noteNoAnswer(request *ui.Request) {
	isAborted := func(r Route) bool { return r.Abort && r.matches(request.Method, request.URL) }
	if t.isOwnSite(request.URL) && !slices.ContainsFunc(t.browser.rules.Routes, isAborted) {
		text := request.Method + " " + request.URL
		t.addTrouble(trouble{Trouble: ui.Trouble{Kind: ui.NoAnswer, At: time.Now(), Text: text, MayBeMeant: true}})
	}
}

// NoteExpected withdraws the trouble of a response whose error status the scenario has asked for.
func (b *Browser) NoteExpected(player string, response ui.Exchange) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.tabs {
		t.troubles = slices.DeleteFunc(t.troubles, func(known trouble) bool {
			return t.player == player && known.Kind == ui.ErrorStatus && known.Status == response.Status &&
				strings.HasSuffix(known.Text, response.URL) && !known.At.Before(response.Started)
		})
	}
}

func (t *Tab) isOwnSite(address string) bool {
	own, ownErr := url.Parse(t.loading.url)
	other, otherErr := url.Parse(address)
	return ownErr == nil && otherErr == nil && own.Hostname() == other.Hostname()
}

// Troubles implements ui.Page.
func (t *Tab) Troubles() []ui.Trouble {
	return locked(t, func() (all []ui.Trouble) {
		for _, known := range t.troubles {
			all = append(all, known.Trouble)
		}
		return all
	})
}
