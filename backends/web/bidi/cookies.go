package bidi

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

type cookie struct {
	Name     string     `json:"name"`
	Value    bytesValue `json:"value"`
	Domain   string     `json:"domain"`
	Path     string     `json:"path"`
	Expiry   int64      `json:"expiry,omitzero"`
	HTTPOnly bool       `json:"httpOnly"`
	Secure   bool       `json:"secure"`
	SameSite string     `json:"sameSite,omitzero"`
}

type partition struct {
	Type        string `json:"type"`
	UserContext string `json:"userContext"`
	Site        string `json:"sourceOrigin,omitzero"`
}

// cookieCommand always has a partition. Without one, a command reads or deletes the cookies of every context.
type cookieCommand struct {
	Partition partition `json:"partition"`
	Cookie    *cookie   `json:"cookie,omitzero"`
}

func (b *firefox) cookiesOf(in driver.ContextID) cookieCommand {
	return cookieCommand{Partition: partition{Type: "storageKey", UserContext: b.context(in).name}}
}

var sameSiteNames = map[string]string{"strict": "Strict", "lax": "Lax", "none": "None"}

func (b *firefox) Cookies(ctx context.Context, in driver.ContextID) (cookies []driver.Cookie, err error) {
	stored, err := call[struct {
		Cookies []cookie `json:"cookies"`
	}](ctx, b.root, "storage.getCookies", b.cookiesOf(in))
	for _, c := range stored.Cookies {
		cookies = append(cookies, driver.Cookie{
			Name: c.Name, Value: string(c.Value.bytes()), Domain: c.Domain, Path: c.Path, Expires: float64(cmp.Or(c.Expiry, -1)),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: sameSiteNames[c.SameSite],
		})
	}
	return cookies, err
}

func (b *firefox) SetCookies(ctx context.Context, in driver.ContextID, cookies []driver.Cookie) error {
	const method = "storage.setCookie"
	var replies []*wire.Reply
	for _, c := range cookies {
		if address, err := url.Parse(c.URL); err == nil {
			c.Domain, c.Secure = cmp.Or(c.Domain, address.Hostname()), c.Secure || address.Scheme == "https"
		}
		if c.Domain == "" {
			return &wire.Refusal{Method: method, Message: fmt.Sprintf("%q has neither a domain nor the url of a site", c.Name)}
		}
		command := b.cookiesOf(in)
		command.Cookie = &cookie{
			Name: c.Name, Value: bytesOf([]byte(c.Value)), Domain: c.Domain, Path: c.Path, Expiry: int64(max(c.Expires, 0)),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: strings.ToLower(c.SameSite),
		}
		if c.Partition != nil {
			command.Partition.Site = c.Partition.TopLevelSite
		}
		replies = append(replies, b.root.Send(method, command))
	}
	return wire.WaitAll(ctx, replies...)
}

func (b *firefox) ClearCookies(ctx context.Context, in driver.ContextID) error {
	return b.root.Send("storage.deleteCookies", b.cookiesOf(in)).Wait(ctx, nil)
}
