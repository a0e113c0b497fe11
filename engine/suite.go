package engine

import (
	"cmp"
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
	setups    []Setup
	testNames map[string]bool
	testFns   map[*starlark.Function]bool
	// cutAt is the line of the declaration that holds only the running test's case, or 0.
	cutAt int32

	beforeEach, afterEach []hook
}

// Test is one scenario of a suite.
type Test struct {
	Name string
	Fn   starlark.Callable
	Args starlark.Tuple
	// Case counts a test's cases from 1. It is 0 for a test with none.
	Case int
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
	if v.session.isAnotherTest(test.Name) {
		return nil
	}
	test.line, test.origin = v.session.topLevelLine(), v.session.here()
	return v.session.addTest(test)
}

func (s *Session) topLevelLine() int32 { return scriptFrames(s.thread.CallStack())[0].Pos.Line }

// isAnotherTest reports whether the session runs something other than the named test, and so need not declare it.
func (s *Session) isAnotherTest(name string) bool {
	return s.declared.frozen && name != s.scenario.Test
}

// RunningTest returns the name of the only test that needs declaring, or "" if all do. onlyCase is set if the
// declaration in progress has been given only that test's case.
func (v Flow) RunningTest() (name string, onlyCase bool) {
	s := v.session
	if !s.declared.frozen || !s.declared.declaring || script.InLibrary(s.thread) {
		return "", false
	}
	return s.scenario.Test, s.declared.cutAt == s.topLevelLine()
}

func (s *Session) addTest(test Test) error {
	if s.declared.testNames == nil {
		s.declared.testNames, s.declared.testFns = map[string]bool{}, map[*starlark.Function]bool{}
	}
	if s.declared.testNames[test.Name] {
		return fault.New(fault.Scenario, "the test %q is defined twice: give one another name", test.Name)
	}
	s.declared.testNames[test.Name] = true
	if fn, ok := test.Fn.(*starlark.Function); ok {
		s.declared.testFns[fn] = true
	}
	s.declared.tests = append(s.declared.tests, test)
	return nil
}

// declareSuite evaluates a suite's top level and lists its tests in the order
// in which they are written.
func (s *Session) declareSuite(file *script.File) error {
	d := &s.declared
	d.declaring, d.isSuite, d.defaults = true, true, ScenarioOf(s.scenario.File)
	defer func() { d.declaring = false }()
	if file.IsExcerpt() {
		d.cutAt = s.scenario.Excerpt.CutAt
	}
	globals, err := file.Exec(s.thread, s.predeclared)
	if err != nil {
		return err
	}
	for _, name := range file.Tests() {
		fn, ok := globals[name].(*starlark.Function)
		if !ok {
			return fault.New(fault.Scenario, "%s is defined as a test, but the name is then reassigned, or its def never runs", name)
		}
		if s.isAnotherTest(name) || d.uses(fn) {
			continue
		}
		if err := s.addDefinedTest(name, fn); err != nil {
			return s.locateError(fault.Of(err), starlark.CallStack{{Name: name, Pos: fn.Position()}})
		}
	}
	if len(d.tests) == 0 && !d.frozen {
		return fault.New(fault.Scenario, "%s is a suite, and declares no test", s.scenario.File)
	}
	slices.SortStableFunc(d.tests, func(a, b Test) int { return cmp.Compare(a.line, b.line) })
	return nil
}

// uses reports whether a declaration was given the function.
func (d *declarations) uses(fn *starlark.Function) bool {
	return d.testFns[fn] || slices.ContainsFunc(d.setups, func(s Setup) bool { return s.Fn == fn || s.Teardown == fn })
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
	scenario.Locks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(scenario.Locks, overrides.Locks))))
	if overrides.TestRail != nil {
		scenario.TestRail = overrides.TestRail
	}
	scenario.Timeout = cmp.Or(overrides.Timeout, scenario.Timeout)
	scenario.Retries, scenario.XFail, scenario.Skip = overrides.Retries, overrides.XFail, overrides.Skip
	return scenario
}

func (s *Session) runTest(file *script.File) error {
	i := slices.IndexFunc(s.declared.tests, func(t Test) bool { return t.Name == s.scenario.Test })
	if i < 0 {
		return s.noLongerDeclared(file)
	}
	test := s.declared.tests[i]
	for _, warning := range test.Warnings {
		s.warn(test.origin, warning)
	}
	if s.scenario.Skip != "" {
		return fault.New(fault.Skipped, "%s", s.scenario.Skip)
	}
	s.recordOutline(file, test.Fn)
	return s.callWithHooks(test)
}

func (s *Session) noLongerDeclared(file *script.File) error {
	return fault.New(fault.Scenario, "%s no longer declares %q: a test's name must be the same each time that the file runs",
		file.Path, s.scenario.Test)
}
