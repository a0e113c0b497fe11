package cdp

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"kasmstar/backends/web/driver"
)

func (b *chromium) Cookies(ctx context.Context, in driver.ContextID) (cookies []driver.Cookie, err error) {
	stored, err := call(ctx, b.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: cdp.BrowserContextID(in)})
	for _, c := range stored.Cookies {
		cookies = append(cookies, driver.Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires,
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite), Partition: (*driver.Partition)(c.PartitionKey),
		})
	}
	return cookies, err
}

func (b *chromium) SetCookies(ctx context.Context, in driver.ContextID, cookies []driver.Cookie) error {
	params := storage.SetCookiesParams{BrowserContextID: cdp.BrowserContextID(in)}
	for _, c := range cookies {
		params.Cookies = append(params.Cookies, &network.CookieParam{
			Name: c.Name, Value: c.Value, URL: c.URL, Domain: c.Domain, Path: c.Path, Expires: cdp.TimeSinceEpoch(max(c.Expires, 0)),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: network.CookieSameSite(c.SameSite),
			PartitionKey: (*network.CookiePartitionKey)(c.Partition),
		})
	}
	return send(b.root, storage.SetCookies, params).Wait(ctx, nil)
}

func (b *chromium) ClearCookies(ctx context.Context, in driver.ContextID) error {
	return send(b.root, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: cdp.BrowserContextID(in)}).Wait(ctx, nil)
}
