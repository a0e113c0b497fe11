package cdp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp/wire"
)

// Cookie is a cookie as a scenario reads and sets it.
type Cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// URL can be given in place of Domain when a cookie is set.
	URL    string `json:"url,omitempty"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in seconds since 1970. It is -1 or 0 for a session cookie.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"http_only"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"same_site"`
}

// sameSite parses c.SameSite. It returns an error for a value that would make the browser drop the cookie silently.
func (c Cookie) sameSite() (network.CookieSameSite, error) {
	for _, known := range []network.CookieSameSite{
		"", network.CookieSameSiteStrict, network.CookieSameSiteLax, network.CookieSameSiteNone,
	} {
		switch {
		case !strings.EqualFold(c.SameSite, string(known)):
		case known == network.CookieSameSiteNone && !c.Secure && !strings.HasPrefix(c.URL, "https:"):
			return "", fault.New(fault.Scenario, `the cookie %q has same_site "None", which needs secure = True`, c.Name)
		default:
			return known, nil
		}
	}
	return "", fault.New(fault.Scenario, `the cookie %q has same_site %q, which is not "Strict", "Lax" or "None"`, c.Name, c.SameSite)
}

func (b *Browser) storedCookies(ctx context.Context, player string) ([]*network.Cookie, error) {
	id, err := b.contextOf(ctx, player)
	if err != nil {
		return nil, b.translateError(err)
	}
	stored, err := wire.Call(ctx, b.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: id})
	return stored.Cookies, b.translateError(err)
}

// Cookies lists a player's cookies for every site.
func (b *Browser) Cookies(ctx context.Context, player string) ([]Cookie, error) {
	stored, err := b.storedCookies(ctx, player)
	cookies := []Cookie{}
	for _, c := range stored {
		cookies = append(cookies, Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite),
		})
	}
	slices.SortFunc(cookies, func(x, y Cookie) int {
		return cmp.Or(strings.Compare(x.Domain, y.Domain), strings.Compare(x.Name, y.Name), strings.Compare(x.Path, y.Path))
	})
	return cookies, err
}

// SetCookies adds cookies to those that a player has.
func (b *Browser) SetCookies(ctx context.Context, player string, cookies []Cookie) error {
	var params []*network.CookieParam
	for _, c := range cookies {
		c.Path = cmp.Or(c.Path, "/")
		sameSite, err := c.sameSite()
		if err != nil {
			return err
		}
		params = append(params, &network.CookieParam{
			Name: c.Name, Value: c.Value, URL: c.URL, Domain: c.Domain, Path: c.Path, Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: sameSite,
		})
	}
	return b.storeCookies(ctx, player, params)
}

func (b *Browser) storeCookies(ctx context.Context, player string, cookies []*network.CookieParam) error {
	id, err := b.contextOf(ctx, player)
	if err == nil && len(cookies) > 0 {
		_, err = wire.Call(ctx, b.root, storage.SetCookies, storage.SetCookiesParams{BrowserContextID: id, Cookies: cookies})
	}
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return fault.New(fault.Scenario, "the browser refused the cookies: %s", refusal.Message)
	}
	return b.translateError(err)
}

// ClearCookies removes all of a player's cookies.
func (b *Browser) ClearCookies(ctx context.Context, player string) error {
	id, err := b.contextOf(ctx, player)
	if err == nil {
		_, err = wire.Call(ctx, b.root, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: id})
	}
	return b.translateError(err)
}
