package tools

import (
	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
)

// Add offers tools that are the caller's own and no part of the language. They
// get schemas, checked arguments and rows as the others do.
func (b *Box) Add(builtins ...engine.Builtin) {
	if b.added == nil {
		b.added = map[string]*engine.Builtin{}
	}
	for _, builtin := range builtins {
		b.offered[builtin.ToolName()], b.added[builtin.Name] = builtin.Signature, &builtin
	}
}

// Expect writes out the expect= of the call that the take replaces, so that the
// replay checks what the scenario did.
func (t *Take) Expect(conditions starlark.Value) {
	if t.stop == nil {
		return
	}
	for _, condition := range decl.Items(conditions) {
		if source, ok := t.source(condition); ok && !needsModel(condition) {
			t.steps = append(t.steps, step{t.replay.session.Mark().Rows, "expect(" + source + ")"})
		}
	}
}
