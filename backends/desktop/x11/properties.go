package x11

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const knownAtoms = `WM_NAME WM_CLASS WM_STATE WM_TRANSIENT_FOR WM_PROTOCOLS WM_DELETE_WINDOW
	_NET_SUPPORTING_WM_CHECK _NET_CLIENT_LIST _NET_ACTIVE_WINDOW _NET_CLOSE_WINDOW _NET_MOVERESIZE_WINDOW
	_NET_WM_NAME _NET_WM_PID _NET_WM_PING _NET_WM_WINDOW_TYPE _GTK_FRAME_EXTENTS
	_NET_WM_STATE _NET_WM_STATE_MODAL _NET_WM_STATE_HIDDEN _NET_WM_STATE_FULLSCREEN
	_NET_WM_STATE_MAXIMIZED_HORZ _NET_WM_STATE_MAXIMIZED_VERT
	CLIPBOARD TARGETS TIMESTAMP MULTIPLE INCR UTF8_STRING STRING TEXT text/plain text/plain;charset=utf-8
	AT_SPI_BUS _KASMSTAR_CLOCK _KASMSTAR_PASTE _KASMSTAR_WAKE`

const (
	typePrefix = "_NET_WM_WINDOW_TYPE_"
	knownTypes = "DESKTOP DOCK TOOLBAR MENU UTILITY SPLASH DIALOG DROPDOWN_MENU POPUP_MENU TOOLTIP NOTIFICATION COMBO DND NORMAL"
)

func (c *Conn) internAtoms() error {
	names := strings.Fields(knownAtoms)
	for kind := range strings.FieldsSeq(knownTypes) {
		names = append(names, typePrefix+kind)
	}
	cookies := make([]xproto.InternAtomCookie, len(names))
	for i, name := range names {
		cookies[i] = xproto.InternAtom(c.x, false, uint16(len(name)), name)
	}
	c.atoms, c.atomNames = map[string]xproto.Atom{}, map[xproto.Atom]string{}
	for i, name := range names {
		reply, err := cookies[i].Reply()
		if err != nil {
			return err
		}
		c.atoms[name], c.atomNames[reply.Atom] = reply.Atom, name
	}
	return nil
}

// property is a pending request for a window property. It reads as empty if the property
// is missing or its window has closed.
type property struct{ cookie xproto.GetPropertyCookie }

func (c *Conn) getProperty(window xproto.Window, name string) property {
	const maxWords = 1 << 14
	return property{xproto.GetProperty(c.x, false, window, c.atoms[name], xproto.GetPropertyTypeAny, 0, maxWords)}
}

func (p property) exists() bool {
	reply, err := p.cookie.Reply()
	return err == nil && reply.Type != xproto.AtomNone
}

func (p property) numbers() []uint32 {
	reply, err := p.cookie.Reply()
	if err != nil || reply.Format != 32 {
		return nil
	}
	numbers := make([]uint32, reply.ValueLen)
	for i := range numbers {
		numbers[i] = xgb.Get32(reply.Value[4*i:])
	}
	return numbers
}

func (p property) number() uint32 {
	if numbers := p.numbers(); len(numbers) > 0 {
		return numbers[0]
	}
	return 0
}

func (p property) text() string {
	reply, err := p.cookie.Reply()
	if err != nil || reply.Format != 8 {
		return ""
	}
	return decodeText(reply.Value)
}

// AccessibilityBus returns the bus address that is published on the root window, or "".
func (c *Conn) AccessibilityBus(ctx context.Context) (address string, err error) {
	err = c.exchange(ctx, func() error {
		address = c.getProperty(c.root, "AT_SPI_BUS").text()
		return nil
	})
	return address, err
}

// PublishAccessibilityBus puts a bus address on the root window, where apps look for it.
func (c *Conn) PublishAccessibilityBus(ctx context.Context, address string) error {
	return c.send(ctx, func() {
		c.setProperty(destination{c.root, c.atoms["AT_SPI_BUS"]}, xproto.AtomString, 8, []byte(address))
	})
}

// sendToManager sends the window manager an EWMH request about a window.
func (c *Conn) sendToManager(about xproto.Window, kind string, data ...uint32) {
	const mask = xproto.EventMaskSubstructureNotify | xproto.EventMaskSubstructureRedirect
	xproto.SendEvent(c.x, false, c.root, mask, c.clientMessage(about, kind, data...))
}

func (c *Conn) clientMessage(about xproto.Window, kind string, data ...uint32) string {
	var words [5]uint32
	copy(words[:], data)
	return string(xproto.ClientMessageEvent{
		Format: 32, Window: about, Type: c.atoms[kind], Data: xproto.ClientMessageDataUnionData32New(words[:]),
	}.Bytes())
}

func packWords(words ...uint32) []byte {
	data := make([]byte, 4*len(words))
	for i, word := range words {
		xgb.Put32(data[4*i:], word)
	}
	return data
}

// isDisconnect reports whether an error means that the connection has ended.
func isDisconnect(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) }
