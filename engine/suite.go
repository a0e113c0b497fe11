package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
)

// declarations holds what a file's top level has declared.
type declarations struct {
	// declaring is set while only declarations are allowed.
	declaring bool
	isSuite   bool
	// frozen is set once the scenario runs. From then on scenario(...) does not change what was discovered.
	frozen         bool
	scenarioCalled bool
	// defaults holds what scenario(...) declared for every test of a suite.
	defaults  Scenario
	tests     []Test
	setups    []Test
	testNames map[string]bool
}

// Test is one scenario of a suite.
type Test struct {
	Name string
	Fn   starlark.Callable
	Args starlark.Tuple
	// Overrides holds the test's own settings, which are merged with those of its file.
	Overrides Scenario
	// Warnings holds the warnings about the declaration. They are given when the test runs.
	Warnings []decl.Warning
	origin   Origin
	line     int32
}

// DeclareScenario applies a call of scenario(...).
func (v Flow) DeclareScenario(change func(*Scenario)) error {
	s := v.session
	if len(scriptFrames(s.thread.CallStack())) != 1 || script.InLibrary(s.thread) {
		return fault.New(fault.Scenario, "scenario(...) belongs at the top level of the scenario's own file")
	}
	if s.declared.scenarioCalled {
		return fault.New(fault.Scenario, "scenario(...) is called twice")
	}
	s.declared.scenarioCalled = true
	if s.declared.isSuite {
		change(&s.declared.defaults)
	} else if !s.declared.frozen {
		change(&s.scenario)
	}
	return nil
}

func (s *Session) requireSuiteTopLevel(builtin string) error {
	if d := s.declared; !d.declaring || !d.isSuite || script.InLibrary(s.thread) {
		return fault.New(fault.Scenario, "%s(...) belongs at the top level of a suite", builtin)
	}
	return nil
}

// DeclareTest adds a test to the suite.
func (v Flow) DeclareTest(test Test) error {
	if err := v.session.requireSuiteTopLevel("test"); err != nil {
		return err
	}
	test.line = scriptFrames(v.session.thread.CallStack())[0].Pos.Line
	test.origin = v.session.here()
	return v.session.addTest(test)
}

func (s *Session) addTest(test Test) error {
	if s.declared.testNames == nil {
		s.declared.testNames = map[string]bool{}
	}
	if s.declared.testNames[test.Name] {
		return fault.New(fault.Scenario, "the test %q is defined twice: give one another name", test.Name)
	}
	s.declared.testNames[test.Name] = true
	s.declared.tests = append(s.declared.tests, test)
	return nil
}

// DeclareSetup adds work that runs once for the suite, and returns the function
// through which tests get its data.
func (v Flow) DeclareSetup(fn starlark.Callable) (starlark.Value, error) {
	s := v.session
	if err := s.requireSuiteTopLevel("setup"); err != nil {
		return nil, err
	}
	setup := Test{Name: fn.Name(), Fn: fn}
	if setup.Name == "lambda" || slices.ContainsFunc(s.declared.setups, func(t Test) bool { return t.Name == setup.Name }) {
		setup.Name = fmt.Sprintf("setup-%d", len(s.declared.setups)+1)
	}
	s.declared.setups = append(s.declared.setups, setup)
	getData := func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 0); err != nil {
			return nil, err
		}
		data, err := s.setupData(setup)
		if err != nil {
			return nil, err
		}
		return script.DecodeJSON(string(data))
	}
	return starlark.NewBuiltin(setup.Name, getData), nil
}

func (s *Session) setupData(setup Test) (json.RawMessage, error) {
	switch {
	case s.declared.declaring || s.options.Setup == nil:
		return nil, fault.New(fault.Scenario, "the setup %s is for tests to call, and not for the top level", setup.Name)
	case s.scenario.Setup && s.scenario.Test == setup.Name:
		return nil, fault.New(fault.Scenario, "the setup %s asks for its own data", setup.Name)
	}
	scenario := s.scenarioFor(setup)
	scenario.Setup, scenario.TestRail = true, nil
	data, err := s.options.Setup(s.Context(), scenario)
	if stopped := context.Cause(s.Context()); stopped != nil {
		return nil, stopped
	}
	if fault.Is(err, fault.Skipped) {
		return nil, fault.New(fault.Skipped, "the setup %s was skipped: %s", setup.Name, err.Error())
	}
	if err != nil {
		return nil, fault.New(fault.Blocked, "the setup %s did not pass: %s", setup.Name, err.Error())
	}
	return data, nil
}

