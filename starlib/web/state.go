package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/backends/host/shell"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var stateParam = decl.Param{
	Name: "state", Default: starlark.None, Passing: decl.Keyword,
	Type: decl.Type{Name: "secret or string", Accepts: decl.Text.Accepts, Validate: func(value starlark.Value) error {
		_, err := parseState(decl.TextOf(value))
		return err
	}},
	Doc: "A saved sign-in state from web.state. The player gets its cookies and storage before the page loads.",
	AddSecrets: func(value starlark.Value, r *redact.Redactor) {
		text, _ := files.Decode([]byte(decl.TextOf(value))) // Validate reports the error
		r.AddState(cmp.Or(text, decl.TextOf(value)))
	},
	Shown: func(starlark.Value) starlark.Value { return hidden },
}

// parseState decodes first, because files.read gives a saved state's bytes as they are.
func parseState(saved string) (web.State, error) {
	text, err := files.Decode([]byte(saved))
	if err != nil {
		return web.State{}, err
	}
	return web.ParseState(text)
}

func stateBuiltins() []engine.Builtin {
	return []engine.Builtin{{Timeout: kit.LaunchTimeout, Run: readState, Signature: decl.Signature{
		Name: "web.state", Effect: decl.Reads, Returns: kit.SecretType, MustUse: true,
		Doc: "Returns the browser's storage state, so that other tests can reuse a sign-in through browse(state=). " +
			"The state is a secret. It has the current player's cookies, localStorage and IndexedDB, " +
			"and the current page's sessionStorage.",
		Params: []decl.Param{engine.TimeoutParam},
		Example: stubbedSiteExample + "web.eval(\"localStorage.user = 'ann'\")\n" +
			"browse(\"http://localhost/\", player = \"other\", state = web.state())\n" +
			`expect_equal(web.eval("localStorage.user"), "ann")`,
	}}}
}

func readState(c *engine.Call) (starlark.Value, error) {
	tab, err := settledTab(c)
	if err != nil {
		return nil, err
	}
	var state web.State
	var leftOut []string
	err = c.Wait(engine.Goal{Wanted: "the player's cookies and storage", Look: func() (err error) {
		ctx, cancel := kit.CallContext(c)
		defer cancel()
		state, leftOut, err = tab.State(ctx)
		return err
	}})
	if err != nil {
		return nil, storageFailure(err)
	}
	encoded, err := json.Marshal(state)
	if err != nil {
		return nil, err
	}
	if len(encoded) > shell.MaxOutput { // files.read could not read it back
		return nil, fault.New(fault.Scenario,
			"the state has over %d MiB; remove what is not needed with web.eval first", shell.MaxOutput>>20)
	}
	c.Env().Redactor().AddState(string(encoded))
	c.Record().NoteSecretInApp()
	for _, part := range leftOut {
		c.Record().Note("web.state left out " + part)
	}
	c.Row.Result = fmt.Sprintf("%s, and the storage of %s",
		kit.Pluralize(len(state.Cookies), "cookie", "cookies"), kit.Pluralize(len(state.Origins), "origin", "origins"))
	return kit.SecretValue(string(encoded), "web.state()"), nil
}

// restoreState gives browse's state=, if it has one, to the player of a blank tab.
func restoreState(c *engine.Call, tab *web.Tab) error {
	if !c.Has("state") {
		return nil
	}
	state, err := parseState(c.Text("state"))
	if err != nil {
		return err
	}
	c.Record().NoteSecretInApp()
	ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Launch)
	defer cancel()
	return storageFailure(resources.ObstacleToFailure(tab.Restore(ctx, state)))
}

func storageFailure(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Failed, "the storage did not answer in time; a page may be in the middle of changing a database")
	}
	return err
}
