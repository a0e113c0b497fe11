package web

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/wire"
)

// testTimeout is far longer than anything takes, even on a loaded machine.
const testTimeout = 60 * time.Second

// The tests share one browser and one server.
var (
	sharedBrowser *Browser
	server        *httptest.Server
	handlers      sync.Map
)

var program = flag.String("browser", "", "the browser to test, in place of Chromium")

func TestMain(m *testing.M) {
	flag.Parse()
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler, ok := handlers.Load(r.URL.Path); ok {
			handler.(http.HandlerFunc)(w, r)
			return
		}
		http.NotFound(w, r)
	}))
	ctx, cancel := context.WithTimeout(context.Background(), testTimeout)
	var err error
	if sharedBrowser, err = Start(ctx, Options{Program: *program}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	cancel()
	code := m.Run()
	sharedBrowser.Close()
	os.Exit(code)
}

var handlerCount int

// serve returns the address of a new handler.
func serve(handler http.HandlerFunc) string {
	handlerCount++
	path := "/" + strconv.Itoa(handlerCount)
	handlers.Store(path, handler)
	return server.URL + path
}

func serveHTML(html string) string {
	return serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html><script>var seen = []; var log = (what) => { seen.push(what) }</script>"+html)
	})
}

// crossSite returns the same address on another site, which gets a process of its own.
func crossSite(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

// testTab drives a tab as the engine does, and fails its test on any error.
type testTab struct {
	*Tab
	t   testing.TB
	ctx context.Context
}

var reusedTab *Tab

// show loads a page into a tab that the tests share.
func show(t testing.TB, html string) testTab {
	t.Helper()
	if reusedTab == nil {
		reusedTab = openTab(t, sharedBrowser, "").Tab
	}
	d := testTab{reusedTab, t, testContext(t)}
	d.load(html)
	return d
}

func testContext(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	return ctx
}

func openTab(t testing.TB, b *Browser, player string) testTab {
	t.Helper()
	d := testTab{t: t, ctx: testContext(t)}
	var err error
	d.Tab, err = b.Open(d.ctx, player)
	d.must(err)
	return d
}

func (d testTab) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d testTab) load(html string) {
	d.t.Helper()
	d.visit(serveHTML(html))
}

func (d testTab) visit(address string) {
	d.t.Helper()
	_, err := d.Navigate(d.ctx, address, Loaded)
	d.must(err)
}

func (d testTab) find(target ui.Locator) ui.Found {
	d.t.Helper()
	found, err := d.Find(d.ctx, target, 50)
	d.must(err)
	return found
}

// retry repeats an attempt for as long as it meets obstacles.
func (d testTab) retry(attempt func() error) {
	d.t.Helper()
	for {
		changed := d.Changed()
		err := attempt()
		if _, obstructed := errors.AsType[*ui.Obstacle](err); !obstructed || waitForChange(d.ctx, changed) != nil {
			d.must(err)
			return
		}
	}
}

func (d testTab) findOne(target ui.Locator) (ui.Element, error) {
	found, err := d.Find(d.ctx, target, 1)
	if err != nil || found.Count != 1 {
		return ui.Element{}, errors.Join(err, ui.Obstructed("%d matches for %s", found.Count, target))
	}
	return found.Elements[0], nil
}

func (d testTab) one(target ui.Locator) (element ui.Element) {
	d.t.Helper()
	d.retry(func() (err error) { element, err = d.findOne(target); return err })
	return element
}

func (d testTab) reach(target ui.Locator) (ui.Spot, error) {
	element, err := d.findOne(target)
	if err != nil {
		return ui.Spot{}, err
	}
	return d.Reach(d.ctx, element, ui.Requirements{Enabled: true, Offset: target.Offset})
}

func (d testTab) act(target ui.Locator, action func(ui.Spot) error) {
	d.t.Helper()
	d.retry(func() error {
		spot, err := d.reach(target)
		if err != nil {
			return err
		}
		return action(spot)
	})
}

func (d testTab) click(target ui.Locator) {
	d.t.Helper()
	d.act(target, func(spot ui.Spot) error { return d.Click(d.ctx, spot, ui.Click{}) })
}

func (d testTab) fill(target ui.Locator, text string) {
	d.t.Helper()
	d.act(target, func(spot ui.Spot) error { return d.Fill(d.ctx, spot, text) })
}

func eval[T any](d testTab, source string) (value T) {
	d.t.Helper()
	encoded, err := d.Eval(d.ctx, source, nil)
	d.must(err)
	d.must(wire.Decode(encoded, &value))
	return value
}

// wantLogged checks what the page has logged since the last check.
func (d testTab) wantLogged(want ...string) {
	d.t.Helper()
	wantEqual(d.t, eval[[]string](d, "seen.splice(0).map(String)"), append([]string{}, want...))
}

func wantEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one that says %q", err, part)
	}
}

// pattern reads /slashes/ as a regular expression.
func pattern(text string) *ui.Pattern {
	if inner, ok := strings.CutPrefix(text, "/"); ok {
		return &ui.Pattern{Regexp: regexp.MustCompile(strings.TrimSuffix(inner, "/"))}
	}
	return new(ui.Plain(text))
}

func by(links ...ui.Link) ui.Locator          { return ui.Locator{Links: links} }
func link(kind ui.LinkKind, s string) ui.Link { return ui.Link{Kind: kind, Pattern: pattern(s)} }
func name(s string) ui.Locator                { return by(link(ui.ByName, s)) }
func id(s string) ui.Locator                  { return by(link(ui.ByID, s)) }
func css(s string) ui.Link                    { return ui.Link{Kind: ui.ByCSS, Source: s} }
func frame(s string) ui.Link                  { return ui.Link{Kind: ui.ByFrame, Source: s} }
func nth(i int) ui.Link                       { return ui.Link{Kind: ui.Nth, Index: i} }

func role(role string, name ...string) ui.Link {
	l := ui.Link{Kind: ui.ByRole, Role: role}
	for _, s := range name {
		l.Pattern = pattern(s)
	}
	return l
}

// devTools sends a command that only Chromium has.
func devTools[T any](d testTab, method, params string) (result T) {
	d.t.Helper()
	encoded, err := d.Call(d.ctx, method, []byte(params))
	d.must(err)
	d.must(wire.Decode(encoded, &result))
	return result
}