// declareSuite evaluates a suite's top level and lists its tests in the order
// in which they are written.
func (s *Session) declareSuite(file *script.File) error {
	d := &s.declared
	d.declaring, d.isSuite, d.defaults = true, true, ScenarioOf(s.scenario.File)
	defer func() { d.declaring = false }()
	globals, err := file.Exec(s.thread, s.predeclared)
	if err != nil {
		return err
	}
	for _, name := range file.Tests() {
		fn, ok := globals[name].(*starlark.Function)
		isFn := func(t Test) bool { return t.Fn == starlark.Callable(fn) }
		if !ok {
			return fault.New(fault.Scenario, "%s is defined as a test, and is then bound to something else or never reached", name)
		}
		if slices.ContainsFunc(d.tests, isFn) || slices.ContainsFunc(d.setups, isFn) {
			continue
		}
		if err := s.addDefinedTest(name, fn); err != nil {
			return s.locateError(fault.Of(err), starlark.CallStack{{Name: name, Pos: fn.Position()}})
		}
	}
	if len(d.tests) == 0 {
		return fault.New(fault.Scenario, "%s is a suite, and declares no test", s.scenario.File)
	}
	slices.SortStableFunc(d.tests, func(a, b Test) int { return cmp.Compare(a.line, b.line) })
	return nil
}

func (s *Session) addDefinedTest(name string, fn *starlark.Function) error {
	if fn.NumParams() > 0 && fn.ParamDefault(0) == nil && !fn.HasVarargs() && !fn.HasKwargs() {
		return fault.New(fault.Scenario, "%s takes an argument: give it some with test(%s, cases = [...])", name, name)
	}
	return s.addTest(Test{Name: name, Fn: fn, line: fn.Position().Line})
}

// scenarioFor merges a test's own settings with the defaults of its file.
func (s *Session) scenarioFor(test Test) Scenario {
	scenario, overrides := s.declared.defaults, test.Overrides
	scenario.Name, scenario.Test = scenario.Name+"."+test.Name, test.Name
	scenario.Tags = slices.Clone(scenario.Tags)
	for _, tag := range overrides.Tags {
		if !slices.Contains(scenario.Tags, tag) {
			scenario.Tags = append(scenario.Tags, tag)
		}
	}
	if overrides.TestRail != nil {
		scenario.TestRail = overrides.TestRail
	}
	scenario.Timeout = cmp.Or(overrides.Timeout, scenario.Timeout)
	scenario.Retries, scenario.XFail, scenario.Skip = overrides.Retries, overrides.XFail, overrides.Skip
	return scenario
}

func (s *Session) runTest(file *script.File) (json.RawMessage, error) {
	tests := s.declared.tests
	if s.scenario.Setup {
		tests = s.declared.setups
	}
	i := slices.IndexFunc(tests, func(t Test) bool { return t.Name == s.scenario.Test })
	if i < 0 {
		return nil, fault.New(fault.Scenario, "%s no longer declares %q: a test's name must be the same at each evaluation",
			s.scenario.File, s.scenario.Test)
	}
	test := tests[i]
	for _, warning := range test.Warnings {
		s.warn(test.origin, warning)
	}
	if s.scenario.Skip != "" {
		return nil, fault.New(fault.Skipped, "%s", s.scenario.Skip)
	}
	s.recordOutline(file, test.Fn)
	if !s.scenario.Setup {
		_, err := s.CallTestFunction(test.Fn, test.Args...)
		return nil, err
	}
	value, err := s.Flow().CallFunction(test.Fn)
	if err != nil {
		return nil, err
	}
	encoded, err := script.EncodeJSON(value)
	if err != nil {
		return nil, fault.New(fault.Scenario, "the setup %s must return data that JSON can hold: %s", test.Name, err.Error())
	}
	return json.RawMessage(encoded), nil
}
