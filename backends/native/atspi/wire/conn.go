// Package wire pipelines thousands of small D-Bus calls: it writes them in batches and decodes each reply in place. A
// general D-Bus client spends a goroutine, several system calls and reflection on each call, which would be most of the
// cost of reading an app.
package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/backends/ui"
)

// maxInFlight keeps the unanswered calls within a socket's buffer, so that the two sides never both block in a write.
const maxInFlight = 256

// Call is a method call and the handlers for its reply.
type Call struct {
	Destination, Path, Interface, Member string
	Args                                 []Arg
	// Returns is the reply's signature, inside the variant for a property.
	Returns string
	Reply   func(*Reader)
	// Refused, if set, is given the name of an error reply.
	Refused func(name string)
}

// WrongSignature is the error name of a reply that is not what Returns says.
const WrongSignature = "org.freedesktop.DBus.Error.InvalidSignature"

// Conn is a connection to a bus or a peer. It connects on first use, and again after a failure. It is not safe for
// concurrent use.
type Conn struct {
	address string
	bus     bool
	socket  net.Conn
	in      *bufio.Reader
	serial  uint32
	sent    []byte
	frame   []byte
}

// ToBus prepares a connection to a message bus.
func ToBus(address string) *Conn { return &Conn{address: address, bus: true} }

// ToPeer prepares a direct connection to a program.
func ToPeer(address string) *Conn { return &Conn{address: address} }

// Close closes the socket.
func (c *Conn) Close() {
	if c.socket != nil {
		c.socket.Close()
		c.socket = nil
	}
}

// Exchange makes the calls and waits for every reply. It returns the context's error if they do not all arrive in time.
func (c *Conn) Exchange(ctx context.Context, calls []Call) error {
	if len(calls) == 0 {
		return nil
	}
	return c.use(ctx, func() error { return c.exchange(calls, func() { ui.NoteAnswer(ctx) }) })
}

// Send makes a call and does not wait for its reply.
func (c *Conn) Send(ctx context.Context, call Call) error {
	return c.use(ctx, func() error { return c.write([]Call{call}) })
}

func (c *Conn) use(ctx context.Context, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	fresh := c.socket == nil
	if fresh {
		socket, err := dial(ctx, c.address)
		if err != nil {
			return err
		}
		c.socket, c.in = socket, bufio.NewReaderSize(socket, 32<<10)
	}
	socket := c.socket
	stop := context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Unix(0, 1)) })
	var err error
	if fresh {
		err = c.authenticate()
	}
	if err == nil {
		err = work()
	}
	if !stop() || err != nil {
		c.Close()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func dial(ctx context.Context, addresses string) (net.Conn, error) {
	err := fmt.Errorf("the D-Bus address %q names no Unix socket", addresses)
	for address := range strings.SplitSeq(addresses, ";") {
		keys, local := strings.CutPrefix(address, "unix:")
		for pair := range strings.SplitSeq(keys, ",") {
			key, value, _ := strings.Cut(pair, "=")
			name, badEscape := url.PathUnescape(value)
			if !local || badEscape != nil || key != "path" && key != "abstract" {
				continue
			}
			if key == "abstract" {
				name = "@" + name
			}
			var socket net.Conn
			if socket, err = new(net.Dialer).DialContext(ctx, "unix", name); err == nil {
				return socket, nil
			}
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, err
}

func (c *Conn) authenticate() error {
	if _, err := fmt.Fprintf(c.socket, "\x00AUTH EXTERNAL %x\r\n", strconv.Itoa(os.Geteuid())); err != nil {
		return err
	}
	answer, err := c.in.ReadSlice('\n')
	if err != nil {
		return err
	}
	if !strings.HasPrefix(string(answer), "OK ") {
		return errors.New("D-Bus refused this user")
	}
	if _, err := io.WriteString(c.socket, "BEGIN\r\n"); err != nil || !c.bus {
		return err
	}
	const daemon = "org.freedesktop.DBus"
	return c.exchange([]Call{{Destination: daemon, Path: "/org/freedesktop/DBus", Interface: daemon, Member: "Hello"}}, func() {})
}

func (c *Conn) write(calls []Call) error {
	c.sent = c.sent[:0]
	for i := range calls {
		c.serial++
		c.sent = appendCall(c.sent, &calls[i], c.serial)
	}
	_, err := c.socket.Write(c.sent)
	return err
}

// exchange calls noteAnswer after each reply.
func (c *Conn) exchange(calls []Call, noteAnswer func()) error {
	first := c.serial + 1
	for sent, answered := 0, 0; answered < len(calls); {
		if sent < len(calls) && sent-answered <= maxInFlight/2 {
			upTo := min(len(calls), answered+maxInFlight)
			if err := c.write(calls[sent:upTo]); err != nil {
				return err
			}
			sent = upTo
		}
		m, err := c.read()
		if err != nil {
			return err
		}
		if index := m.replySerial - first; (m.kind == typeReturn || m.kind == typeError) && index < uint32(sent) {
			answered++
			noteAnswer()
			if err := calls[index].deliver(&m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Conn) read() (message, error) {
	header, err := c.in.Peek(fixedHeaderSize)
	if err != nil {
		return message{}, err
	}
	size, err := messageSize(header)
	if err != nil {
		return message{}, err
	}
	c.frame = slices.Grow(c.frame[:0], size)[:size]
	if _, err := io.ReadFull(c.in, c.frame); err != nil {
		return message{}, err
	}
	return parse(c.frame)
}

func (call *Call) deliver(m *message) error {
	if m.kind == typeReturn && string(m.signature) == "v" {
		m.signature = m.body.signature()
	}
	if m.kind == typeReturn && call.Reply != nil && string(m.signature) != call.Returns {
		m.kind, m.errorName = typeError, WrongSignature
	}
	switch {
	case m.kind == typeError && call.Refused != nil:
		call.Refused(m.errorName)
	case m.kind == typeReturn && call.Reply != nil:
		call.Reply(&m.body)
	}
	if m.body.broken {
		return fmt.Errorf("%w in answer to %s", errMalformed, call.Member)
	}
	return nil
}
