package cdp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// PageOptions apply to every tab, frame and worker of one player. A zero field leaves the browser's own behaviour.
type PageOptions struct {
	Locale, Timezone, ColorScheme string
	Width, Height                 int
	PixelRatio                    float64
	// Permissions holds names of the Permissions API.
	Permissions []string
	// Credentials holds the answer to an HTTP challenge for each origin that may have one.
	Credentials             map[string]Credentials
	Headers                 map[string]string
	IgnoreCertificateErrors bool
}

// playerState is what a player has chosen for its browser context.
type playerState struct {
	options PageOptions
	clock   inject.Clock
	logins  logins
	// departures counts how often one of its sessions has left a process.
	departures int
}

// stateOf returns a player's state. The caller holds the lock.
func (b *Browser) stateOf(player string) *playerState {
	if b.players == nil {
		b.players = map[string]*playerState{}
	}
	if b.players[player] == nil {
		b.players[player] = &playerState{logins: logins{sent: map[string]bool{}, canceled: map[string]bool{}}}
	}
	return b.players[player]
}

// sessionsOf lists the sessions of a player's tabs and frames. The caller holds the lock.
func (b *Browser) sessionsOf(player string) (sessions []*tabSession) {
	for _, session := range b.sessions {
		if session.tab.player == player && !session.tab.hasEnded {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// SetOptions replaces a player's options, and returns once they are in force in the tabs that it already has.
func (b *Browser) SetOptions(ctx context.Context, player string, options PageOptions) error {
	browserContext, err := b.contextOf(ctx, player)
	if err != nil {
		return b.translateError(err)
	}
	b.mu.Lock()
	state := b.stateOf(player)
	before := state.options
	if err := state.logins.checkUnchanged(before.Credentials, options.Credentials); err != nil {
		b.mu.Unlock()
		return err
	}
	state.options = options
	var replies []*wire.Reply
	for _, session := range b.sessionsOf(player) {
		replies = append(replies, b.sendPageOptions(session, before)...)
	}
	for _, w := range b.workers {
		if w.player == player {
			sendSharedOptions(w.Session, before, options) // a stopped worker does not answer
		}
	}
	if len(before.Credentials) != len(options.Credentials) {
		replies = append(replies, b.interceptEverywhere()...)
	}
	permissions := b.sendPermissions(browserContext, before.Permissions, options.Permissions)
	b.mu.Unlock()
	if err := wire.WaitAll(ctx, permissions...); err != nil {
		return b.translateError(err)
	}
	return awaitEach(ctx, replies)
}

// sendPermissions grants the permissions that are new, and takes back those that are no longer wanted.
func (b *Browser) sendPermissions(browserContext cdp.BrowserContextID, before, after []string) (replies []*wire.Reply) {
	for _, name := range slices.Concat(before, after) {
		setting := browser.PermissionSettingPrompt
		if slices.Contains(after, name) {
			setting = browser.PermissionSettingGranted
		}
		descriptors := []*browser.PermissionDescriptor{{Name: name}}
		if name == "midi" {
			// Chromium asks for the wider permission whichever a page wants.
			descriptors = append(descriptors, &browser.PermissionDescriptor{Name: name, Sysex: true})
		}
		for _, descriptor := range descriptors {
			replies = append(replies, wire.Send(b.root, browser.SetPermission, browser.SetPermissionParams{
				Permission: descriptor, Setting: setting, BrowserContextID: browserContext,
			}))
		}
	}
	return replies
}

// preparePlayer gives a new tab or frame its player's options and clock. The caller holds the lock.
func (b *Browser) preparePlayer(session *tabSession) {
	if session == session.tab.session && b.process != nil && !b.options.Headed {
		b.sendMetrics(session)
	}
	b.sendPageOptions(session, PageOptions{})
	if clock := b.stateOf(session.tab.player).clock; clock.IsSet() {
		session.installClock(clock, true)
	}
}

// prepareWorkerOptions gives a new worker its player's options. The caller holds the lock.
func (b *Browser) prepareWorkerOptions(session *wire.Session) {
	sendSharedOptions(session, PageOptions{}, b.stateOf(b.workers[session.ID].player).options)
}

// sendPageOptions sends a tab or frame those of its player's options that have changed. The caller holds the lock.
func (b *Browser) sendPageOptions(session *tabSession, before PageOptions) []*wire.Reply {
	s, o := session.Session, b.stateOf(session.tab.player).options
	replies := sendSharedOptions(s, before, o)
	if o.ColorScheme != before.ColorScheme {
		replies = append(replies, wire.Send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: o.ColorScheme}},
		}))
	}
	if o.Locale != before.Locale || o.PixelRatio != before.PixelRatio {
		session.scripts.options = replaceScript(s, session.scripts.options, inject.OptionsScript(o.Locale, o.PixelRatio), true)
		replies = append(replies, session.scripts.options)
	}
	if session != session.tab.session {
		return replies
	}
	if o.IgnoreCertificateErrors != before.IgnoreCertificateErrors {
		replies = append(replies, wire.Send(s, security.SetIgnoreCertificateErrors,
			security.SetIgnoreCertificateErrorsParams{Ignore: o.IgnoreCertificateErrors}))
	}
	if o.Width != before.Width || o.Height != before.Height || o.PixelRatio != before.PixelRatio {
		replies = append(replies, b.sendMetrics(session))
	}
	return replies
}

