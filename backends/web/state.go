package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// State is what a player's sites have stored in the browser. As JSON, its cookies and localStorage are laid out as in
// Playwright's storage state.
type State struct {
	Cookies []StateCookie `json:"cookies"`
	Origins []OriginState `json:"origins"`
}

// StateCookie is a cookie of a State.
type StateCookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// Partition is set for a cookie that is sent only under one top-level site.
	Partition *driver.Partition `json:"partition,omitempty"`
}

// OriginState is the storage of one origin. Only the page script reads its parts.
type OriginState struct {
	Origin    string            `json:"origin"`
	Local     []json.RawMessage `json:"localStorage"`
	Session   []json.RawMessage `json:"sessionStorage,omitempty"`
	Databases []json.RawMessage `json:"databases,omitempty"`
}

// ParseState reads a State from JSON. Its errors never quote the text.
func ParseState(text string) (State, error) {
	var state State
	if json.Unmarshal([]byte(text), &state) != nil || state.Cookies == nil && state.Origins == nil {
		return state, errors.New("want what web.state() returned; for a file that holds it, pass files.read(path)")
	}
	for i, stored := range state.Origins {
		if ui.Origin(stored.Origin) != stored.Origin || stored.Origin == "" {
			return state, fmt.Errorf(`origin %d of the state is not like "https://example.com"`, i+1)
		}
	}
	return state, nil
}

func (t *Tab) noteOrigin(event driver.Event) {
	if e, ok := event.(driver.Committed); ok && !e.Unreachable {
		t.addOrigin(ui.Origin(e.URL))
	}
}

func (t *Tab) addOrigin(origin string) {
	if origin != "" && !slices.Contains(t.origins, origin) {
		t.origins = append(t.origins, origin)
	}
}

// storagePage answers every request of a tab that visits storage, so that neither the server nor the site's scripts take part.
var storagePage = Route{Status: http.StatusOK, Body: []byte(`<!doctype html><link rel="icon" href="data:,">`)}

// visitOrigins loads an empty page of each origin in a blank tab, and calls visit with its document. It leaves the tab blank.
func (t *Tab) visitOrigins(ctx context.Context, origins []string, visit func(int, *document) error) error {
	setVisiting := func(on bool) error {
		inForce := locked(t, func() driver.Pending {
			t.visitsStorage = on
			return t.driver.PauseAll(on)
		})
		return t.translateError(ctx, inForce(ctx))
	}
	if err := setVisiting(true); err != nil {
		return err
	}
	for i, origin := range origins {
		_, err := t.Navigate(ctx, origin+"/", Loaded)
		if err != nil {
			return err
		}
		d, err := t.topDocument(ctx)
		if err == nil {
			err = visit(i, d)
		}
		if err != nil {
			return fmt.Errorf("the storage of %s: %w", origin, err)
		}
	}
	if _, err := t.Navigate(ctx, driver.BlankPage, Loaded); err != nil {
		return err
	}
	if err := t.driver.ForgetHistory(ctx); err != nil {
		return t.translateError(ctx, err)
	}
	return setVisiting(false)
}

// stateReader collects a State.
type stateReader struct {
	State
	leftOut []string
}

func (r *stateReader) read(ctx context.Context, d *document, withSession bool) error {
	// The storage comes as text, which keeps half a surrogate pair as an escape.
	reply, err := callScript[struct {
		Stored  string   `json:"stored"`
		LeftOut []string `json:"leftOut"`
	}](ctx, d, "readStorage", withSession)
	if err != nil {
		return err
	}
	var stored OriginState
	if err := json.Unmarshal([]byte(reply.Stored), &stored); err != nil {
		return err
	}
	if len(stored.Local)+len(stored.Session)+len(stored.Databases) > 0 {
		r.Origins = append(r.Origins, stored)
	}
	r.leftOut = append(r.leftOut, reply.LeftOut...)
	return nil
}

// State returns the cookies and storage of the tab's player, with the sessionStorage of the tab's own page. leftOut describes
// what could not be copied.
func (t *Tab) State(ctx context.Context) (state State, leftOut []string, err error) {
	reader := stateReader{State: State{Cookies: []StateCookie{}, Origins: []OriginState{}}}
	var own string
	if !locked(t, func() bool { return t.hasEnded }) {
		d, err := t.topDocument(ctx)
		if own = locked(t, t.ownOrigin); err == nil && own != "" {
			err = reader.read(ctx, d, true)
		}
		if err != nil {
			return state, nil, err
		}
	}
	if others := slices.DeleteFunc(locked(t, t.playersOrigins), func(origin string) bool { return origin == own }); len(others) > 0 {
		if err := t.readOtherOrigins(ctx, others, &reader); err != nil {
			return state, nil, err
		}
	}
	cookies, err := t.browser.storedCookies(ctx, t.player)
	for _, c := range cookies {
		reader.Cookies = append(reader.Cookies, StateCookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite, Partition: c.Partition,
		})
	}
	return reader.State, reader.leftOut, err
}

func (t *Tab) ownOrigin() string {
	if t.loading.unreachable {
		return ""
	}
	return ui.Origin(t.loading.url)
}

func (t *Tab) playersOrigins() (origins []string) {
	for _, tab := range t.browser.tabs {
		if tab.player == t.player {
			origins = append(origins, tab.origins...)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

func (t *Tab) readOtherOrigins(ctx context.Context, origins []string, reader *stateReader) error {
	visitor, err := t.browser.Open(ctx, t.player)
	if err != nil {
		return err
	}
	err = visitor.visitOrigins(ctx, origins, func(_ int, d *document) error { return reader.read(ctx, d, false) })
	closeErr := visitor.Close(ctx)
	_ = t.Raise(ctx) // the tab may have closed
	if err != nil {
		return err
	}
	return closeErr
}

// Restore adds a state to what the player of a blank tab has. The tab gets the sessionStorage.
func (t *Tab) Restore(ctx context.Context, state State) error {
	var cookies []Cookie
	for _, c := range state.Cookies {
		cookies = append(cookies, Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite, Partition: c.Partition,
		})
	}
	if err := t.browser.storeCookies(ctx, t.player, cookies); err != nil || len(state.Origins) == 0 {
		return err
	}
	var origins []string
	for _, stored := range state.Origins {
		origins = append(origins, stored.Origin)
		locked(t, func() bool { t.addOrigin(stored.Origin); return true })
	}
	return t.visitOrigins(ctx, origins, func(i int, d *document) error {
		encoded, err := json.Marshal(state.Origins[i])
		if err != nil {
			return err
		}
		return callScriptNoResult(ctx, d, "writeStorage", string(encoded))
	})
}
