// Package decl describes builtins as data. One signature drives argument
// binding, the static check, the reference, editor help and tool schemas.
package decl

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/report/redact"
)

// Effect is what a call does. It decides where the call is allowed and whether it writes a row.
type Effect int

const (
	// Builds makes a value. It is allowed anywhere and writes no row.
	Builds Effect = iota
	// Declares describes a scenario, at the top level of a file. It writes no row.
	Declares
	// Arranges controls when and how a function runs. It writes no row.
	Arranges
	// Notes adds to the report, or pauses.
	Notes
	// Reads returns some state without changing it.
	Reads
	// Checks makes an assertion.
	Checks
	// Acts changes something. It takes timeout= and expect=.
	Acts
)

// IsRow reports whether a call with this effect writes a row.
func (e Effect) IsRow() bool { return e >= Notes }

// Offer says who may call a builtin as a tool.
type Offer int

const (
	// NotOffered builtins are for scenarios only.
	NotOffered Offer = iota
	// Offered builtins are tools for the agent and for MCP clients.
	Offered
	// StartsPrograms builtins are tools for MCP clients, and for the agent when tools.allow lists them.
	StartsPrograms
	// Restricted builtins are tools only when tools.allow lists them.
	Restricted
)

// Signature describes a builtin, apart from its implementation.
type Signature struct {
	// Name is "click", or "atspi.press" for a member of a module or of a type.
	Name string
	// Alias is an older name that the builtin also answers to.
	Alias string
	// IsAlias marks the copy of a signature that has the older name. Its Alias is the current name.
	IsAlias bool
	// Method is set when the name's first part is a type ("locator.nth").
	Method bool
	// Group is the heading under which the reference lists it.
	Group   string
	Doc     string
	Example string
	Params  []Param
	Returns Type // the zero Type for None
	Effect  Effect
	Offer   Offer
	// ReadsData allows the call at the top level of a suite or a library.
	ReadsData bool
	// Pollable allows an action inside eventually, because it is mostly used to read state.
	Pollable bool
	// NeverLeftOut keeps an action in every run of kasmstar mutate, because it sets the scenario up or tears it down.
	NeverLeftOut bool
	// Passive marks an action that gives an app nothing to do. What an app does after it is put down to the action before.
	Passive bool
	// MustUse makes it a mistake to drop the result.
	MustUse bool

	// The static check reads these.

	// Callback is set when the builtin calls a function that it is given.
	Callback *Callback
	// Structure is the builtin's part in the layout of a scenario, if it has one.
	Structure Structure
	// ReadsSecret is set when the first argument names a variable that holds a secret.
	ReadsSecret bool
	// AlwaysFails is set for a check that never passes.
	AlwaysFails bool
	// ListsEvents is set when an empty result is normal, so that a loop over it may check nothing.
	ListsEvents bool

	// The agent's tools, replay.star and the REPL read these.

	// ToolModule is the module that represents the builtin in a list of tools, if
	// that is not the first part of its name.
	ToolModule string
	// ReturnsPicture adds a screenshot to the tool's answer.
	ReturnsPicture bool
	// Prints makes the REPL show the row's result.
	Prints bool
	// OnlyWaits keeps a call in replay.star, though it neither acts nor checks. The
	// engine assumes that a method with OnlyWaits waits for an app to exit.
	OnlyWaits bool
	// AwaitsCondition keeps a check in replay.star. Other checks compare values that
	// were computed beforehand, so they would check nothing there.
	AwaitsCondition bool
	// ReplayAs names the builtin that does the same with a locator in place of this
	// one's coordinates or description.
	ReplayAs string
}

// Callback describes a function that a builtin calls.
type Callback struct {
	// Param is the parameter that takes the function.
	Param  string
	Result ResultUse
	// CaptureAdvice is set when the function runs after the call has returned. It says
	// what to write instead of capturing a loop variable.
	CaptureAdvice string
}

// ResultUse is what a builtin does with the result of its callback.
type ResultUse int

const (
	// ResultReturned means that the builtin returns the result to the scenario.
	ResultReturned ResultUse = iota
	// ResultDropped means that the builtin ignores the result.
	ResultDropped
	// ResultPolled means that the result decides whether the function is called again. None counts as success.
	ResultPolled
	// ResultUnchecked means that the result is not an assertion, so returning a bool or a condition is a mistake.
	ResultUnchecked
)

// Structure is a builtin's part in the layout of a scenario.
type Structure int

const (
	// DescribesScenario ends the part of a script that discovery evaluates.
	DescribesScenario Structure = iota + 1
	// DeclaresTest makes its file a suite. It has the parameters name and cases.
	DeclaresTest
	// NamesStep is a step in the report's outline. It has the parameter name.
	NamesStep
	// NamesCheck is a check in the report's outline. It has the parameter name.
	NamesCheck
	// DeclaresHook is given a function that runs around each test, and that need not check anything.
	DeclaresHook
)

// Passing is how an argument may be passed.
type Passing int

const (
	// Either is by position or by keyword.
	Either Passing = iota
	// Keyword is by keyword only.
	Keyword
	// Rest takes the remaining positional arguments, each of the parameter's type.
	Rest
	// RestKeywords takes the remaining keyword arguments.
	RestKeywords
)

// Param is one parameter.
type Param struct {
	Name string
	Type Type
	Doc  string
	// Default is nil for a required parameter. A default of None makes None acceptable.
	Default starlark.Value
	Passing Passing
	// FromCaller is set for a path that is relative to the calling file's folder.
	// Type.File implies it.
	FromCaller bool
	// ForModel is set for text that a model must interpret.
	ForModel bool
	// ReadsFile is set for a path whose content the call reveals. A tool has the
	// parameter only if its caller may read files.
	ReadsFile bool
	// Suspect returns the warning about a value that is valid and probably not what was meant, or nil.
	Suspect func(starlark.Value) *Warning
	// AddSecrets gives the redactor the credentials in a value, before the call is recorded.
	AddSecrets func(starlark.Value, *redact.Redactor)
	// Shown returns what a row shows in place of a value that holds credentials.
	Shown func(starlark.Value) starlark.Value
}

// IsCallerPath reports whether the argument is a path relative to the calling file's folder.
func (p Param) IsCallerPath() bool { return p.FromCaller || p.Type.File }

// Required reports whether a call must give the parameter.
func (p Param) Required() bool { return p.Default == nil && p.Passing < Rest }

// Param returns the parameter of that name.
func (s Signature) Param(name string) (Param, bool) {
	i := slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		return Param{}, false
	}
	return s.Params[i], true
}

// ToolName returns the name under which the builtin is a tool.
func (s Signature) ToolName() string { return strings.ReplaceAll(s.Name, ".", "_") }

// String formats the signature like the head of a Starlark def.
func (s Signature) String() string {
	var params []string
	starred := false
	for _, p := range s.Params {
		if p.Passing == Keyword && !starred {
			params = append(params, "*")
		}
		starred = starred || p.Passing != Either
		params = append(params, p.String())
	}
	return s.Name + "(" + strings.Join(params, ", ") + ")"
}

func (p Param) String() string {
	switch {
	case p.Passing == Rest:
		return "*" + p.Name
	case p.Passing == RestKeywords:
		return "**" + p.Name
	case p.Default != nil:
		return p.Name + " = " + p.Default.String()
	}
	return p.Name
}
