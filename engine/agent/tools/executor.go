package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// MostResultRunes is the length of the longest text that a call returns.
const MostResultRunes = 30_000

// Trouble says how a call went wrong.
type Trouble int

const (
	// None means that the call worked.
	None Trouble = iota
	// Malformed means that the arguments did not fit.
	Malformed
	// NotOffered means that the caller has no such tool.
	NotOffered
	// Unresolved means that a target had no match, or several.
	Unresolved
	// Failed means that the call was made and failed. The run goes on.
	Failed
	// Fatal means that the run cannot pass any more: an app crashed, a budget ran out, or it was stopped.
	Fatal
)

// Result is what goes back to the caller.
type Result struct {
	// Text is the outcome or the explanation, cleared of secrets.
	Text    string
	Picture *image.RGBA
	// Row is the call's row. Its N is 0 when the call was refused.
	Row     report.Row
	Trouble Trouble
	Err     error
	// Finished is set when an MCP client has called finish.
	Finished bool
}

// Executor makes one caller's calls in a session.
type Executor struct {
	*Catalog
	session  *engine.Session
	replay   *replay.Builder
	handles  *replay.Handles
	snippets int
	// own holds the tools that are no part of the language.
	own map[string]*engine.Builtin
}

// Open returns a caller's tools. Unless only is empty, they are just those that it names.
func Open(session *engine.Session, caller Caller, only []string) (*Executor, error) {
	catalog, err := NewCatalog(session.Language(), session.Env().Config().Tools.Allow, caller)
	if err == nil && len(only) > 0 {
		err = catalog.narrow(only)
	}
	if err != nil {
		return nil, err
	}
	builder := replay.Of(session)
	own := map[string]*engine.Builtin{treeBuiltin.Name: &treeBuiltin, finishBuiltin.Name: &finishBuiltin}
	return &Executor{Catalog: catalog, session: session, replay: builder, handles: &builder.Handles, own: own}, nil
}

// Add offers tools that are the caller's own and no part of the language. They
// get schemas, checked arguments and rows as the others do.
func (b *Executor) Add(builtins ...engine.Builtin) {
	for _, builtin := range builtins {
		b.offered[builtin.ToolName()], b.own[builtin.Name] = builtin.Signature, &builtin
	}
}

// ownSignatures declares the tools that are no builtins.
func ownSignatures(caller Caller) []decl.Signature {
	if caller == MCP {
		return []decl.Signature{treeBuiltin.Signature, snippetSignature, finishBuiltin.Signature}
	}
	return []decl.Signature{treeBuiltin.Signature}
}

// Call makes a call. A failure is the caller's to deal with and leaves the
// verdict alone, unless it is Fatal or is a failed check of an MCP client.
func (b *Executor) Call(name string, arguments []byte) Result {
	signature, err := b.find(name)
	if err != nil {
		return b.refusal(NotOffered, err)
	}
	call, err := b.invocation(signature, arguments)
	if err != nil {
		message := strings.TrimPrefix(err.Error(), signature.Name+": ")
		return b.refusal(Malformed, fault.New(fault.Scenario, "%s: %s", signature.ToolName(), message))
	}
	if signature.Name == snippetSignature.Name {
		args, _ := signature.Bind(call.Args, call.Kwargs) // invocation has checked them
		return b.runSnippet(args)
	}

	call.Actor, call.Action = report.Word(b.caller), "tool:"+signature.ToolName()+"("+b.handles.FormatArguments(call)+")"
	call.Aimed = b.replay.BeforeInput
	builtin := cmp.Or(b.own[signature.Name], b.session.Builtin(signature.Name))
	mark := b.session.Mark()
	b.replay.BeforeCall(signature, call)
	row, value, err := b.session.Dispatch(builtin, call)
	if err == nil && row.Failure != nil {
		return b.failedCheck(row, mark)
	}
	if err != nil {
		return b.failure(row, err, mark, signature.Effect == decl.Checks)
	}
	result := Result{Row: row, Text: b.cleared(b.describe(row, value)), Finished: builtin == &finishBuiltin}
	if signature.ReturnsPicture {
		result.Picture = b.picture()
	}
	return result
}

