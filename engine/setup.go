package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
	"kasmstar/report/redact"
)

// Setup is work that tests share.
type Setup struct {
	Fn starlark.Callable
	// Teardown may be nil.
	Teardown starlark.Callable
	// WholeRun is set if the tests of every file share it.
	WholeRun bool

	name string
	// library is the path of the library that declares it, or "" for the scenario's own file.
	library string
	// sharedAs is Scenario.SharedAs.
	sharedAs string
}

// DeclareSetup adds a setup, and returns the function through which tests get its data.
func (v Flow) DeclareSetup(setup Setup) (starlark.Value, error) {
	s := v.session
	if script.InLibrary(s.thread) {
		if !setup.WholeRun {
			return nil, fault.New(fault.Scenario,
				`setup(...) belongs at the top level of a suite; to share it from a library, add scope = "run"`)
		}
		setup.library = script.LoadingFile(s.thread)
		setup.sharedAs = script.FileID(setup.library)
	} else if err := s.requireSuiteTopLevel("setup"); err != nil {
		return nil, err
	} else if setup.WholeRun {
		setup.sharedAs = script.FileID(s.scenario.File)
	}
	if setup.Teardown != nil && !acceptsArguments(setup.Teardown, 1) {
		return nil, fault.New(fault.Scenario, "the teardown %s must take one argument: the setup's data", setup.Teardown.Name())
	}
	setup.name = s.declared.nameFor(setup)
	s.declared.setups = append(s.declared.setups, setup)
	getData := func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 0); err != nil {
			return nil, err
		}
		if err := s.checkMayUse(setup); err != nil {
			return nil, err
		}
		return s.setupData(setup)
	}
	return starlark.NewBuiltin(setup.name, getData), nil
}

// nameFor returns a name that is unique in the setup's file, whatever else the scenario has loaded.
func (d *declarations) nameFor(setup Setup) string {
	name, number := setup.Fn.Name(), 1
	isTaken := name == "lambda"
	for _, other := range d.setups {
		if other.library == setup.library {
			number++
			isTaken = isTaken || other.name == name
		}
	}
	if isTaken {
		return fmt.Sprintf("setup-%d", number)
	}
	return name
}

// acceptsArguments reports whether a function may be called with that many positional arguments.
func acceptsArguments(callable starlark.Callable, count int) bool {
	fn, ok := callable.(*starlark.Function)
	if !ok {
		return true
	}
	named := fn.NumParams()
	for _, collects := range []bool{fn.HasVarargs(), fn.HasKwargs()} {
		if collects {
			named--
		}
	}
	positional := named - fn.NumKwonlyParams()
	for i := min(count, positional); i < named; i++ {
		if fn.ParamDefault(i) == nil {
			return false
		}
	}
	return count <= positional || fn.HasVarargs()
}

func (s *Session) isRunning(setup Setup) bool {
	return s.scenario.Setup && s.scenario.Test == setup.name && s.scenario.SharedAs == setup.sharedAs
}

func (s *Session) checkMayUse(setup Setup) error {
	switch {
	case s.isDeclaring():
		return fault.New(fault.Scenario, "the setup %s cannot be called at the top level: call it in a test", setup.name)
	case s.options.Setup == nil || s.scenario.File == "":
		return fault.New(fault.Scenario, "the setup %s runs only for a scenario's file: here, call its function yourself", setup.name)
	case s.isRunning(setup) && !s.scenario.Teardown:
		return fault.New(fault.Scenario, "the setup %s calls itself", setup.name)
	case s.scenario.SharedAs != "" && !setup.WholeRun:
		return fault.New(fault.Scenario, `the setup %s lasts for the whole run, and cannot use %s, which ends with its file: `+
			`give both scope = "run"`, s.scenario.Test, setup.name)
	}
	return nil
}

func (s *Session) scenarioForSetup(setup Setup) Scenario {
	var scenario Scenario
	if setup.library == "" {
		scenario = s.scenarioFor(Test{Name: setup.name})
	} else {
		// It takes nothing from the file that asks, because that may be another one in the next run.
		scenario = ScenarioOf(setup.library)
		scenario.Name, scenario.Test = scenario.Name+"."+setup.name, setup.name
	}
	scenario.Setup, scenario.SharedAs, scenario.HasTeardown, scenario.TestRail = true, setup.sharedAs, setup.Teardown != nil, nil
	return scenario
}

func (s *Session) setupData(setup Setup) (starlark.Value, error) {
	data, err := s.options.Setup(s.Context(), s.scenarioForSetup(setup))
	if stopped := context.Cause(s.Context()); stopped != nil {
		return nil, stopped
	}
	if fault.Is(err, fault.Skipped) {
		return nil, fault.New(fault.Skipped, "the setup %s was skipped: %s", setup.name, err.Error())
	}
	if err != nil {
		return nil, fault.New(fault.Blocked, "the setup %s did not pass: %s", setup.name, err.Error())
	}
	var result setupResult
	if err := json.Unmarshal(data, &result); err != nil {
		return nil, err
	}
	s.options.Redactor.AddLearned(result.Secrets)
	return script.DecodeJSON(string(result.Value))
}

// setupResult is what passes from a setup's process to those of its tests. It is never written to the record.
type setupResult struct {
	Value json.RawMessage
	// Secrets include the cookies and tokens that the setup has met, which Value may hold.
	Secrets []redact.Learned
}

// declareSetups evaluates the file that declares the scenario's setup, and returns it. For a setup of a library that is
// only the library, because the top level of a script would act.
func (s *Session) declareSetups(file *script.File) (*script.File, error) {
	for _, library := range file.WithLibraries()[1:] {
		if script.FileID(library.Path) == s.scenario.SharedAs {
			return library, library.ExecAsLibrary(s.thread, s.predeclared)
		}
	}
	if !file.IsSuite() {
		return file, nil
	}
	return file, s.declareSuite(file)
}

// runSetup runs a scenario that is a setup or a teardown. It returns a setup's data.
func (s *Session) runSetup(file *script.File) (json.RawMessage, error) {
	file, err := s.declareSetups(file)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(s.declared.setups, s.isRunning)
	if i < 0 || s.scenario.Teardown && s.declared.setups[i].Teardown == nil {
		return nil, s.noLongerDeclared(file)
	}
	setup := s.declared.setups[i]
	if s.scenario.Teardown {
		s.recordOutline(file, setup.Teardown)
		value, err := s.setupData(setup)
		if err == nil {
			_, err = s.CallTestFunction(setup.Teardown, value)
		}
		return nil, err
	}
	s.recordOutline(file, setup.Fn)
	value, err := s.Flow().CallFunction(setup.Fn)
	if err != nil {
		return nil, err
	}
	encoded, err := script.EncodeJSON(value)
	if err != nil {
		return nil, fault.New(fault.Scenario, "the setup %s must return data that JSON can hold: %s", setup.name, err.Error())
	}
	return json.Marshal(setupResult{Value: json.RawMessage(encoded), Secrets: s.options.Redactor.Learned()})
}
