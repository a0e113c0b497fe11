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

// maxResultRunes limits the text that a call returns.
const maxResultRunes = 30_000

// Status says whether a call worked, or how it failed.
type Status int

const (
	// OK means that the call worked.
	OK Status = iota
	// Malformed means that the arguments were invalid.
	Malformed
	// NotOffered means that the caller has no such tool.
	NotOffered
	// Unresolved means that a target had no match, or several.
	Unresolved
	// Failed means that the call was made and failed. The run continues.
	Failed
	// Fatal means that the run can no longer pass: an app crashed, a budget ran out, or the run was stopped.
	Fatal
)

// Result is the outcome of a call.
type Result struct {
	// Text is the return value or the explanation of the failure, with secrets redacted.
	Text    string
	Picture *image.RGBA
	// Row is the call's row. Its N is 0 when the call was refused.
	Row    report.Row
	Status Status
	Err    error
	// Finished is set when an MCP client has called finish.
	Finished bool
}

// Executor makes one caller's calls in a session.
type Executor struct {
	*Catalog
	session      *engine.Session
	replay       *replay.Builder
	handles      *replay.Handles
	snippetCount int
	// extra holds the tools that are not builtins of the language.
	extra map[string]*engine.Builtin
}

// Open returns an Executor for a caller. If only is not empty, it offers just the tools that only lists.
func Open(session *engine.Session, caller Caller, only []string) (*Executor, error) {
	catalog, err := NewCatalog(session.Language(), session.Env().Config().Tools.Allow, caller)
	if err == nil && len(only) > 0 {
		err = catalog.keepOnly(only)
	}
	if err != nil {
		return nil, err
	}
	builder := replay.Of(session)
	extra := map[string]*engine.Builtin{treeBuiltin.Name: &treeBuiltin, finishBuiltin.Name: &finishBuiltin}
	return &Executor{Catalog: catalog, session: session, replay: builder, handles: &builder.Handles, extra: extra}, nil
}

// Add offers extra tools that are not builtins of the language. They get schemas,
// argument checks and rows as the others do.
func (e *Executor) Add(builtins ...engine.Builtin) {
	for _, builtin := range builtins {
		e.offered[builtin.ToolName()], e.extra[builtin.Name] = builtin.Signature, &builtin
	}
}

// extraSignatures returns the signatures of a caller's tools that are not builtins of the language.
func extraSignatures(caller Caller) []decl.Signature {
	if caller == MCP {
		return []decl.Signature{treeBuiltin.Signature, snippetSignature, finishBuiltin.Signature}
	}
	return []decl.Signature{treeBuiltin.Signature}
}

// Call calls a tool. A failure does not affect the verdict, unless it is Fatal or is
// a failed check of an MCP client.
func (e *Executor) Call(name string, arguments []byte) Result {
	signature, err := e.find(name)
	if err != nil {
		return e.refusalResult(NotOffered, err)
	}
	call, err := e.invocation(signature, arguments)
	if err != nil {
		message := strings.TrimPrefix(err.Error(), signature.Name+": ")
		return e.refusalResult(Malformed, fault.New(fault.Scenario, "%s: %s", signature.ToolName(), message))
	}
	if signature.Name == snippetSignature.Name {
		args, _ := signature.Bind(call.Args, call.Kwargs) // invocation has checked them
		return e.runSnippet(args)
	}

	call.Actor, call.Action = report.Word(e.caller), "tool:"+signature.ToolName()+"("+e.handles.FormatArguments(call)+")"
	call.BeforeInput = e.replay.BeforeInput
	builtin := cmp.Or(e.extra[signature.Name], e.session.Builtin(signature.Name))
	mark := e.session.Mark()
	e.replay.BeforeCall(signature, call)
	row, value, err := e.session.Dispatch(builtin, call)
	if err == nil && row.Failure != nil {
		return e.failedCheckResult(row, mark)
	}
	if err != nil {
		return e.failureResult(row, err, mark, signature.Effect == decl.Checks)
	}
	result := Result{Row: row, Text: e.redactAndShorten(e.describe(row, value)), Finished: builtin == &finishBuiltin}
	if signature.ReturnsPicture {
		result.Picture = e.screenshot()
	}
	return result
}

// errCancelled ends one call without ending the run.
var errCancelled = errors.New("cancelled")

