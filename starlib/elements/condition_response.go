package elements

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/starlib/resources"
)

// wantedResponse is what response= and status= ask for.
type wantedResponse struct {
	glob ui.Pattern
	// status is 0 for any success.
	status int
	absent bool
}

func responseCondition(c *engine.Call) engine.Condition {
	w := wantedResponse{glob: c.Pattern("response"), status: c.Int("status"), absent: c.Bool("absent")}
	return engine.Condition{Kind: "response", Arg: w.glob.String(), Wanted: w.String(), Absent: w.absent, Look: w.look}
}

func (w wantedResponse) String() string {
	switch {
	case w.absent && w.status == 0:
		return fmt.Sprintf("no request to %s", w.glob)
	case w.absent:
		return fmt.Sprintf("no response with status %d from %s", w.status, w.glob)
	case w.status == 0:
		return fmt.Sprintf("a successful response from %s", w.glob)
	}
	return fmt.Sprintf("a response with status %d from %s", w.status, w.glob)
}

func (w wantedResponse) look(c *engine.Call) (string, error) {
	app := c.Apps().Current()
	// A pop-up may have closed itself on getting the response.
	if app == nil || app.Page == nil || app.Alive() && w.absent {
		if _, err := settledPage(c, "response"); err != nil {
			return "", err
		}
	}
	c.Row.Backend = resources.WebBackend(c)
	tab, start := resources.TabOf(c, app), c.ActionStart()
	if tab == nil {
		return "", fault.New(fault.Scenario, "response= works only in a web page, and %s has none", app.Name())
	}
	list := func(glob ui.Pattern) []ui.Exchange { return tab.Browser().Exchanges(tab.Player(), glob) }
	earlier, own := splitAt(list(w.glob), start)
	at := slices.IndexFunc(own, func(e ui.Exchange) bool { return w.isMetBy(e, own) })
	hidden := tab.Browser().HiddenRequests(tab.Player())
	switch {
	case at >= 0 && w.absent:
		return "", &engine.NotYet{Reason: "the request was made", Seen: describeExchange(own[at])}
	case at >= 0:
		tab.Browser().NoteExpected(tab.Player(), own[at])
		c.NoteEvidence(fmt.Sprint("request ", own[at].Number))
		return "saw " + describeExchange(own[at]), nil
	case w.absent && hidden != "":
		return "", fault.New(fault.Scenario, "kasmstar cannot prove that no such request was made: %s", hidden)
	case w.absent && w.status != 0 && slices.ContainsFunc(own, isWaiting):
		return "", &engine.NotYet{Reason: "no response yet", Seen: describeExchanges(own)}
	case w.absent:
		return "saw " + describeExchanges(own), nil
	case len(own) > 0 && isWaiting(own[len(own)-1]):
		return "", &engine.NotYet{Reason: "no response yet", Seen: describeExchanges(own)}
	case len(own) > 0:
		return "", &engine.NotYet{Reason: "another outcome", Seen: describeExchanges(own)}
	}
	return "", &engine.NotYet{Reason: "no such request", Explain: func(failure *fault.Error) {
		if hidden != "" {
			failure.Kind, failure.Seen = fault.Scenario, hidden
			return
		}
		_, others := splitAt(list(ui.Plain("*")), start)
		failure.Seen = describeOtherRequests(others, earlier)
	}}
}

// splitAt parts the requests that were made before a time from the others.
func splitAt(all []ui.Exchange, at time.Time) (before, after []ui.Exchange) {
	for _, e := range all {
		if e.Started.Before(at) {
			before = append(before, e)
		} else {
			after = append(after, e)
		}
	}
	return before, after
}

func (w wantedResponse) isMetBy(e ui.Exchange, all []ui.Exchange) bool {
	switch {
	case w.absent:
		return w.status == 0 || e.Status == w.status
	case w.status != 0 && (e.Status != w.status || e.Failure != ""), w.status == 0 && !e.Succeeded():
		return false
	}
	// A page often reads an address again after it has written to it. That must not stand in for a write that went wrong.
	return !isRead(e) || !e.Succeeded() || !slices.ContainsFunc(all, func(other ui.Exchange) bool {
		return !isRead(other) && withoutQuery(other.URL) == withoutQuery(e.URL) && !other.Succeeded() && !wasRepeated(other, all)
	})
}

// wasRepeated reports whether another try of a request has succeeded.
func wasRepeated(e ui.Exchange, all []ui.Exchange) bool {
	return slices.ContainsFunc(all, func(other ui.Exchange) bool {
		return other.Method == e.Method && other.URL == e.URL && other.Succeeded()
	})
}

func isRead(e ui.Exchange) bool { return e.Method == http.MethodGet || e.Method == http.MethodHead }

func isWaiting(e ui.Exchange) bool { return e.Status == 0 && e.Failure == "" }

func withoutQuery(address string) string {
	path, _, _ := strings.Cut(address, "?")
	return path
}

func describeExchange(e ui.Exchange) string {
	text := fmt.Sprintf("%s %s: ", e.Method, e.URL)
	switch {
	case isWaiting(e):
		return text + "no response yet"
	case e.Status == 0:
		return text + "failed with " + e.Failure
	case e.Failure != "":
		return fmt.Sprintf("%s%d, then failed with %s", text, e.Status, e.Failure)
	case e.Next != nil:
		return fmt.Sprintf("%s%d, then %s", text, e.Status, describeExchange(*e.Next))
	}
	return fmt.Sprint(text, e.Status)
}

// describeExchanges lists the latest few.
func describeExchanges(all []ui.Exchange) string {
	const maxListed = 10
	if len(all) == 0 {
		return "none"
	}
	var parts []string
	if len(all) > maxListed {
		parts, all = append(parts, fmt.Sprintf("%d more", len(all)-maxListed)), all[len(all)-maxListed:]
	}
	for _, e := range all {
		parts = append(parts, describeExchange(e))
	}
	return strings.Join(parts, "; ")
}

// describeOtherRequests explains a miss. others are the action's requests, and earlier are the matches that came before it.
func describeOtherRequests(others, earlier []ui.Exchange) string {
	isAsset := func(e ui.Exchange) bool {
		return slices.Contains([]string{"image", "font", "stylesheet", "script", "media"}, e.Kind) ||
			strings.HasSuffix(e.URL, "/favicon.ico")
	}
	if data := slices.DeleteFunc(slices.Clone(others), isAsset); len(data) > 0 {
		others = data
	}
	text := "no request since the last action began"
	if len(others) > 0 {
		text = "only other requests since the last action began: " + describeExchanges(others)
	}
	if len(earlier) > 0 {
		text += "; a match from before it does not count: " + describeExchange(earlier[len(earlier)-1])
	}
	return text
}
