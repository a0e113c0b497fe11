package x11

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/desktop/link"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// The requests and replies of the RECORD extension. xgb cannot read a request
// with many replies, so they come on a socket of their own.
const (
	recordCreateContext = 1
	recordEnableContext = 5
	recordFreeContext   = 7

	recordFromServer  = 0
	recordFromClient  = 1
	recordStartOfData = 4

	changeKeyboardMapping = 100
	packetSize            = 32
)

// Watcher implements ui.Display. If the server lacks the RECORD extension, Watch returns an error.
func (c *Conn) Watcher() ui.InputWatcher { return c }

// Watch reports all input from now on, and keeps a hot key from the apps. The
// reader must Pass each ButtonDown. The channel is closed when the context ends or the server is lost.
func (c *Conn) Watch(ctx context.Context, hotKey ui.Chord) (<-chan ui.InputEvent, error) {
	if c.extensions[extRecord] == nil {
		return nil, fault.New(fault.Environment, "the X server on %s lacks the RECORD extension", c.display.Name)
	}
	id, err := c.x.NewId()
	if err != nil {
		return nil, err
	}
	ungrab, err := c.grabKey(ctx, hotKey)
	if err != nil {
		return nil, err
	}
	stream, socket, err := c.startRecording(ctx, id)
	stop := func() {
		if socket != nil {
			socket.Close()
		}
		_ = c.send(context.Background(), func() { // a lost server has nothing left to clean up
			ungrab()
			c.ungrabButtons()
			c.x.NewRequest(c.recordRequest(recordFreeContext, packWords(id)), c.x.NewCookie(false, false))
		})
	}
	if err == nil {
		err = c.send(ctx, c.grabButtons)
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("cannot record input: %w", err)
	}

	const backlog = 1 << 12 // room for a burst of input while the reader looks at the app
	inputs := make(chan ui.InputEvent, backlog)
	// Input from just before the context ended may still be in transit.
	const drainTimeout = 50 * time.Millisecond
	context.AfterFunc(ctx, func() { _ = socket.SetReadDeadline(time.Now().Add(drainTimeout)) })
	go func() {
		defer close(inputs)
		defer stop()
		decoder := &eventDecoder{c: c, hotKey: hotKey, remapped: map[xproto.Keycode][]input.Keysym{}}
		for {
			category, data, err := readRecorded(stream)
			if err != nil {
				return
			}
			decoder.decode(category, data, func(input ui.InputEvent) { inputs <- input })
		}
	}()
	return inputs, nil
}

func (c *Conn) recordRequest(opcode byte, body []byte) []byte {
	request := append([]byte{c.extensions[extRecord].MajorOpcode, opcode, 0, 0}, body...)
	xgb.Put16(request[2:], uint16(len(request)/4))
	return request
}

func (c *Conn) startRecording(ctx context.Context, id uint32) (*bufio.Reader, *transport, error) {
	const allClients = 3
	// One RECORDRANGE: pairs of first and last for requests, replies, delivered events and device events.
	wanted := make([]byte, 24)
	wanted[0], wanted[1] = changeKeyboardMapping, changeKeyboardMapping
	wanted[16], wanted[17] = xproto.ClientMessage, xproto.ClientMessage
	wanted[18], wanted[19] = xproto.KeyPress, xproto.MotionNotify
	err := c.exchange(ctx, func() error {
		cookie := c.x.NewCookie(true, false)
		c.x.NewRequest(c.recordRequest(recordCreateContext, append(packWords(id, 0, 1, 1, allClients), wanted...)), cookie)
		return cookie.Check()
	})
	if err != nil {
		return nil, nil, err
	}
	socket, _, err := c.display.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	_ = socket.SetDeadline(time.Now().Add(link.ReplyTimeout))
	defer socket.SetDeadline(time.Time{}) //nolint:errcheck // a socket takes a deadline
	stream := bufio.NewReader(socket)
	if _, err := socket.Conn.Write(append(socket.setupRequest, c.recordRequest(recordEnableContext, packWords(id))...)); err != nil {
		return nil, socket, err
	}
	var head [8]byte
	if _, err := io.ReadFull(stream, head[:]); err != nil || head[0] != 1 {
		return nil, socket, errors.Join(ErrRefused, err)
	}
	if _, err := stream.Discard(4 * int(xgb.Get16(head[6:]))); err != nil {
		return nil, socket, err
	}
	for {
		if category, _, err := readRecorded(stream); err != nil || category == recordStartOfData {
			return stream, socket, err
		}
	}
}

// readRecorded reads the next reply. It skips the events that every client is sent.
func readRecorded(stream io.Reader) (category byte, data []byte, err error) {
	const failure, reply = 0, 1
	for {
		var head [packetSize]byte
		if _, err := io.ReadFull(stream, head[:]); err != nil {
			return 0, nil, err
		}
		switch head[0] {
		case failure:
			return 0, nil, extensionError(head[:])
		case reply:
			data = make([]byte, 4*xgb.Get32(head[4:]))
			_, err = io.ReadFull(stream, data)
			return head[1], data, err
		}
	}
}

// grabKey grabs a chord so that no app receives it, in any state of Caps Lock and Num Lock.
func (c *Conn) grabKey(ctx context.Context, chord ui.Chord) (ungrab func(), err error) {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	err = c.exchange(ctx, func() error {
		l, err := c.readLayout()
		if err != nil {
			return err
		}
		key, onLayout := l.strokes[input.KeysymOfKey(chord.Key)]
		if !onLayout {
			return fault.New(fault.Scenario, "the keyboard has no key %q to be the hot key", chord.Key)
		}
		var held uint16
		for _, modifier := range chord.Modifiers {
			held |= modifierMasks[modifier]
		}
		ungrab = func() { xproto.UngrabKey(c.x, key.code, c.root, xproto.ModMaskAny) }
		forEachLockState(func(locks uint16) {
			cookie := xproto.GrabKeyChecked(c.x, false, c.root, held|locks, key.code, xproto.GrabModeAsync, xproto.GrabModeAsync)
			err = cmp.Or(err, cookie.Check())
		})
		if err != nil {
			ungrab()
			return fault.New(fault.Scenario, "the hot key is taken by the desktop or another program: choose another")
		}
		return nil
	})
	return ungrab, err
}
