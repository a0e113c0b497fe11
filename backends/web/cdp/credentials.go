package cdp

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// Credentials answer a challenge for HTTP authentication.
type Credentials struct{ User, Password string }

// logins is what has become of a player's credentials.
type logins struct {
	// answered holds the latest requests whose challenge was answered. A second challenge is a refusal.
	answered []fetch.RequestID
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

// sessionByID returns the session of a tab, frame or worker, or nil, and its player. The caller holds the lock.
func (b *Browser) sessionByID(id target.SessionID) (session *wire.Session, player string) {
	if own := b.sessions[id]; own != nil {
		return own.Session, own.tab.player
	}
	return b.workers[id].Session, b.workers[id].player
}

// answersChallenges reports whether a session's player has credentials. The caller holds the lock.
func (b *Browser) answersChallenges(id target.SessionID) bool {
	_, player := b.sessionByID(id)
	return len(b.stateOf(player).options.Credentials) > 0
}

// handleChallenge gives credentials to their origin, once for each request. It cancels any other challenge of a server, so
// that the page gets the status 401 and no prompt opens.
func (b *Browser) handleChallenge(event wire.Event) {
	wire.On(event, fetch.AuthRequired, func(e fetch.EventAuthRequired) {
		session, player := b.sessionByID(event.Session)
		if session == nil {
			return
		}
		state, origin := b.stateOf(player), ui.Origin(e.Request.URL)
		credentials, known := state.options.Credentials[origin]
		answer := &fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth}
		switch l := &state.logins; {
		case e.AuthChallenge.Source == fetch.AuthChallengeSourceProxy:
			answer.Response = fetch.AuthChallengeResponseResponseDefault
		case known && !slices.Contains(l.answered, e.RequestID):
			l.answered = append(l.answered[max(0, len(l.answered)-maxAnswered):], e.RequestID)
			l.sent[origin] = true
			answer.Response = fetch.AuthChallengeResponseResponseProvideCredentials
			answer.Username, answer.Password = credentials.User, credentials.Password
		default:
			l.canceled[origin] = true
		}
		wire.Send(session, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.RequestID, AuthChallengeResponse: answer})
	})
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
