package elements

import (
	"errors"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

func holdKeyBuiltin() engine.Builtin {
	keysType := decl.OneOrList(chordType)
	validateEach := keysType.Validate
	keysType.Validate = func(value starlark.Value) error {
		if len(decl.Items(value)) == 0 {
			return errors.New("the list is empty, so no key would be held")
		}
		return validateEach(value)
	}
	return kit.Define(decl.Signature{
		Name: "hold_key", Effect: decl.Acts, Returns: decl.Any,
		// Leaving it out would also leave out the function's checks.
		NeverLeftOut: true, Callback: &decl.Callback{Param: "fn", Result: decl.ResultUnchecked},
		Doc: "Holds keys down while a function runs, and returns the function's result. The keys are released even if the function fails.",
		Params: []decl.Param{
			kit.Required("keys", keysType, `A key or modifiers, such as "shift", "ctrl+shift" or "space", or a list of them.`),
			kit.Required("fn", decl.Function, "The function to run while the keys are down."),
		},
		Example: `hold_key("shift", lambda: click("Last row"))`,
	}, holdKey)
}

func holdKey(c *engine.Call) (starlark.Value, error) {
	var keys []ui.Key
	for _, text := range c.Texts("keys") {
		chord, _ := ui.ParseChord(text) // already validated by the parameter's type
		keys = append(append(keys, chord.Modifiers...), chord.Key)
	}
	c.Row.Result = "held and released"
	return c.HoldKeys(keys, c.Function("fn"))
}

// withoutHeldKeys makes a builtin lift the held keys, which would change the text that it types.
func withoutHeldKeys(run func(*engine.Call) (starlark.Value, error)) func(*engine.Call) (starlark.Value, error) {
	return func(c *engine.Call) (starlark.Value, error) { return c.WithoutHeldKeys(run) }
}
