package web

import (
	"context"
	"errors"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// TabInfo describes a tab, whether or not it is being driven.
type TabInfo = driver.TabInfo

// Open opens a blank tab. Each player has its own cookies and storage.
// The player "" uses the browser's default ones.
func (b *Browser) Open(ctx context.Context, player string) (*Tab, error) {
	browserContext, err := b.contextOf(ctx, player)
	if err != nil {
		return nil, b.translateError(err)
	}
	if tab := b.driveSpareTab(ctx, browserContext); tab != nil {
		return tab, tab.emptyOldClipboard(ctx)
	}
	created, err := b.driver.NewTab(ctx, browserContext)
	if err != nil {
		return nil, b.translateError(err)
	}
	tab, err := b.drive(ctx, created, true)
	if err != nil {
		return tab, err
	}
	return tab, tab.emptyOldClipboard(ctx)
}

func (b *Browser) contextOf(ctx context.Context, player string) (driver.ContextID, error) {
	b.mu.Lock()
	id, known := b.contexts[player]
	b.mu.Unlock()
	if known {
		return id, nil
	}
	var err error
	if id = b.takeSpareContext(); id == "" {
		id, err = b.driver.NewContext(ctx, false)
	}
	if err == nil {
		err = b.driver.UseContext(ctx, id, player == "")
	}
	if err != nil {
		return "", err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contexts[player] = id
	return id, nil
}

// playerOf returns the player that uses a browser context. The caller holds the lock.
func (b *Browser) playerOf(browserContext driver.ContextID) string {
	for player, id := range b.contexts {
		if id == browserContext {
			return player
		}
	}
	return ""
}

// Tabs lists a player's tabs. Those being driven come last, oldest first.
func (b *Browser) Tabs(ctx context.Context, player string) ([]TabInfo, error) {
	tabs, err := b.driver.Tabs(ctx)
	if err != nil {
		return nil, b.translateError(err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	tabs = slices.DeleteFunc(tabs, func(info TabInfo) bool {
		id := driver.FrameID(info.ID)
		tab := b.tabByID(id)
		return b.playerOf(info.Context) != player || tab != nil && tab.hasEnded || b.loan != nil && id == b.loan.firstTab.Target
	})
	age := func(info TabInfo) int { return slices.Index(b.tabs, b.tabByID(driver.FrameID(info.ID))) }
	slices.SortStableFunc(tabs, func(x, y TabInfo) int { return age(x) - age(y) })
	return tabs, nil
}

// tabByID returns a tab that is being driven, or nil. The caller holds the lock.
func (b *Browser) tabByID(id driver.FrameID) *Tab {
	if at := slices.IndexFunc(b.tabs, func(tab *Tab) bool { return tab.id == id }); at >= 0 {
		return b.tabs[at]
	}
	return nil
}

// Drive attaches to a tab that Tabs listed. A tab that was not opened through this connection is left open at the end.
func (b *Browser) Drive(ctx context.Context, info TabInfo) (*Tab, error) {
	return b.drive(ctx, driver.FrameID(info.ID), false)
}

func (b *Browser) drive(ctx context.Context, id driver.FrameID, opened bool) (*Tab, error) {
	if err := b.driver.Drive(ctx, id); err != nil {
		return nil, b.translateError(err)
	}
	var tab *Tab
	err := b.await(ctx, &b.changed, func() bool {
		if tab = b.tabByID(id); tab != nil {
			tab.owned = tab.owned || opened
		}
		return tab != nil
	})
	if err != nil {
		return nil, err
	}
	return tab, tab.translateError(ctx, tab.driver.Ready(ctx))
}

// addTab needs the lock.
func (b *Browser) addTab(opened driver.TabOpened) {
	opener := b.tabByID(opened.Opener)
	b.tabs = append(b.tabs, &Tab{
		browser: b, driver: opened.Driver, id: opened.Tab, player: b.playerOf(opened.Context), opener: opener,
		owned: b.process != nil || opener != nil && opened.IsNew,
		ended: make(chan struct{}), pendingFrames: map[driver.FrameID]bool{}, loading: loadState{url: opened.URL},
	})
	b.changed.Fire()
}

// translateError gives a fault kind to the error of a command that was sent to the browser itself.
func (b *Browser) translateError(err error) error {
	if errors.Is(err, wire.ErrGone) {
		return errBrowserGone
	}
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return fault.New(fault.Environment, "the browser refused %w", refusal)
	}
	return err
}
