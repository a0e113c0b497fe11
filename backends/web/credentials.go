package web

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// Credentials answer a challenge for HTTP authentication.
type Credentials = driver.Credentials

// logins is what has become of a player's credentials.
type logins struct {
	// answered holds the latest requests whose challenge was answered. A second challenge is a refusal.
	answered []string
	// sent holds the origins that were given credentials, and canceled those that had a challenge canceled.
	sent, canceled map[string]bool
}

// maxAnswered is far more challenges than can be waiting for their outcome.
const maxAnswered = 1000

// checkUnchanged refuses new credentials for an origin that has had others, since the browser would go on sending those.
func (l *logins) checkUnchanged(before, after map[string]Credentials) error {
	for origin := range l.sent {
		if before[origin] != after[origin] {
			return fault.New(fault.Scenario,
				"this player has signed in to %s with other credentials, which a browser never forgets; use another player =", origin)
		}
	}
	return nil
}

// answerChallenge gives credentials to their origin, once for each request. It cancels any other challenge of a server, so
// that the page gets the status 401 and no prompt opens.
func (b *Browser) answerChallenge(challenge driver.Challenged) {
	state, origin := b.stateOf(b.playerOf(challenge.Context)), ui.Origin(challenge.URL)
	credentials, known := state.options.Credentials[origin]
	l := &state.logins
	if !known || slices.Contains(l.answered, challenge.ID) {
		l.canceled[origin] = true
		challenge.Answer(nil)
		return
	}
	l.answered = append(l.answered[max(0, len(l.answered)-maxAnswered):], challenge.ID)
	l.sent[origin] = true
	challenge.Answer(&credentials)
}

// CheckSignedIn fails if the page that has loaded with a status is a challenge that the player's credentials did not meet.
func (t *Tab) CheckSignedIn(status int) error {
	return locked(t, func() error {
		state, origin := t.browser.stateOf(t.player), ui.Origin(t.loading.url)
		if status != http.StatusUnauthorized || !state.logins.canceled[origin] {
			return nil
		}
		if _, known := state.options.Credentials[origin]; known {
			return fault.New(fault.Failed, "%s refused the credentials, with status 401: check the user and the password", origin)
		}
		return fault.New(fault.Failed, "%s asks for authentication, and the credentials are only for %s",
			origin, strings.Join(slices.Sorted(maps.Keys(state.options.Credentials)), " and "))
	})
}
