package web

import (
	"context"
	"maps"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// maxHistoryBodies is how many of a player's latest bodies History asks the browser for.
const maxHistoryBodies = 100

// History is what one player's pages have requested and logged, oldest first.
type History struct {
	Player    string
	Exchanges []ui.Exchange
	// Dropped counts the earlier requests, past MaxExchanges.
	Dropped int
	Console []TimedLine
}

// TimedLine is a console's message and its time.
type TimedLine struct {
	ConsoleLine
	At time.Time
}

// hasTellingBody reports whether a response's body may explain a failure. That of a picture or of a whole page would not.
func (x *exchange) hasTellingBody() bool {
	return x.kind == driver.KindXHR || x.kind == driver.KindFetch || x.kind == driver.KindDocument && x.status >= 400
}

// History returns the history of each player, also after the browser has gone. It waits for bodies until the context ends.
func (b *Browser) History(ctx context.Context) []History {
	b.mu.Lock()
	logs := maps.Clone(b.traffic)
	asked := map[*traffic][]*exchange{}
	for _, log := range logs {
		for _, x := range slices.Backward(log.exchanges) {
			if x.hasTellingBody() && x.finished != 0 && len(asked[log]) < maxHistoryBodies {
				b.fetchResponseBody(log, x)
				asked[log] = append(asked[log], x)
			}
		}
	}
	b.mu.Unlock()
	for log, exchanges := range asked {
		_ = b.await(ctx, &log.fetched, func() bool { // the history does without the bodies that do not come
			return !slices.ContainsFunc(exchanges, func(x *exchange) bool { return x.responseBody.fetching > 0 })
		})
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, tab := range b.tabs {
		b.trafficOf(tab.player) // a page may have made no request
	}
	var all []History
	for _, player := range slices.Sorted(maps.Keys(b.traffic)) {
		all = append(all, b.historyOf(player))
	}
	return all
}

// historyOf needs the lock.
func (b *Browser) historyOf(player string) History {
	log := b.traffic[player]
	history := History{Player: player, Dropped: log.count - len(log.exchanges)}
	for _, x := range log.matching(ui.Plain("*")) {
		full := log.inFull(x)
		if !x.hasTellingBody() {
			full.ResponseBody = nil
		}
		history.Exchanges = append(history.Exchanges, full)
	}
	for _, tab := range b.tabs {
		for _, entry := range tab.console {
			if tab.player == player {
				history.Console = append(history.Console, TimedLine{entry.ConsoleLine, entry.at})
			}
		}
	}
	return history
}
