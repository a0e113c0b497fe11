package wayland

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/desktop/wayland/wire"
	"kasmstar/backends/ui"
)

// textTypes are the names for UTF-8 text, the best first.
var textTypes = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"}

// clipboard follows the clipboard through zwlr_data_control, which needs no window and no focus.
type clipboard struct {
	manager, device uint32

	mu sync.Mutex
	// offers gives the types of each offer that has been announced, and current is the one that the clipboard holds, or 0.
	offers  map[uint32][]string
	current uint32
}

func (c *Conn) prepareClipboard(seat uint32) (err error) {
	b := &c.clipboard
	if b.manager, err = c.client.bind("zwlr_data_control_manager_v1", 1); err == nil {
		const getDevice = 1
		b.offers = map[uint32][]string{}
		b.device = c.client.create(func(id uint32) wire.Message { return wire.New(b.manager, getDevice, id, seat) }, c.handleOffer)
	}
	return err
}

func (c *Conn) handleOffer(m wire.Message) {
	const announced, selected, destroy = 0, 1, 1
	b, offer := &c.clipboard, m.Uint()
	b.mu.Lock()
	defer b.mu.Unlock()
	switch m.Opcode {
	case announced:
		c.client.handle(offer, func(m wire.Message) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.offers[offer] = append(b.offers[offer], m.Text())
		})
	case selected:
		if b.current != 0 {
			delete(b.offers, b.current)
			c.client.send(wire.New(b.current, destroy))
		}
		b.current = offer
	}
}

// Clipboard implements ui.Clipboard.
func (c *Conn) Clipboard(ctx context.Context) (string, error) {
	if err := c.flush(ctx); err != nil {
		return "", err
	}
	pipe, err := c.receiveText()
	if pipe == nil {
		return "", err
	}
	defer pipe.Close()
	defer context.AfterFunc(ctx, func() { _ = pipe.SetReadDeadline(time.Now()) })()
	text, err := io.ReadAll(io.LimitReader(pipe, ui.MaxClipboardBytes+1))
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case len(text) > ui.MaxClipboardBytes:
		return "", ui.ClipboardTooLarge()
	}
	return strings.ToValidUTF8(string(text), "\ufffd"), err
}

// receiveText asks the clipboard's owner to write its text to a pipe. It returns nil if there is no text.
func (c *Conn) receiveText() (*os.File, error) {
	const receive = 0
	b := &c.clipboard
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(textTypes, func(kind string) bool { return slices.Contains(b.offers[b.current], kind) })
	if i < 0 {
		return nil, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	c.client.sendWithFiles([]int{int(w.Fd())}, wire.New(b.current, receive).WithText(textTypes[i]))
	return r, nil
}

// SetClipboard implements ui.Clipboard.
func (c *Conn) SetClipboard(ctx context.Context, text string) error {
	const (
		createSource, offer, destroy, setSelection = 0, 0, 1, 0
		asked, replaced                            = 0, 1
	)
	request := func(id uint32) wire.Message { return wire.New(c.clipboard.manager, createSource, id) }
	source := c.client.create(request, func(m wire.Message) {
		switch {
		case m.Opcode == asked && len(c.client.files) > 0:
			go writeAndClose(c.client.files[0], text)
			c.client.files = c.client.files[1:]
		case m.Opcode == replaced:
			c.client.send(wire.New(m.Object, destroy))
		}
	})
	for _, kind := range textTypes {
		c.client.send(wire.New(source, offer).WithText(kind))
	}
	c.client.send(wire.New(c.clipboard.device, setSelection, source))
	return c.flush(ctx)
}

func writeAndClose(fd int, text string) {
	_ = unix.SetNonblock(fd, true) // else a reader that stops would hold a thread
	pipe := os.NewFile(uintptr(fd), "clipboard")
	defer pipe.Close()
	_, _ = pipe.WriteString(text) // the app need not read it all
}
