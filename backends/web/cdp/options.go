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

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

func (b *chromium) SetOptions(ctx context.Context, in driver.ContextID, options driver.PageOptions) error {
	b.mu.Lock()
	before := b.contexts[in].options
	b.contexts[in].options = options
	var replies []*wire.Reply
	for _, session := range b.sessionsOf(in) {
		replies = append(replies, b.sendPageOptions(session, before)...)
	}
	for _, w := range b.workers {
		if w.context == in {
			sendSharedOptions(w.Session, before, options) // a stopped worker does not answer
		}
	}
	if len(before.Credentials) != len(options.Credentials) {
		replies = append(replies, b.interceptEverywhere()...)
	}
	permissions := b.sendPermissions(in, before.Permissions, options.Permissions)
	b.mu.Unlock()
	if err := wire.WaitAll(ctx, permissions...); err != nil {
		return err
	}
	return driver.Each(replies...)(ctx)
}

// contextOfSession returns the context of a tab, frame or worker. The caller holds the lock.
func (b *chromium) contextOfSession(id string) (in driver.ContextID, known bool) {
	if own := b.sessions[id]; own != nil {
		return own.tab.context, true
	}
	w, known := b.workers[id]
	return w.context, known
}

// prepareOptions gives a new tab or frame its context's options and clock. The caller holds the lock.
func (b *chromium) prepareOptions(session *tabSession) {
	if session == session.tab.session && b.isHeadless() {
		b.sendMetrics(session)
	}
	b.sendPageOptions(session, driver.PageOptions{})
	if clock := b.contexts[session.tab.context].clock; clock != "" {
		session.scripts.clock = replaceScript(session.Session, nil, clock, true)
	}
}

// prepareWorkerOptions gives a new worker its context's options. The caller holds the lock.
func (b *chromium) prepareWorkerOptions(session *wire.Session) {
	sendSharedOptions(session, driver.PageOptions{}, b.contexts[b.workers[session.ID].context].options)
}

// sendPermissions grants the permissions that are new, and takes back those that are no longer wanted.
func (b *chromium) sendPermissions(in driver.ContextID, before, after []string) (replies []*wire.Reply) {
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
			replies = append(replies, send(b.root, browser.SetPermission, browser.SetPermissionParams{
				Permission: descriptor, Setting: setting, BrowserContextID: cdp.BrowserContextID(in),
			}))
		}
	}
	return replies
}

// sendPageOptions sends a tab or frame those of its context's options that have changed. The caller holds the lock.
func (b *chromium) sendPageOptions(session *tabSession, before driver.PageOptions) []*wire.Reply {
	s, o := session.Session, b.contexts[session.tab.context].options
	replies := sendSharedOptions(s, before, o)
	if o.ColorScheme != before.ColorScheme {
		replies = append(replies, send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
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
		replies = append(replies, send(s, security.SetIgnoreCertificateErrors,
			security.SetIgnoreCertificateErrorsParams{Ignore: o.IgnoreCertificateErrors}))
	}
	if o.Width != before.Width || o.Height != before.Height || o.PixelRatio != before.PixelRatio {
		replies = append(replies, b.sendMetrics(session))
	}
	return replies
}

// sendSharedOptions sends the changed options that workers take too.
func sendSharedOptions(s *wire.Session, before, o driver.PageOptions) (replies []*wire.Reply) {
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
		replies = append(replies, send(s, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: headers}))
	}
	return replies
}

// sendProcessOptions sends the options that hold for a whole renderer process. Contexts never share one. The first session
// to set such an option owns it, and the browser refuses the others.
func sendProcessOptions(s *wire.Session, o driver.PageOptions) (replies []*wire.Reply) {
	if o.Locale != "" {
		replies = append(replies, send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: o.Locale}))
	}
	if o.Timezone != "" {
		replies = append(replies, send(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: o.Timezone}))
	}
	return replies
}

// keepProcessOptions sends a context's process options again when one of its sessions leaves its process, and may take them along.
// No event says when the old document has gone, so they are sent several times, at growing intervals.
func (b *chromium) keepProcessOptions(event wire.Message) {
	leave := func(id string) {
		in, known := b.contextOfSession(id)
		if state := b.contexts[in]; known && (state.options.Locale != "" || state.options.Timezone != "") {
			state.departures++
			b.resendProcessOptions(in, state.departures, time.Millisecond)
		}
	}
	on(event, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) { leave(string(e.SessionID)) })
	on(event, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) { leave(event.Session) })
}

// longestDeparture is far longer than a browser lets a document take to unload.
const longestDeparture = 10 * time.Second

// resendProcessOptions sends them now and after a pause, until a later departure takes over. The caller holds the lock.
func (b *chromium) resendProcessOptions(in driver.ContextID, departure int, pause time.Duration) {
	state := b.contexts[in]
	if state.departures != departure || pause > longestDeparture || b.closing {
		return
	}
	for _, session := range b.sessionsOf(in) {
		sendProcessOptions(session.Session, state.options)
	}
	for _, w := range b.workers {
		if w.context == in && !w.dedicated {
			sendProcessOptions(w.Session, state.options)
		}
	}
	time.AfterFunc(pause, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.resendProcessOptions(in, departure, 3*pause)
	})
}

// sendMetrics sets a tab's size and pixel ratio. A zero leaves that of its window. The caller holds the lock.
func (b *chromium) sendMetrics(session *tabSession) *wire.Reply {
	o := b.contexts[session.tab.context].options
	if b.isHeadless() {
		size := b.link.Options
		o.Width, o.Height, o.PixelRatio = cmp.Or(o.Width, size.Width), cmp.Or(o.Height, size.Height), cmp.Or(o.PixelRatio, 1)
	}
	w, h := int64(o.Width), int64(o.Height)
	return send(session.Session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: w, Height: h, ScreenWidth: w, ScreenHeight: h, DeviceScaleFactor: o.PixelRatio,
	})
}

func (t *tab) CheckTimezone(ctx context.Context) error {
	t.browser.mu.Lock()
	zone := t.browser.contexts[t.context].options.Timezone
	t.browser.mu.Unlock()
	_, err := call(ctx, t.session.Session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok && refusal.BadRequest {
		return driver.ErrTimezone
	}
	return nil
}
