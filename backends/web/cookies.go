package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// Cookie is a cookie as a scenario reads and sets it.
type Cookie = driver.Cookie

// sameSiteOf parses c.SameSite. It returns an error for a value that would make the browser drop the cookie silently.
func sameSiteOf(c Cookie) (string, error) {
	for _, known := range []string{"", "Strict", "Lax", "None"} {
		switch {
		case !strings.EqualFold(c.SameSite, known):
		case known == "None" && !c.Secure && !strings.HasPrefix(c.URL, "https:"):
			return "", fault.New(fault.Scenario, `the cookie %q has same_site "None", which needs secure = True`, c.Name)
		default:
			return known, nil
		}
	}
	return "", fault.New(fault.Scenario, `the cookie %q has same_site %q, which is not "Strict", "Lax" or "None"`, c.Name, c.SameSite)
}

func (b *Browser) storedCookies(ctx context.Context, player string) ([]Cookie, error) {
	id, err := b.contextOf(ctx, player)
	if err != nil {
		return nil, b.translateError(err)
	}
	stored, err := b.driver.Cookies(ctx, id)
	return stored, b.translateError(err)
}

// Cookies lists a player's cookies for every site.
func (b *Browser) Cookies(ctx context.Context, player string) ([]Cookie, error) {
	stored, err := b.storedCookies(ctx, player)
	cookies := append([]Cookie{}, stored...)
	slices.SortFunc(cookies, func(x, y Cookie) int {
		return cmp.Or(strings.Compare(x.Domain, y.Domain), strings.Compare(x.Name, y.Name), strings.Compare(x.Path, y.Path))
	})
	return cookies, err
}

// SetCookies adds cookies to those that a player has.
func (b *Browser) SetCookies(ctx context.Context, player string, cookies []Cookie) error {
	var checked []Cookie
	for _, c := range cookies {
		var err error
		if c.SameSite, err = sameSiteOf(c); err != nil {
			return err
		}
		c.Path = cmp.Or(c.Path, "/")
		checked = append(checked, c)
	}
	return b.storeCookies(ctx, player, checked)
}

func (b *Browser) storeCookies(ctx context.Context, player string, cookies []Cookie) error {
	id, err := b.contextOf(ctx, player)
	if err == nil && len(cookies) > 0 {
		err = b.driver.SetCookies(ctx, id, cookies)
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
		err = b.driver.ClearCookies(ctx, id)
	}
	return b.translateError(err)
}
