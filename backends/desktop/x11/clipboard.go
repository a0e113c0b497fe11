package x11

import (
	"context"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/fault"
)

// MaxClipboard is the most bytes that are read from the clipboard.
const MaxClipboard = 64 << 20

// transferChunk fits in one request. More than this goes piece by piece, by ICCCM's INCR.
const transferChunk = 128 << 10

// clipboard is the text that we offer. X keeps no copy: its owner hands it to each app that asks.
type clipboard struct {
	mu        sync.Mutex
	text      string
	since     xproto.Timestamp
	transfers map[destination]*transfer

	reading sync.Mutex
}

type destination struct {
	window   xproto.Window
	property xproto.Atom
}

type transfer struct {
	kind xproto.Atom
	rest []byte
}

// SetClipboard puts text on the clipboard, where it stays until an app replaces it or we disconnect.
func (c *Conn) SetClipboard(ctx context.Context, text string) error {
	// A copy that the app has yet to make would replace ours, and a paste would get the wrong text.
	if err := c.Settle(ctx); err != nil {
		return err
	}
	return c.exchange(ctx, func() error {
		now, err := c.catchUp()
		if err != nil {
			return err
		}
		c.clipboard.mu.Lock()
		c.clipboard.text, c.clipboard.since = text, now
		c.clipboard.mu.Unlock()
		return xproto.SetSelectionOwnerChecked(c.x, c.own, c.atoms["CLIPBOARD"], now).Check()
	})
}

// Clipboard returns the clipboard's text, or "" when it holds none.
func (c *Conn) Clipboard(ctx context.Context) (string, error) {
	if err := c.Settle(ctx); err != nil {
		return "", err
	}
	c.clipboard.reading.Lock()
	defer c.clipboard.reading.Unlock()
	for _, target := range []string{"UTF8_STRING", "text/plain;charset=utf-8", "STRING"} {
		if data, offered, err := c.paste(ctx, c.atoms[target]); offered || err != nil {
			if target == "STRING" {
				return decodeText(data), err
			}
			return string(data), err
		}
	}
	return "", nil
}

func (c *Conn) paste(ctx context.Context, target xproto.Atom) (data []byte, offered bool, err error) {
	into := c.atoms["_KASMSTAR_PASTE"]
	event, err := c.provoke(ctx, func() error {
		now, err := c.catchUp()
		xproto.ConvertSelection(c.x, c.own, c.atoms["CLIPBOARD"], target, into, now)
		return err
	}, func(event xgb.Event) bool {
		// Some owners answer with the type that they chose in the target's place.
		e, ok := event.(xproto.SelectionNotifyEvent)
		return ok && e.Requestor == c.own
	})
	if err != nil || event.(xproto.SelectionNotifyEvent).Property == xproto.AtomNone {
		return nil, false, err
	}

	var piece *xproto.GetPropertyReply
	read := func() (err error) {
		piece, err = xproto.GetProperty(c.x, false, c.own, into, xproto.GetPropertyTypeAny, 0, MaxClipboard/4+1).Reply()
		return err
	}
	askForMore := func() error {
		xproto.DeleteProperty(c.x, c.own, into)
		return nil
	}
	defer c.exchange(context.WithoutCancel(ctx), askForMore) //nolint:errcheck // the text has been read
	if err := c.exchange(ctx, read); err != nil {
		return nil, true, err
	}
	inPieces := piece.Type == c.atoms["INCR"]
	if !inPieces {
		data = piece.Value
	}
	for inPieces && len(data) <= MaxClipboard {
		_, err := c.provoke(ctx, askForMore, func(event xgb.Event) bool {
			e, ok := event.(xproto.PropertyNotifyEvent)
			return ok && e.Window == c.own && e.Atom == into && e.State == xproto.PropertyNewValue
		})
		if err == nil {
			err = c.exchange(ctx, read)
		}
		if err != nil {
			return nil, true, err
		}
		data, inPieces = append(data, piece.Value...), len(piece.Value) > 0
	}
	if len(data) > MaxClipboard {
		return nil, true, fault.New(fault.Failed, "the clipboard holds over %d MiB", MaxClipboard>>20)
	}
	return data, true, nil
}

