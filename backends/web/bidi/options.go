package bidi

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

func (b *firefox) SetOptions(ctx context.Context, in driver.ContextID, o driver.PageOptions) error {
	if o.ColorScheme != "" && o.ColorScheme != colorSchemeOf(b.options) {
		return cannot("change its color scheme while it runs, or give each player its own; set web.color_scheme, " +
			"or pass color_scheme to a browse that comes before any other use of the browser")
	}
	for _, name := range []string{"camera", "microphone", "storage-access"} {
		if slices.Contains(o.Permissions, name) {
			return cannot("grant the permission %q", name)
		}
	}
	if o.IgnoreCertificateErrors != b.context(in).options.IgnoreCertificateErrors {
		if err := b.replaceContext(ctx, in, o.IgnoreCertificateErrors); err != nil {
			return err
		}
	}
	c := b.context(in)
	replies, timezone := b.sendOptions(c, o)
	if timezone != nil {
		err := timezone.Wait(ctx, nil)
		if locked(b, func() bool { c.badTimezone = isRefusal(err, invalidArgument); return !c.badTimezone && err != nil }) {
			return err
		}
	}
	return wire.WaitAll(ctx, replies...)
}

// sendOptions sends the options that have changed.
func (b *firefox) sendOptions(c *userContext, o driver.PageOptions) (replies []*wire.Reply, timezone *wire.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := c.options
	c.options = o
	if o.Locale != before.Locale {
		replies = append(replies, b.root.Send("emulation.setLocaleOverride", struct {
			inContext
			Locale *string `json:"locale"`
		}{c.scope(), unlessZero(o.Locale)}))
	}
	if o.Timezone != before.Timezone {
		timezone = b.root.Send("emulation.setTimezoneOverride", struct {
			inContext
			Timezone *string `json:"timezone"`
		}{c.scope(), unlessZero(o.Timezone)})
	}
	if o.Width != before.Width || o.Height != before.Height || o.PixelRatio != before.PixelRatio {
		replies = append(replies, b.sendSize(c, o)...)
	}
	if !maps.Equal(o.Headers, before.Headers) {
		headers := http.Header{}
		for name, value := range o.Headers {
			headers.Set(name, value)
		}
		replies = append(replies, b.root.Send("network.setExtraHeaders", struct {
			inContext
			Headers []header `json:"headers"`
		}{c.scope(), headerList(headers)}))
	}
	if !slices.Equal(o.Permissions, before.Permissions) {
		for origin := range c.origins {
			replies = append(replies, b.sendPermissions(c, origin, before.Permissions)...)
		}
	}
	return replies, timezone
}

// unlessZero gives the null with which the protocol takes an option back.
func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// sendSize sets the size and the pixel ratio of a context's pages. A zero leaves that of the window.
func (b *firefox) sendSize(c *userContext, o driver.PageOptions) []*wire.Reply {
	type size struct {
		Width  int `json:"width"`
		Height int `json:"height"`
	}
	page := size{o.Width, o.Height}
	if !b.options.Headed {
		page = cmp.Or(page, size{b.options.Width, b.options.Height})
	}
	return []*wire.Reply{
		b.root.Send("browsingContext.setViewport", struct {
			inContext
			Viewport *size    `json:"viewport"`
			Ratio    *float64 `json:"devicePixelRatio"`
		}{c.scope(), unlessZero(page), unlessZero(o.PixelRatio)}),
		b.root.Send("emulation.setScreenSettingsOverride", struct {
			inContext
			Screen *size `json:"screenArea"`
		}{c.scope(), unlessZero(page)}),
	}
}

// grantPermissions gives a context's permissions to the origin of an address, since the protocol has none for every origin.
// The caller holds the lock.
func (b *firefox) grantPermissions(c *userContext, address string) []*wire.Reply {
	origin := ui.Origin(address)
	if origin == "" || c.origins[origin] {
		return nil
	}
	c.origins[origin] = true
	return b.sendPermissions(c, origin, nil)
}

// knownPermissions are those that the browser can grant. For most others it has no API, or asks nobody.
var knownPermissions = []string{"geolocation", "midi", "notifications", "persistent-storage", "screen-wake-lock"}

// sendPermissions grants a context's permissions, and takes back those of before that are no longer wanted.
func (b *firefox) sendPermissions(c *userContext, origin string, before []string) (replies []*wire.Reply) {
	for _, name := range slices.Concat(before, c.options.Permissions) {
		if !slices.Contains(knownPermissions, name) {
			continue
		}
		state := "prompt"
		if slices.Contains(c.options.Permissions, name) {
			state = "granted"
		}
		replies = append(replies, b.root.Send("permissions.setPermission", struct {
			oneContext
			Descriptor map[string]string `json:"descriptor"`
			State      string            `json:"state"`
			Origin     string            `json:"origin"`
		}{oneContext{c.name}, map[string]string{"name": name}, state, origin}))
	}
	return replies
}

func (t *tab) CheckTimezone(context.Context) error {
	if locked(t.browser, func() bool { return t.context.badTimezone }) {
		return driver.ErrTimezone
	}
	return nil
}
