package ui

import (
	"context"
	"time"
)

// PartlyRead is the error of Elements.Table for a table that does not draw all the cells that were asked for.
// It comes with the rows that could be read. An exhaustive Elements.Find returns it for a cell that scrolling may reveal.
type PartlyRead struct {
	// Reason says what is missing, such as "it draws 20 of its 600 rows".
	Reason string
	// Continue scrolls through some more of the table, and returns as Table does. It gives up on rows that have not loaded
	// within patience. The last call scrolls back. Continue is nil when nothing more can be read.
	Continue func(ctx context.Context, patience time.Duration) ([][]string, error)
}

func (p *PartlyRead) Error() string { return p.Reason }
