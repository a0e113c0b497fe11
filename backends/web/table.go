package web

import (
	"context"
	"math"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/inject"
)

// tableReply is what the injected script has read of a table so far.
type tableReply struct {
	Rows [][]string `json:"rows"`
	// Missing says which cells have not been read, or is "".
	Missing string `json:"missing"`
	// More is set while scrolling may reveal them.
	More bool `json:"more"`
}

// Table implements ui.Elements.
func (t *Tab) Table(ctx context.Context, table ui.Element, rows ui.Span) ([][]string, error) {
	d, ref, err := t.resolve(ctx, table)
	if err != nil {
		return nil, err
	}
	if rows == (ui.Span{}) {
		rows.End = math.MaxInt32
	}
	reply, err := callScript[tableReply](ctx, d, "rows", ref, rows.Start, rows.End)
	if err != nil {
		return nil, err
	}
	return tableScan{d, time.Now()}.result(reply)
}

// tableScan drives the injected script's scrolling through a table. Each request is short, so that a page that freezes is
// noticed as soon as ever.
type tableScan struct {
	document *document
	started  time.Time
}

func (s tableScan) result(reply tableReply) ([][]string, error) {
	if reply.Missing == "" {
		return reply.Rows, nil
	}
	partly := &ui.PartlyRead{Reason: reply.Missing}
	if reply.More {
		partly.Continue = func(ctx context.Context, patience time.Duration) ([][]string, error) {
			next, err := s.advance(ctx, patience)
			if err != nil {
				return nil, err
			}
			return s.result(next)
		}
	}
	return reply.Rows, partly
}

func (s tableScan) advance(ctx context.Context, patience time.Duration) (tableReply, error) {
	loading := slices.ContainsFunc(s.document.tab.Requests(s.started), func(r ui.Request) bool { return r.Answered.IsZero() })
	return callScript[tableReply](ctx, s.document, "scanTable", patience.Milliseconds(), loading)
}

// seekCell returns a *ui.PartlyRead if a locator's cell may be in the undrawn part of a table. That scan leaves the
// table scrolled only if it finds the cell.
func (d *document) seekCell(ctx context.Context, locator inject.Locator) error {
	reply, err := callScript[tableReply](ctx, d, "seekCell", locator)
	if err == nil && reply.More {
		_, err = tableScan{d, time.Now()}.result(reply)
	}
	return err
}
