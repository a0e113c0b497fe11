package cdp

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// unaskedTime is how long after its arrival an unasked finding may be used.
const unaskedTime = 2 * time.Millisecond

// unasked is a tab's last search, which its page repeats once, at the next
// change. A request sent only then would wait behind the frame that draws it.
type unasked struct {
	request string
	// commands is how many the connection had sent, with that search as the last.
	commands int64
	finding  string
	arrived  time.Time
}

// hear takes in a message from the page's script. Any that is no finding outdates one.
func (u *unasked) hear(message string) {
	u.finding, u.arrived = "", time.Now()
	if finding, is := strings.CutPrefix(message, "found "); is {
		u.finding = finding
	}
}

// search asks for a locator's matches, unless the page has just sent them.
func (d *document) search(ctx context.Context, locator inject.Locator, limit int) (finding, error) {
	if d.parent != nil {
		return ask[finding](ctx, d, "find", locator, limit, false)
	}
	t := d.tab
	request, err := json.Marshal(struct {
		World   string
		Locator inject.Locator
		Limit   int
	}{d.world.id, locator, limit})
	if err != nil {
		return finding{}, err
	}
	sent := locked(t, func() unasked {
		defer func() { t.unasked = unasked{} }()
		return t.unasked
	})
	var found finding
	if sent.finding != "" && sent.request == string(request) && sent.commands == t.session.Commands() &&
		time.Since(sent.arrived) < unaskedTime && wire.Decode([]byte(sent.finding), &found) == nil {
		return found, nil
	}
	commands := t.session.Commands() + 1
	found, err = ask[finding](ctx, d, "find", locator, limit, true)
	locked(t, func() bool {
		t.unasked = unasked{request: string(request), commands: commands}
		return true
	})
	return found, err
}
