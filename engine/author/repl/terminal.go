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

// ErrGone means that the worker ended before the person did.
var ErrGone = errors.New("the session has ended")

// Terminal is the person's end: standard input and output.
type Terminal struct {
	// History is the file that keeps typed lines, or "".
	History string
	// Interrupts ends the entry that is running.
	Interrupts <-chan os.Signal
	// First and Last are entries to run before and after the person's, or "".
	First, Last string

	pipe *pipe // kept between talks, since it reads ahead
}

// Interactive reports whether a person is typing.
func Interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

type talk struct {
	*Terminal
	out     *json.Encoder
	replies chan reply
	gone    chan struct{}
	draft   draft
	failed  bool
}

// Talk passes entries to the Serve at the other end of conn until the input
// ends, and reports whether any failed. The caller then closes conn.
func (t *Terminal) Talk(conn io.ReadWriter) (failed bool, err error) {
	k := &talk{Terminal: t, out: json.NewEncoder(conn), replies: make(chan reply), gone: make(chan struct{})}
	over := make(chan struct{})
	defer close(over)
	go func() {
		defer close(k.gone)
		receive(conn, func(r reply) bool {
			select {
			case k.replies <- r:
				return true
			case <-over:
				return false
			}
		})
	}()
	if _, err = k.await(); err == nil && t.First != "" {
		fmt.Println(">>>", format.Printable(t.First))
		err = k.run(t.First)
	}
	if err == nil {
		err = k.converse()
	}
	if err == nil {
		err = k.run(t.Last)
	}
	return k.failed, err
}

func (k *talk) converse() error {
	interactive := Interactive()
	var lines lineSource
	if interactive {
		lines = newKeyboard(k.History, k.complete)
	} else {
		if k.pipe == nil {
			k.pipe = new(newPipe(os.Stdin))
		}
		lines = k.pipe
	}
	defer lines.close()

	for {
		line, err := k.read(lines)
		switch {
		case errors.Is(err, errDiscarded):
			k.draft = nil
			continue
		case errors.Is(err, io.EOF):
			if interactive {
				fmt.Println()
			}
			return k.runDraft()
		case err == nil && k.draft.endsBefore(line):
			err = k.runDraft()
		}
		if err != nil {
			return err
		}
		if k.draft == nil {
			if line = strings.TrimSpace(line); slices.Contains([]string{":quit", ":q", "exit", "exit()", "quit", "quit()"}, line) {
				return nil
			}
		}
		if k.draft = append(k.draft, line); k.draft.isWhole(interactive) {
			if err := k.runDraft(); err != nil {
				return err
			}
		}
	}
}

// read waits for a line, or for the worker to end.
func (k *talk) read(lines lineSource) (string, error) {
	prompt := ">>> "
	if k.draft != nil {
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
	case <-k.gone:
		return "", ErrGone
	}
}

func (k *talk) runDraft() error {
	entry := k.draft.String()
	k.draft = nil
	return k.run(entry)
}

func (k *talk) run(entry string) error {
	if entry == "" {
		return nil
	}
	_ = k.out.Encode(request{Entry: entry}) // await learns of a worker that has gone
	answer, err := k.await()
	k.failed = k.failed || answer.Failed
	return err
}

func (k *talk) complete(typed string) (words []string, replaced int) {
	_ = k.out.Encode(request{Complete: new(strings.Join(append(slices.Clip(k.draft), typed), "\n"))})
	answer, _ := k.await()
	return answer.Words, answer.Typed
}

// await prints what the worker says until it is ready again.
func (k *talk) await() (reply, error) {
	for {
		select {
		case r := <-k.replies:
			if r.Text != "" {
				fmt.Println(format.Printable(strings.TrimRight(r.Text, "\n")))
			}
			if r.Ready {
				return r, nil
			}
		case <-k.Interrupts:
			_ = k.out.Encode(request{Interrupt: true})
		case <-k.gone:
			return reply{}, ErrGone
		}
	}
}
