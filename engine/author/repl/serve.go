package repl

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/author/assist"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// maxValueLength limits how much of a value is printed.
const maxValueLength = 20_000

type server struct {
	session *engine.Session
	prompt  *script.Prompt
	out     *json.Encoder
	// kept holds the entries that worked, for the scenario that :save writes.
	kept  []string
	saved map[string]bool
	// acted is set once the running entry has sent input.
	acted bool
}

// Serve evaluates a Terminal's entries until it disconnects or ctx ends. If the
// session has run a scenario, the entries can use its top-level names, and those of the function that failed.
func Serve(ctx context.Context, session *engine.Session, conn io.ReadWriter, greeting string) {
	thread := session.Thread()
	s := &server{session: session, out: json.NewEncoder(conn), saved: map[string]bool{}}
	s.prompt = session.Env().Loader().Prompt(thread, session.Predeclared(), script.TopLevel(thread))
	maps.Copy(s.prompt.Variables(), session.FailedScope().Names())
	defer session.Observe(s.showRow)()
	defer session.Resume()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	interrupt := func() { session.CancelCall(fault.New(fault.Interrupted, "interrupted")) }
	requests := make(chan request)
	go func() {
		defer cancel()
		receive(conn, func(r request) bool {
			if r.Interrupt {
				interrupt()
				return true
			}
			select {
			case requests <- r:
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()

	s.send(reply{Text: greeting, Ready: true})
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-requests:
			session.Resume() // after a crash or an interrupt
			done := context.AfterFunc(ctx, interrupt)
			answer := s.handle(r)
			done()
			answer.Ready = true
			s.send(answer)
		}
	}
}

func (s *server) send(r reply) {
	r.Text = s.redact(r.Text)
	_ = s.out.Encode(r) // the reading goroutine detects a closed connection
}

func (s *server) redact(text string) string { return s.session.Env().Redactor().Text(text) }

func (s *server) handle(r request) reply {
	if r.Complete != nil {
		return s.complete(*r.Complete)
	}
	mark := s.session.Mark()
	// REPL entries never affect the session's verdict.
	defer s.session.Recover(mark)
	run := s.evaluate
	if strings.HasPrefix(r.Entry, ":") {
		run = s.command
	}
	text, err := run(r.Entry)
	if err != nil {
		return reply{Text: Explain(s.session, err), Failed: true}
	}
	return reply{Text: text, Failed: s.session.FailedSince(mark)}
}

func (s *server) evaluate(text string) (string, error) {
	entry, err := s.prompt.Read(text)
	if err != nil {
		return "", err
	}
	s.acted = false
	mark := s.session.Mark()
	value, err := entry.Run()
	switch worked := err == nil && !s.session.FailedSince(mark); {
	case worked && (s.acted || !entry.IsDisplayOnly()):
		s.kept = append(s.kept, text)
	case !worked && s.acted:
		const warning = "# This failed after it had acted, so what follows may depend on it:\n# "
		s.kept = append(s.kept, warning+strings.ReplaceAll(text, "\n", "\n# "))
	}
	if err != nil || value == starlark.None {
		return "", err
	}
	return report.Shorten(s.redact(value.String()), maxValueLength), nil
}

// showRow prints what an entry's value does not show: a failed check, or the output of a builtin that prints.
func (s *server) showRow(c *engine.Call, _ engine.Invocation, _ starlark.Value, err error) {
	s.acted = s.acted || c.Sent
	switch {
	case err != nil || s.session.Flow().Polling():
	case c.Row.Failure != nil:
		s.send(reply{Text: explainFailure(s.session, c.Row.Failure)})
	case c.Builtin.Prints:
		s.send(reply{Text: c.Row.Result})
	}
}

// Explain returns a failure as a run would print it, without the evidence.
func Explain(session *engine.Session, err error) string {
	if problems, ok := err.(script.Problems); ok { //nolint:errorlint // a wrapped error already has a source position
		return problems.Error()
	}
	return explainFailure(session, engine.FailureOf(session.Classify(err)))
}

func explainFailure(session *engine.Session, original *report.Failure) string {
	failure := report.Redact(*original, session.Env().Redactor())
	failure.Evidence = nil
	if strings.HasPrefix(failure.Source, "<") && failure.Stack == nil {
		failure.Source, failure.Code = "", "" // the line has only just been typed
	}
	return failure.Explain("")
}

func (s *server) complete(typed string) reply {
	if strings.HasPrefix(typed, ":") {
		var words []string
		for _, c := range commands {
			if strings.HasPrefix(c.name, typed) {
				words = append(words, c.name)
			}
		}
		return reply{Words: words, Typed: len(typed)}
	}
	// Include the earlier entries, so that the types of their variables can be inferred.
	text := strings.Join(append(slices.Clip(s.kept), typed), "\n")
	start, candidates := assist.Document{Path: "<entry>", Text: text, NewLoader: s.session.Env().Loader().Fresh}.Complete(len(text))
	var words []string
	for _, candidate := range candidates {
		words = append(words, candidate.Text)
	}
	if word := text[start:]; word != "" && !strings.HasSuffix(text[:start], ".") && !strings.HasSuffix(text[:start], `"`) {
		for _, name := range s.prompt.Variables().Keys() {
			if strings.HasPrefix(name, word) && !slices.Contains(words, name) {
				words = append(words, name)
			}
		}
	}
	return reply{Words: words, Typed: len(text) - start}
}
