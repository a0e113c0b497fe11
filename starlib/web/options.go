package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/backends/web/inject"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var (
	localeType   = kit.WithStringCheck(decl.String, func(text string) error { _, err := config.ParseLocale(text); return err })
	timezoneType = kit.WithStringCheck(decl.String, func(text string) error { _, err := config.ParseTimezone(text); return err })
	viewportType = kit.WithStringCheck(decl.String, func(text string) error { _, _, err := config.ParseSize(text); return err })

	pixelRatioType = decl.Type{Name: "number", Accepts: decl.Number.Accepts, Validate: func(value starlark.Value) error {
		if ratio, _ := starlark.AsFloat(value); ratio >= 0.5 && ratio <= 4 {
			return nil
		}
		return fmt.Errorf("got %s, want a number from 0.5 to 4", value)
	}}
	credentialsType = decl.Type{
		Name: "string or pair", Accepts: []string{"string", "secret", "list", "tuple"}, Item: &decl.Text,
		Validate: func(value starlark.Value) error {
			if pair, ok := value.(starlark.Sequence); ok && (pair.Len() != 2 || strings.Contains(decl.TextOf(decl.Items(value)[0]), ":")) {
				return errors.New("want a user and a password, with no colon in the user")
			}
			_, _, err := config.ParseCredentials(joinCredentials(value))
			return err
		},
	}
)

func headersType() decl.Type {
	headers := decl.DictOf(decl.Text)
	headers.Validate = func(value starlark.Value) error { _, err := config.ParseHeaders(textsOf(value)); return err }
	return headers
}

func joinCredentials(value starlark.Value) string {
	var parts []string
	for _, item := range decl.Items(value) {
		parts = append(parts, decl.TextOf(item))
	}
	return strings.Join(parts, ":")
}

func textsOf(value starlark.Value) map[string]string {
	texts := map[string]string{}
	if dict, ok := value.(*starlark.Dict); ok {
		for name, text := range dict.Entries() {
			texts[decl.TextOf(name)] = decl.TextOf(text)
		}
	}
	return texts
}

// optionParams declares the keywords of browse that are also settings.
func optionParams() []decl.Param {
	credentials := kit.OptionalKeyword("credentials", credentialsType,
		`(user, password) or "user:password" for HTTP authentication. `+
			"They are used for this URL's origin and for the origin of web.base_url.")
	credentials.AddSecrets = func(value starlark.Value, r *redact.Redactor) { r.AddCredentials(joinCredentials(value)) }
	headers := kit.OptionalKeyword("headers", headersType(), "Extra HTTP headers for every request.")
	headers.AddSecrets = func(value starlark.Value, r *redact.Redactor) {
		for name, text := range textsOf(value) {
			r.AddHeader(name, text)
		}
	}
	return []decl.Param{
		kit.OptionalKeyword("locale", localeType, `The language and formats, such as "de-DE". This option and the following ones `+
			"override the web settings for all of the player's pages from now on."),
		kit.OptionalKeyword("timezone", timezoneType, `The time zone, such as "Asia/Tokyo".`),
		kit.OptionalKeyword("color_scheme", decl.OneOf("color scheme", "light", "dark"), "The value of prefers-color-scheme in pages."),
		kit.OptionalKeyword("viewport", viewportType, `The viewport size in CSS pixels, such as "390x844".`),
		kit.OptionalKeyword("pixel_ratio", pixelRatioType, "The device pixel ratio: the number of device pixels for each CSS pixel."),
		kit.OptionalKeyword("permissions", decl.ListOf(decl.OneOf("permission", config.Permissions...)),
			"The permissions that pages get without a prompt."),
		credentials,
		headers,
		kit.OptionalKeyword("ignore_certificate_errors", decl.Bool, "Whether to accept any TLS certificate."),
	}
}

// playerChoices is what a scenario has chosen for one player's pages.
type playerChoices struct {
	options config.Web
	// credentials holds them for each origin that has been browsed.
	credentials map[string]web.Credentials
	clock       inject.Clock
}

// choices holds those of every player.
type choices struct {
	players map[string]*playerChoices
	// firstClock is the clock that was set before any page opened, or nil. Each player starts with a copy.
	firstClock *clockSetting
}

func (*choices) Close() error { return nil }

var choicesState = engine.State[*choices]{Label: "the options of pages"}

func choicesOf(c *engine.Call) *choices {
	return choicesState.Ensure(c, func() *choices { return &choices{players: map[string]*playerChoices{}} })
}

func choicesOfPlayer(c *engine.Call, player string) *playerChoices {
	all := choicesOf(c)
	if all.players[player] == nil {
		all.players[player] = &playerChoices{options: c.Env().Config().Web, credentials: map[string]web.Credentials{}}
	}
	return all.players[player]
}

// withKeywords returns options with those that the call gives in their place. Their types have checked them.
func withKeywords(c *engine.Call, o config.Web) config.Web {
	for name, field := range map[string]*string{"timezone": &o.Timezone, "color_scheme": &o.ColorScheme, "viewport": &o.Viewport} {
		if c.Has(name) {
			*field = c.Text(name)
		}
	}
	if c.Has("locale") {
		o.Locale, _ = config.ParseLocale(c.Text("locale"))
	}
	if c.Has("pixel_ratio") {
		o.PixelRatio = new(c.Float("pixel_ratio"))
	}
	if c.Has("permissions") {
		o.Permissions = c.Texts("permissions")
	}
	if c.Has("credentials") {
		o.Credentials = joinCredentials(c.Value("credentials"))
	}
	if c.Has("headers") {
		o.Headers, _ = config.ParseHeaders(c.TextMap("headers"))
	}
	if c.Has("ignore_certificate_errors") {
		o.IgnoreCertificateErrors = c.Bool("ignore_certificate_errors")
	}
	return o
}

// applyChoices puts a player's options and clock in force, before a tab is opened at an address.
func applyChoices(ctx context.Context, c *engine.Call, b *resources.Browser, player, address string) error {
	chosen := choicesOfPlayer(c, player)
	o, credentials := withKeywords(c, chosen.options), maps.Clone(chosen.credentials)
	if user, password, err := config.ParseCredentials(o.Credentials); err == nil {
		browsed := ui.Origin(address)
		for _, origin := range []string{browsed, ui.Origin(o.BaseURL)} {
			if _, has := credentials[origin]; origin != "" && (!has || origin == browsed && c.Has("credentials")) {
				credentials[origin] = web.Credentials{User: user, Password: password}
			}
		}
	}
	options := web.PageOptions{
		Locale: o.Locale, Timezone: o.Timezone, ColorScheme: o.ColorScheme, Permissions: o.Permissions,
		Credentials: credentials, Headers: o.Headers, IgnoreCertificateErrors: o.IgnoreCertificateErrors,
	}
	options.Width, options.Height, _ = config.ParseSize(o.Viewport) // unset gives zeros
	if o.PixelRatio != nil {
		options.PixelRatio = *o.PixelRatio
	}
	if err := b.SetOptions(ctx, player, options); err != nil {
		return err
	}
	chosen.options, chosen.credentials = o, credentials
	if first := choicesOf(c).firstClock; first != nil && !chosen.clock.IsSet() {
		chosen.clock = first.apply(chosen)
	}
	if !chosen.clock.IsSet() {
		return nil
	}
	return b.SetClock(ctx, player, chosen.clock)
}
