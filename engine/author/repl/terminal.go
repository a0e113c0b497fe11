package repl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"kasmstar/report/format"
)

// ErrWorkerExited means that the worker exited before the user left the REPL.
var ErrWorkerExited = errors.New("the session has ended")

// Terminal is the user's side of the REPL, on standard input and output.
type Terminal struct {
	// History is the file that keeps typed lines, or "".
	History string
	// Interrupts delivers the signals that cancel the running entry.
	Interrupts <-chan os.Signal
	// First and Last are entries to run before and after the user's, or "".
	First, Last string

	pipe *pipeReader // reused for each connection, because it reads ahead
}

// Interactive reports whether standard input and output are a terminal.
func Interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// client is the state of one connection to a worker.
type client struct {
	*Terminal
	out          *json.Encoder
	replies      chan reply
	disconnected chan struct{}
	draft        draft
	failed       bool
}

// Run passes entries to the Serve at the other end of conn until the input
// ends, and reports whether any failed. The caller then closes conn.
func (t *Terminal) Run(conn io.ReadWriter) (failed bool, err error) {
	c := &client{Terminal: t, out: json.NewEncoder(conn), replies: make(chan reply), disconnected: make(chan struct{})}
	finished := make(chan struct{})
	defer close(finished)
	go func() {
		defer close(c.disconnected)
		receive(conn, func(r reply) bool {
			select {
			case c.replies <- r:
				return true
			case <-finished:
				return false
			}
		})
	}()
	if _, err = c.awaitReady(); err == nil && t.First != "" {
		fmt.Println(">>>", format.Printable(t.First))
		err = c.run(t.First)
	}
	if err == nil {
		err = c.readLoop()
	}
	if err == nil {
		err = c.run(t.Last)
	}
	return c.failed, err
}

func (c *client) readLoop() error {
	interactive := Interactive()
	var lines lineSource
	if interactive {
		lines = newLineEditor(c.History, c.complete)
	} else {
		if c.pipe == nil {
			c.pipe = new(newPipeReader(os.Stdin))
		}
		lines = c.pipe
	}
	defer lines.close()

	for {
		line, err := c.read(lines)
		switch {
		case errors.Is(err, errDiscarded):
			c.draft = nil
			continue
		case errors.Is(err, io.EOF):
			if interactive {
				fmt.Println()
			}
			return c.runDraft()
		case err == nil && c.draft.endsBefore(line):
			err = c.runDraft()
		}
		if err != nil {
			return err
		}
		if c.draft == nil {
			if line = strings.TrimSpace(line); slices.Contains([]string{":quit", ":q", "exit", "exit()", "quit", "quit()"}, line) {
				return nil
			}
		}
		if c.draft = append(c.draft, line); c.draft.isComplete(interactive) {
			if err := c.runDraft(); err != nil {
				return err
			}
		}
	}
}

// read waits for a line, or for the worker to end.
func (c *client) read(lines lineSource) (string, error) {
	prompt := ">>> "
	if c.draft != nil {
		prompt = "... "
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = lines.next(prompt)
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-c.disconnected:
		return "", ErrWorkerExited
	}
}

func (c *client) runDraft() error {
	entry := c.draft.String()
	c.draft = nil
	return c.run(entry)
}

func (c *client) run(entry string) error {
	if entry == "" {
		return nil
	}
	_ = c.out.Encode(request{Entry: entry}) // awaitReady detects a closed connection
	answer, err := c.awaitReady()
	c.failed = c.failed || answer.Failed
	return err
}

func (c *client) complete(typed string) (words []string, replaced int) {
	_ = c.out.Encode(request{Complete: new(strings.Join(append(slices.Clip(c.draft), typed), "\n"))})
	answer, _ := c.awaitReady()
	return answer.Words, answer.Typed
}

// awaitReady prints the worker's replies until it is ready for the next request.
func (c *client) awaitReady() (reply, error) {
	for {
		select {
		case r := <-c.replies:
			if r.Text != "" {
				fmt.Println(format.Printable(strings.TrimRight(r.Text, "\n")))
			}
			if r.Ready {
				return r, nil
			}
		case <-c.Interrupts:
			_ = c.out.Encode(request{Interrupt: true})
		case <-c.disconnected:
			return reply{}, ErrWorkerExited
		}
	}
}
