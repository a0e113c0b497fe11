package bidi

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// userContext is a browser context that is in use.
type userContext struct {
	id driver.ContextID
	// name is the browser's ID for it, which changes if it has to be made again.
	name    string
	options driver.PageOptions
	// isMain is set for the context that uses the first window. Each other gets a window of its own, so that its page is visible too.
	isMain bool
	// hasLoaded is set once it has navigated, and so may hold more than cookies.
	hasLoaded      bool
	awaitsDownload bool
	badTimezone    bool
	// origins holds those that it has visited, and so has given the permissions.
	origins map[string]bool
	// clock is the reply that names its clock's script.
	clock *wire.Reply
}

// inContext is the part of a command that limits it to a context.
type inContext struct {
	UserContexts []string `json:"userContexts,omitzero"`
}

func (c *userContext) scope() inContext { return inContext{[]string{c.name}} }

// oneContext is a command or a result that names a context.
type oneContext struct {
	Name string `json:"userContext"`
}

func (b *firefox) context(id driver.ContextID) *userContext {
	return locked(b, func() *userContext { return b.contexts[id] })
}

// contextNamed returns the context that has an ID of the browser's, or nil if it is not in use. The caller holds the lock.
func (b *firefox) contextNamed(name string) *userContext {
	for _, c := range b.contexts {
		if c.name == name {
			return c
		}
	}
	return nil
}

func (b *firefox) NewContext(ctx context.Context, _ bool) (driver.ContextID, error) {
	name, err := b.createContext(ctx, false)
	return driver.ContextID(name), err
}

func (b *firefox) createContext(ctx context.Context, acceptsAnyCertificate bool) (string, error) {
	created, err := call[oneContext](ctx, b.root, "browser.createUserContext", struct {
		Accepts bool `json:"acceptInsecureCerts,omitzero"`
	}{acceptsAnyCertificate})
	return created.Name, err
}

func (b *firefox) UseContext(ctx context.Context, id driver.ContextID, _ bool) error {
	return b.useContext(ctx, id, string(id))
}

func (b *firefox) useContext(ctx context.Context, id driver.ContextID, name string) error {
	c := &userContext{id: id, name: name, origins: map[string]bool{}}
	b.mu.Lock()
	b.contexts[id] = c
	b.mu.Unlock()
	type behavior struct {
		Type   string `json:"type"`
		Folder string `json:"destinationFolder"`
	}
	replies := []*wire.Reply{b.root.Send("browser.setDownloadBehavior", struct {
		inContext
		Behavior behavior `json:"downloadBehavior"`
	}{c.scope(), behavior{"allowed", b.client.Downloads}})}
	if !b.options.Headed {
		replies = append(replies, b.sendSize(c, driver.PageOptions{})...)
	}
	return wire.WaitAll(ctx, replies...)
}

// replaceContext makes a context again, with its cookies, because only a new one can be told about certificates.
func (b *firefox) replaceContext(ctx context.Context, id driver.ContextID, acceptsAnyCertificate bool) error {
	old := b.context(id)
	if locked(b, func() bool { return old.hasLoaded }) {
		return cannot("change ignore_certificate_errors once a player has loaded a page; pass it to the player's first browse")
	}
	cookies, err := b.Cookies(ctx, id)
	if err != nil {
		return err
	}
	name, err := b.createContext(ctx, acceptsAnyCertificate)
	if err != nil {
		return err
	}
	return cmp.Or(b.useContext(ctx, id, name), b.SetCookies(ctx, id, cookies),
		b.root.Send("browser.removeUserContext", oneContext{old.name}).Wait(ctx, nil))
}

func (b *firefox) RemoveContexts(ctx context.Context, ids []driver.ContextID) error {
	silenced := locked(b, func() driver.Pending {
		return b.inEachFrame(func(*frame) bool { return true }, inject.World, "globalThis.kasmstarLeave?.()")
	})
	if err := silenced(ctx); err != nil {
		return err
	}
	var replies []*wire.Reply
	for _, id := range ids {
		replies = append(replies, b.root.Send("browser.removeUserContext", oneContext{b.context(id).name}))
	}
	return wire.WaitAll(ctx, replies...)
}

func (b *firefox) Leave(ctx context.Context, spare driver.FrameID) error {
	isLeft := func(info contextInfo) bool { return info.Context != b.home && info.Context != spare }
	// A window closes a moment after its last tab.
	for {
		left, err := b.topContexts(ctx)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(left, isLeft) {
			break
		}
		if ui.Sleep(ctx, 10*time.Millisecond) != nil {
			return driver.ErrTabsLeft
		}
	}
	// The browser has one session at a time, and closing the socket does not end it.
	return b.root.Send("session.end", struct{}{}).Wait(ctx, nil)
}