// errGivenUp ends one call, and not the run.
var errGivenUp = errors.New("given up")

// CallWhile is Call for a caller that may give up, which it does by ending ctx.
func (b *Executor) CallWhile(ctx context.Context, name string, arguments []byte) (result Result) {
	b.while(ctx, "the caller cancelled it", func() { result = b.Call(name, arguments) })
	return result
}

// while runs work, and cuts it short if ctx ends.
func (b *Executor) while(ctx context.Context, why string, work func()) {
	cut := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		b.session.Abandon(fault.New(fault.Scenario, "%w: %s", errGivenUp, why))
		close(cut)
	})
	if work(); !stop() {
		<-cut
		b.session.Resume()
	}
}

func (b *Executor) cleared(text string) string {
	text = b.session.Env().Redactor().Text(text)
	if short := report.Shorten(text, MostResultRunes); len(short) < len(text) {
		return short + fmt.Sprintf("\n(cut at %d characters)", MostResultRunes)
	}
	return text
}

func (b *Executor) refusal(trouble Trouble, err error) Result {
	return Result{Text: b.cleared(err.Error()), Trouble: trouble, Err: err}
}

// failedCheck answers for check(), which returns False where expect() fails.
func (b *Executor) failedCheck(row report.Row, mark engine.Mark) Result {
	if b.caller == Agent {
		b.session.Recover(mark)
	}
	return Result{Text: b.cleared(explain(row.Failure)), Row: row, Trouble: Failed, Err: fault.New(fault.Failed, "%s", row.Failure.Message)}
}

func (b *Executor) failure(row report.Row, err error, mark engine.Mark, isCheck bool) Result {
	result := Result{Text: b.cleared(explain(engine.FailureOf(err))), Row: row, Trouble: b.troubleOf(err), Err: err}
	counts := b.caller == MCP && isCheck && fault.Is(err, fault.Failed)
	if result.Trouble != Fatal && !counts {
		b.session.Recover(mark)
	}
	return result
}

func (b *Executor) troubleOf(err error) Trouble {
	cause := fault.Of(err)
	switch {
	case errors.Is(err, errGivenUp):
		return Failed
	case context.Cause(b.session.Context()) != nil,
		slices.Contains([]fault.Kind{fault.OutOfBudget, fault.Interrupted, fault.Escalated}, cause.Kind),
		cause.Kind == fault.AppDown && cause.Code != fault.NotLaunched:
		return Fatal
	case cause.Code == fault.NotFound || cause.Code == "ambiguous":
		return Unresolved
	}
	return Failed
}

// explain leaves out what a caller knows or cannot open: the source line and the files.
func explain(failure *report.Failure) string {
	lines := []string{failure.Message}
	for _, detail := range [][2]string{{"wanted", failure.Wanted}, {"seen", failure.Seen}, {"near", strings.Join(failure.Near, ", ")}} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+detail[1])
		}
	}
	return strings.Join(lines, "\n")
}

// describe gives what a call returned, else what its row says.
func (b *Executor) describe(row report.Row, value starlark.Value) string {
	text, isText := value.(starlark.String)
	switch {
	case replay.IsHandle(value.Type()):
		return fmt.Sprintf("%s\nIts name is %q.", row.Result, b.handles.NameOf(value))
	case value == starlark.None || row.Kind == "check" || row.Kind == "note":
		return row.Result
	case isText:
		return string(text)
	}
	return encodeValue(value)
}

// picture photographs the screen, with secrets painted over, and writes no row.
func (b *Executor) picture() *image.RGBA {
	var picture *image.RGBA
	// The row's own screenshot has just been taken, so an error here costs only the picture.
	_ = b.session.WithCall("a look", func(c *engine.Call) error {
		app, err := c.Apps().CurrentOrScreen()
		if err == nil {
			picture, err = c.Apps().Picture(app)
		}
		return err
	})
	return picture
}

// encodeValue returns a value as JSON, or as it prints when JSON cannot hold it.
func encodeValue(value starlark.Value) string {
	if text, err := script.EncodeJSON(value); err == nil {
		return text
	}
	return value.String()
}
