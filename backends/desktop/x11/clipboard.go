package x11

import (
	"context"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// transferChunk is the most bytes sent in one request. Larger data is sent in chunks, with ICCCM's INCR protocol.
const transferChunk = 128 << 10

// clipboard is the text that this connection offers. The X server keeps no copy: the owner sends it to each app that asks.
type clipboard struct {
	mu         sync.Mutex
	text       string
	ownedSince xproto.Timestamp
	transfers  map[destination]*transfer

	readMu sync.Mutex
}

type destination struct {
	window   xproto.Window
	property xproto.Atom
}

type transfer struct {
	kind xproto.Atom
	rest []byte
}

// SetClipboard puts text on the clipboard, where it stays until an app replaces it or the connection closes.
func (c *Conn) SetClipboard(ctx context.Context, text string) error {
	// Let the app handle earlier input first: a pending copy would replace this text, and a pending paste would get it.
	if err := c.Settle(ctx); err != nil {
		return err
	}
	return c.exchange(ctx, func() error {
		now, err := c.syncEvents()
		if err != nil {
			return err
		}
		c.clipboard.mu.Lock()
		c.clipboard.text, c.clipboard.ownedSince = text, now
		c.clipboard.mu.Unlock()
		return xproto.SetSelectionOwnerChecked(c.x, c.helperWindow, c.atoms["CLIPBOARD"], now).Check()
	})
}

// Clipboard returns the clipboard's text, or "" when it holds none.
func (c *Conn) Clipboard(ctx context.Context) (string, error) {
	if err := c.Settle(ctx); err != nil {
		return "", err
	}
	c.clipboard.readMu.Lock()
	defer c.clipboard.readMu.Unlock()
	for _, target := range []string{"UTF8_STRING", "text/plain;charset=utf-8", "STRING"} {
		if data, offered, err := c.readTarget(ctx, c.atoms[target]); offered || err != nil {
			if target == "STRING" {
				return decodeText(data), err
			}
			return string(data), err
		}
	}
	return "", nil
}

func (c *Conn) readTarget(ctx context.Context, target xproto.Atom) (data []byte, offered bool, err error) {
	into := c.atoms["_KASMSTAR_PASTE"]
	event, err := c.requestAndAwait(ctx, func() error {
		now, err := c.syncEvents()
		xproto.ConvertSelection(c.x, c.helperWindow, c.atoms["CLIPBOARD"], target, into, now)
		return err
	}, func(event xgb.Event) bool {
		// Do not compare the target: some owners put the type that they chose in that field.
		e, ok := event.(xproto.SelectionNotifyEvent)
		return ok && e.Requestor == c.helperWindow
	})
	if err != nil || event.(xproto.SelectionNotifyEvent).Property == xproto.AtomNone {
		return nil, false, err
	}

	var chunk *xproto.GetPropertyReply
	read := func() (err error) {
		chunk, err = xproto.GetProperty(c.x, false, c.helperWindow, into, xproto.GetPropertyTypeAny, 0, ui.MaxClipboardBytes/4+1).Reply()
		return err
	}
	askForMore := func() error {
		xproto.DeleteProperty(c.x, c.helperWindow, into)
		return nil
	}
	defer c.exchange(context.WithoutCancel(ctx), askForMore) //nolint:errcheck // the text has been read
	if err := c.exchange(ctx, read); err != nil {
		return nil, true, err
	}
	incremental := chunk.Type == c.atoms["INCR"]
	if !incremental {
		data = chunk.Value
	}
	for incremental && len(data) <= ui.MaxClipboardBytes {
		_, err := c.requestAndAwait(ctx, askForMore, func(event xgb.Event) bool {
			e, ok := event.(xproto.PropertyNotifyEvent)
			return ok && e.Window == c.helperWindow && e.Atom == into && e.State == xproto.PropertyNewValue
		})
		if err == nil {
			err = c.exchange(ctx, read)
		}
		if err != nil {
			return nil, true, err
		}
		data, incremental = append(data, chunk.Value...), len(chunk.Value) > 0
	}
	if len(data) > ui.MaxClipboardBytes {
		return nil, true, ui.ClipboardTooLarge()
	}
	return data, true, nil
}

func (c *Conn) answerSelection(request xproto.SelectionRequestEvent) {
	// Clients older than ICCCM name no property.
	to := destination{request.Requestor, request.Property}
	if to.property == xproto.AtomNone {
		to.property = request.Target
	}
	answer := xproto.SelectionNotifyEvent{
		Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target,
	}
	if request.Target == c.atoms["MULTIPLE"] && c.writeMultiple(to) || c.writeTarget(to, request.Target) {
		answer.Property = to.property
	}
	xproto.SendEvent(c.x, false, request.Requestor, 0, string(answer.Bytes()))
}

func (c *Conn) writeMultiple(list destination) bool {
	reply, err := xproto.GetProperty(c.x, false, list.window, list.property, xproto.GetPropertyTypeAny, 0, transferChunk/4).Reply()
	if err != nil || reply.Format != 32 {
		return false
	}
	for pairs := reply.Value; len(pairs) >= 8; pairs = pairs[8:] {
		if !c.writeTarget(destination{list.window, xproto.Atom(xgb.Get32(pairs[4:]))}, xproto.Atom(xgb.Get32(pairs))) {
			xgb.Put32(pairs[4:], xproto.AtomNone)
		}
	}
	c.setProperty(list, reply.Type, 32, reply.Value)
	return true
}

// writeTarget writes the clipboard to a property in the target's format, and reports whether that format is available.
func (c *Conn) writeTarget(to destination, target xproto.Atom) bool {
	cb := &c.clipboard
	cb.mu.Lock()
	defer cb.mu.Unlock()
	data := []byte(cb.text)
	switch c.atomNames[target] {
	case "TARGETS":
		var targets []uint32
		for _, name := range []string{
			"TARGETS", "TIMESTAMP", "MULTIPLE", "UTF8_STRING", "text/plain;charset=utf-8", "text/plain", "TEXT", "STRING",
		} {
			targets = append(targets, uint32(c.atoms[name]))
		}
		c.setProperty(to, xproto.AtomAtom, 32, packWords(targets...))
		return true
	case "TIMESTAMP":
		c.setProperty(to, xproto.AtomInteger, 32, packWords(uint32(cb.ownedSince)))
		return true
	case "UTF8_STRING", "text/plain;charset=utf-8", "text/plain":
	case "TEXT":
		target = c.atoms["UTF8_STRING"]
	case "STRING":
		var fits bool
		if data, fits = encodeLatin1(cb.text); !fits {
			return false
		}
	default:
		return false
	}

	if len(data) <= transferChunk {
		c.setProperty(to, target, 8, data)
		return true
	}
	if cb.transfers == nil {
		cb.transfers = map[destination]*transfer{}
	}
	cb.transfers[to] = &transfer{target, data}
	xproto.ChangeWindowAttributes(c.x, to.window, xproto.CwEventMask, []uint32{clientEvents})
	c.setProperty(to, c.atoms["INCR"], 32, packWords(uint32(len(data))))
	return true
}

// continueTransfer sends the next chunk to an app that has read the previous one. An empty chunk ends the transfer.
func (c *Conn) continueTransfer(window xproto.Window, property xproto.Atom) {
	c.clipboard.mu.Lock()
	defer c.clipboard.mu.Unlock()
	to := destination{window, property}
	if t := c.clipboard.transfers[to]; t != nil {
		chunk := t.rest[:min(len(t.rest), transferChunk)]
		c.setProperty(to, t.kind, 8, chunk)
		if t.rest = t.rest[len(chunk):]; len(chunk) == 0 {
			delete(c.clipboard.transfers, to)
		}
	}
}

func (cb *clipboard) cancelTransfers(window xproto.Window) {
	cb.mu.Lock()
	defer cb.mu.Unlock()
	for to := range cb.transfers {
		if to.window == window {
			delete(cb.transfers, to)
		}
	}
}

func (c *Conn) setProperty(to destination, kind xproto.Atom, format byte, data []byte) {
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, to.window, to.property, kind, format, uint32(len(data)*8/int(format)), data)
}
