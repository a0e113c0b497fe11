package cdp

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// maxPushedResultAge is how long after its arrival a pushed result may be used.
const maxPushedResultAge = 2 * time.Millisecond

// pushedSearch is a tab's last search. The page repeats it once, at its next change, and pushes the result.
// A request sent after the change would have to wait until the page has drawn it.
type pushedSearch struct {
	request string
	// commandCount is how many commands the connection had sent, up to and including that search.
	commandCount int64
	result       string
	arrivedAt    time.Time
}

// handleMessage stores a result that the injected script pushed. Any other message discards the stored result.
func (p *pushedSearch) handleMessage(message string) {
	p.result, p.arrivedAt = "", time.Now()
	if finding, ok := strings.CutPrefix(message, "found "); ok {
		p.result = finding
	}
}

// search requests a locator's matches, unless the page has just pushed them.
func (d *document) search(ctx context.Context, locator inject.Locator, limit int) (findResult, error) {
	if d.parent != nil {
		return callScript[findResult](ctx, d, "find", locator, limit, false)
	}
	t := d.tab
	request, err := json.Marshal(struct {
		World   string
		Locator inject.Locator
		Limit   int
	}{d.world.id, locator, limit})
	if err != nil {
		return findResult{}, err
	}
	pushed := locked(t, func() pushedSearch {
		defer func() { t.pushed = pushedSearch{} }()
		return t.pushed
	})
	var found findResult
	if pushed.result != "" && pushed.request == string(request) && pushed.commandCount == t.session.CommandCount() &&
		time.Since(pushed.arrivedAt) < maxPushedResultAge && wire.Decode([]byte(pushed.result), &found) == nil {
		return found, nil
	}
	commands := t.session.CommandCount() + 1
	found, err = callScript[findResult](ctx, d, "find", locator, limit, true)
	locked(t, func() bool {
		t.pushed = pushedSearch{request: string(request), commandCount: commands}
		return true
	})
	return found, err
}