func (c *Conn) answerSelection(request xproto.SelectionRequestEvent) {
	// Clients older than ICCCM name no property.
	to := destination{request.Requestor, request.Property}
	if to.property == xproto.AtomNone {
		to.property = request.Target
	}
	answer := xproto.SelectionNotifyEvent{Time: request.Time, Requestor: request.Requestor, Selection: request.Selection, Target: request.Target}
	if request.Target == c.atoms["MULTIPLE"] && c.offerSeveral(to) || c.offer(to, request.Target) {
		answer.Property = to.property
	}
	xproto.SendEvent(c.x, false, request.Requestor, 0, string(answer.Bytes()))
}

func (c *Conn) offerSeveral(list destination) bool {
	reply, err := xproto.GetProperty(c.x, false, list.window, list.property, xproto.GetPropertyTypeAny, 0, transferChunk/4).Reply()
	if err != nil || reply.Format != 32 {
		return false
	}
	for pairs := reply.Value; len(pairs) >= 8; pairs = pairs[8:] {
		if !c.offer(destination{list.window, xproto.Atom(xgb.Get32(pairs[4:]))}, xproto.Atom(xgb.Get32(pairs))) {
			xgb.Put32(pairs[4:], xproto.AtomNone)
		}
	}
	c.put(list, reply.Type, 32, reply.Value)
	return true
}

// offer writes the clipboard in one form, if we have it in that.
func (c *Conn) offer(to destination, target xproto.Atom) bool {
	board := &c.clipboard
	board.mu.Lock()
	defer board.mu.Unlock()
	data := []byte(board.text)
	switch c.atomNames[target] {
	case "TARGETS":
		var targets []uint32
		for _, name := range []string{"TARGETS", "TIMESTAMP", "MULTIPLE", "UTF8_STRING", "text/plain;charset=utf-8", "text/plain", "TEXT", "STRING"} {
			targets = append(targets, uint32(c.atoms[name]))
		}
		c.put(to, xproto.AtomAtom, 32, packWords(targets...))
		return true
	case "TIMESTAMP":
		c.put(to, xproto.AtomInteger, 32, packWords(uint32(board.since)))
		return true
	case "UTF8_STRING", "text/plain;charset=utf-8", "text/plain":
	case "TEXT":
		target = c.atoms["UTF8_STRING"]
	case "STRING":
		var fits bool
		if data, fits = latin1(board.text); !fits {
			return false
		}
	default:
		return false
	}

	if len(data) <= transferChunk {
		c.put(to, target, 8, data)
		return true
	}
	if board.transfers == nil {
		board.transfers = map[destination]*transfer{}
	}
	board.transfers[to] = &transfer{target, data}
	xproto.ChangeWindowAttributes(c.x, to.window, xproto.CwEventMask, []uint32{clientEvents})
	c.put(to, c.atoms["INCR"], 32, packWords(uint32(len(data))))
	return true
}

// continueTransfer sends the next piece to an app that has taken the last. An empty one is the end.
func (c *Conn) continueTransfer(window xproto.Window, property xproto.Atom) {
	c.clipboard.mu.Lock()
	defer c.clipboard.mu.Unlock()
	to := destination{window, property}
	if t := c.clipboard.transfers[to]; t != nil {
		piece := t.rest[:min(len(t.rest), transferChunk)]
		c.put(to, t.kind, 8, piece)
		if t.rest = t.rest[len(piece):]; len(piece) == 0 {
			delete(c.clipboard.transfers, to)
		}
	}
}

func (board *clipboard) abandon(window xproto.Window) {
	board.mu.Lock()
	defer board.mu.Unlock()
	for to := range board.transfers {
		if to.window == window {
			delete(board.transfers, to)
		}
	}
}

func (c *Conn) put(to destination, kind xproto.Atom, format byte, data []byte) {
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, to.window, to.property, kind, format, uint32(len(data)*8/int(format)), data)
}
