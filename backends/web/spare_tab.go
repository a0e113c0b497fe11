package web

import (
	"context"

	"kasmstar/backends/web/driver"
)

// spareTab is a blank tab in a new browser context, which one borrower opens for the next. Nobody drives it until then.
// Opening it takes the browser longer than loading most pages.
type spareTab struct {
	Context driver.ContextID
	Target  driver.FrameID
}

// openSpareTab begins to open the spare tab of a borrowed browser that has none.
func (b *Browser) openSpareTab() {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.loan
	if l == nil || b.closing || l.Spare.Context != "" || l.spareOpened != nil {
		return
	}
	opened := make(chan error, 1)
	l.spareOpened = opened
	go func() { opened <- b.createSpareTab() }()
}

// createSpareTab ends when the browser answers or the connection closes.
func (b *Browser) createSpareTab() (err error) {
	var spare spareTab
	if spare.Context, err = b.driver.NewContext(context.Background(), true); err != nil {
		return err
	}
	b.setSpareTab(spare)
	spare.Target, err = b.driver.NewTab(context.Background(), spare.Context)
	b.setSpareTab(spare)
	return err
}

func (b *Browser) setSpareTab(spare spareTab) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.loan.Spare = spare
}

// awaitSpareTab waits until a spare tab that is being opened is there.
func (l *loan) awaitSpareTab(ctx context.Context) error {
	if l.spareOpened == nil {
		return nil
	}
	select {
	case err := <-l.spareOpened:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// takeSpareContext returns the browser context that an earlier borrower made, or "".
func (b *Browser) takeSpareContext() driver.ContextID {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.loan
	if l == nil || l.spareOpened != nil || l.Spare.Target == "" {
		return ""
	}
	l.firstTab, l.Spare = l.Spare, spareTab{}
	return l.firstTab.Context
}

// driveSpareTab returns the tab that came with a browser context. It returns nil if there is none, or if it has died since.
func (b *Browser) driveSpareTab(ctx context.Context, browserContext driver.ContextID) *Tab {
	var spare spareTab
	b.mu.Lock()
	if l := b.loan; l != nil && l.firstTab.Context == browserContext {
		spare, l.firstTab = l.firstTab, spareTab{}
	}
	b.mu.Unlock()
	if spare.Target == "" {
		return nil
	}
	tab, err := b.drive(ctx, spare.Target, true)
	if err != nil {
		b.driver.CloseTab(spare.Target)
		return nil
	}
	return tab
}
