// Package web drives the pages of a browser. A Browser is started or attached to, and each of its Tabs is a ui.Page.
// All that does not depend on the browser's protocol is here. The rest is behind package driver.
package web

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// Browser is a connection to one browser, and the tabs that are being driven in it.
type Browser struct {
	driver driver.Browser
	family driver.Family
	// folder holds the downloads.
	folder string
	// An attached browser has an endpoint. A started or borrowed browser has options and a process instead.
	endpoint string
	options  Options
	process  browserProcess
	// loan is the process, if the browser is borrowed from a pool.
	loan *loan

	// changed fires when tabs or downloads change.
	changed ui.Signal

	// mu guards the fields below, and every field of a Tab that events change.
	mu        sync.Mutex
	contexts  map[string]driver.ContextID // by player
	tabs      []*Tab
	players   map[string]*playerState
	rules     Rules
	delayed   int                 // counts the requests that routes are holding
	traffic   map[string]*traffic // by player
	downloads []*download
	awaited   *awaitedDownload
	recording *recording
	closing   bool
	// altered is set once the scenario may have changed more than its own browser contexts.
	altered bool
}

// browserProcess is the process of a browser that runs for this scenario alone.
type browserProcess interface {
	PID() int
	InFamily(pid int) bool
	end()
}

func newBrowser(family driver.Family) (*Browser, error) {
	folder, err := os.MkdirTemp("", "kasmstar-browser-")
	if err != nil {
		return nil, fmt.Errorf("making the browser's folder: %w", err)
	}
	b := &Browser{family: family, folder: folder, contexts: map[string]driver.ContextID{}, traffic: map[string]*traffic{}}
	return b, os.Mkdir(b.downloadFolder(), 0o700)
}

func (b *Browser) client() driver.Client {
	return driver.Client{Listener: b.handle, Downloads: b.downloadFolder(), Network: b.network()}
}

// Protocol names the protocol that drives the browser, as the run's record spells it.
func (b *Browser) Protocol() string { return b.family.Protocol }

// Product returns the browser's name and version.
func (b *Browser) Product() string { return b.driver.Product() }

// name returns the browser's name without its version.
func (b *Browser) name() string {
	name, _, _ := strings.Cut(b.Product(), "/")
	return name
}

// Endpoint returns where an attached browser listens, without any token. For any other it is "pipe" or "socket".
func (b *Browser) Endpoint() string {
	switch {
	case b.endpoint != "":
		return b.endpoint
	case b.family.UsesPipes:
		return "pipe"
	}
	return "socket"
}

// PID returns the process ID of a started browser, or 0 for an attached one.
func (b *Browser) PID() int {
	if b.process == nil {
		return 0
	}
	return b.process.PID()
}

// Owns reports whether a process is part of a started browser.
func (b *Browser) Owns(pid int) bool { return b.process != nil && b.process.InFamily(pid) }

// Connected reports whether the connection to the browser is still open.
func (b *Browser) Connected() bool {
	select {
	case <-b.driver.Disconnected():
		return false
	default:
		return true
	}
}

// Changed returns a channel that is closed when a tab next opens, closes or navigates.
func (b *Browser) Changed() <-chan struct{} { return b.changed.Next() }

func (b *Browser) handle(event driver.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case driver.Disconnected:
		b.endAllTabs()
	case driver.TabOpened:
		b.addTab(e)
	case driver.Challenged:
		b.answerChallenge(e)
	case driver.RequestsHidden:
		b.trafficOf(b.playerOf(e.Context)).hidden = e.Reason
	}
	b.handleDownload(event)
	from := event.Source()
	if tab := b.tabByID(from.Tab); tab != nil {
		tab.handle(event)
	} else if from.Tab == "" {
		b.handleWorker(b.playerOf(from.Context), event)
	}
}

// handleWorker routes and logs a worker's requests, and copies its console to its player's tabs.
func (b *Browser) handleWorker(player string, event driver.Event) {
	if paused, ok := event.(driver.RequestPaused); ok {
		b.answerRequest(nil, paused)
	}
	b.logTraffic(player, event)
	for _, tab := range b.tabs {
		if tab.player == player && !tab.hasEnded {
			tab.handleConsole(event)
		}
	}
}

// endAllTabs ends every tab after the connection has closed. The caller holds the lock.
func (b *Browser) endAllTabs() {
	exit := ui.Exit{Crash: "the browser exited or was disconnected"}
	if b.closing {
		exit = ui.Exit{Normal: true}
	}
	for _, tab := range b.tabs {
		tab.end(exit)
	}
	b.changed.Fire()
}

// await waits until done returns true. It calls done under the lock, at once and each time that signal fires.
func (b *Browser) await(ctx context.Context, signal *ui.Signal, done func() bool) error {
	for {
		next := signal.Next()
		b.mu.Lock()
		ok := done()
		b.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		case <-b.driver.Disconnected():
			return errBrowserGone
		}
	}
}

var errBrowserGone = fault.Down(fault.Crashed, "the browser exited or was disconnected")

// cleanupTimeout limits work that outlasts its caller's context: closing our tabs in an attached browser, and reporting
// the last gestures of a recording.
const cleanupTimeout = 2 * time.Second

// Close kills a started browser, and gives a borrowed one back. In an attached browser it closes only the tabs that were
// opened through this connection.
func (b *Browser) Close() {
	b.mu.Lock()
	b.closing = true
	tabs := slices.Clone(b.tabs)
	b.mu.Unlock()
	if b.loan != nil && b.driver != nil {
		b.loan.isClean = b.removeTraces() == nil
		b.driver.Close() // the next borrower must be the only reader of the pipe
	}
	if b.process != nil {
		b.process.end()
	} else if b.driver != nil {
		ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
		defer cancel()
		for _, tab := range tabs {
			_ = tab.Release(ctx) // a tab that will not close is left open
		}
	}
	if b.driver != nil {
		b.driver.Close()
	}
	os.RemoveAll(b.folder)
}