// CallContext is like Call, but cancels the call when ctx ends.
func (e *Executor) CallContext(ctx context.Context, name string, arguments []byte) (result Result) {
	e.runCancellable(ctx, "the caller cancelled it", func() { result = e.Call(name, arguments) })
	return result
}

// runCancellable runs work. If ctx ends first, it abandons the session's call in progress.
func (e *Executor) runCancellable(ctx context.Context, reason string, work func()) {
	abandoned := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		e.session.CancelCall(fault.New(fault.Scenario, "%w: %s", errCancelled, reason))
		close(abandoned)
	})
	if work(); !stop() {
		<-abandoned
		e.session.Resume()
	}
}

func (e *Executor) redactAndShorten(text string) string {
	text = e.session.Env().Redactor().Text(text)
	if short := report.Shorten(text, maxResultRunes); len(short) < len(text) {
		return short + fmt.Sprintf("\n(cut at %d characters)", maxResultRunes)
	}
	return text
}

func (e *Executor) refusalResult(status Status, err error) Result {
	return Result{Text: e.redactAndShorten(err.Error()), Status: status, Err: err}
}

// failedCheckResult is the result of a failed check(), which returns False where expect() returns an error.
func (e *Executor) failedCheckResult(row report.Row, mark engine.Mark) Result {
	if e.caller == Agent {
		e.session.Recover(mark)
	}
	return Result{
		Text: e.redactAndShorten(explainFailure(row.Failure)), Row: row, Status: Failed,
		Err: fault.New(fault.Failed, "%s", row.Failure.Message),
	}
}

func (e *Executor) failureResult(row report.Row, err error, mark engine.Mark, isCheck bool) Result {
	result := Result{Text: e.redactAndShorten(explainFailure(engine.FailureOf(err))), Row: row, Status: e.statusOf(err), Err: err}
	failsRun := e.caller == MCP && isCheck && fault.Is(err, fault.Failed)
	if result.Status != Fatal && !failsRun {
		e.session.Recover(mark)
	}
	return result
}

func (e *Executor) statusOf(err error) Status {
	cause := fault.Of(err)
	switch {
	case errors.Is(err, errCancelled):
		return Failed
	case context.Cause(e.session.Context()) != nil,
		slices.Contains([]fault.Kind{fault.OutOfBudget, fault.Interrupted, fault.Escalated}, cause.Kind),
		cause.Kind == fault.AppDown && cause.Code != fault.NotLaunched:
		return Fatal
	case cause.Code == fault.NotFound || cause.Code == "ambiguous":
		return Unresolved
	}
	return Failed
}

// explainFailure formats a failure. It omits the source line, which the caller knows, and the files, which it cannot open.
func explainFailure(failure *report.Failure) string {
	lines := []string{failure.Message}
	for _, detail := range [][2]string{{"wanted", failure.Wanted}, {"seen", failure.Seen}, {"near", strings.Join(failure.Near, ", ")}} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+detail[1])
		}
	}
	return strings.Join(lines, "\n")
}

// describe returns the text of a call's value. For None, a check or a note it returns the row's result.
func (e *Executor) describe(row report.Row, value starlark.Value) string {
	text, isText := value.(starlark.String)
	switch {
	case replay.IsHandle(value.Type()):
		return fmt.Sprintf("%s\nIts name is %q.", row.Result, e.handles.NameOf(value))
	case value == starlark.None || row.Kind == "check" || row.Kind == "note":
		return row.Result
	case isText:
		return string(text)
	}
	return encodeValue(value)
}

// screenshot captures the screen with secrets masked. It writes no row.
func (e *Executor) screenshot() *image.RGBA {
	var picture *image.RGBA
	// The call has just saved its own screenshot, so an error here only leaves the result without a picture.
	_ = e.session.WithCall("a read of the app", func(c *engine.Call) error {
		app, err := c.Apps().CurrentOrScreen()
		if err == nil {
			picture, err = c.Apps().CaptureSettled(app)
		}
		return err
	})
	return picture
}

// encodeValue returns a value as JSON, or in Starlark's notation if JSON cannot express it.
func encodeValue(value starlark.Value) string {
	if text, err := script.EncodeJSON(value); err == nil {
		return text
	}
	return value.String()
}