// sendSharedOptions sends the changed options that workers take too.
func sendSharedOptions(s *wire.Session, before, o PageOptions) (replies []*wire.Reply) {
	if o.Locale != before.Locale {
		// The empty user agent leaves the browser's own. Workers know the command only by this older name.
		replies = append(replies, s.Send("Network.setUserAgentOverride", emulation.SetUserAgentOverrideParams{AcceptLanguage: o.Locale}))
	}
	if o.Locale != before.Locale || o.Timezone != before.Timezone {
		replies = append(replies, sendProcessOptions(s, o)...)
	}
	if !maps.Equal(o.Headers, before.Headers) {
		headers := network.Headers{}
		for name, value := range o.Headers {
			headers[name] = value
		}
		replies = append(replies, wire.Send(s, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: headers}))
	}
	return replies
}

// sendProcessOptions sends the options that hold for a whole renderer process. Players never share one. The first session
// to set such an option owns it, and the browser refuses the others.
func sendProcessOptions(s *wire.Session, o PageOptions) (replies []*wire.Reply) {
	if o.Locale != "" {
		replies = append(replies, wire.Send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: o.Locale}))
	}
	if o.Timezone != "" {
		replies = append(replies, wire.Send(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: o.Timezone}))
	}
	return replies
}

// keepProcessOptions sends a player's process options again when one of its sessions leaves its process, and may take them along.
// No event says when the old document has gone, so they are sent several times, at growing intervals.
func (b *Browser) keepProcessOptions(event wire.Event) {
	leave := func(id target.SessionID) {
		session, player := b.sessionByID(id)
		if state := b.stateOf(player); session != nil && (state.options.Locale != "" || state.options.Timezone != "") {
			state.departures++
			b.resendProcessOptions(player, state.departures, time.Millisecond)
		}
	}
	wire.On(event, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) { leave(e.SessionID) })
	wire.On(event, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) { leave(event.Session) })
}

// longestDeparture is far longer than a browser lets a document take to unload.
const longestDeparture = 10 * time.Second

// resendProcessOptions sends them now and after a pause, until a later departure takes over. The caller holds the lock.
func (b *Browser) resendProcessOptions(player string, departure int, pause time.Duration) {
	state := b.stateOf(player)
	if state.departures != departure || pause > longestDeparture || b.closing {
		return
	}
	for _, session := range b.sessionsOf(player) {
		sendProcessOptions(session.Session, state.options)
	}
	for _, w := range b.workers {
		if w.player == player && !w.dedicated {
			sendProcessOptions(w.Session, state.options)
		}
	}
	time.AfterFunc(pause, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.resendProcessOptions(player, departure, 3*pause)
	})
}

// sendMetrics sets a tab's size and pixel ratio. A zero leaves that of its window. The caller holds the lock.
func (b *Browser) sendMetrics(session *tabSession) *wire.Reply {
	o := b.stateOf(session.tab.player).options
	if b.process != nil && !b.options.Headed {
		o.Width, o.Height, o.PixelRatio = cmp.Or(o.Width, b.options.Width), cmp.Or(o.Height, b.options.Height), cmp.Or(o.PixelRatio, 1)
	}
	w, h := int64(o.Width), int64(o.Height)
	return wire.Send(session.Session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: w, Height: h, ScreenWidth: w, ScreenHeight: h, DeviceScaleFactor: o.PixelRatio,
	})
}

// CheckTimezone fails if the browser does not know the player's time zone, as it may be newer than the browser.
func (t *Tab) CheckTimezone(ctx context.Context) error {
	zone := locked(t, func() string { return t.browser.stateOf(t.player).options.Timezone })
	if zone == "" {
		return nil
	}
	_, err := wire.Call(ctx, t.session.Session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok && refusal.BadRequest {
		return fault.New(fault.Scenario, "the browser does not know the time zone %q", zone)
	}
	return nil
}
