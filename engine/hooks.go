package engine

import (
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/report"
)

// hook is a function that runs before or after each test of a suite.
type hook struct {
	fn starlark.Callable
	// step is what the record shows for it.
	step report.Group
}

// DeclareBeforeEach adds a function that runs before each test of the suite.
func (v Flow) DeclareBeforeEach(fn starlark.Callable) error {
	return v.session.declareHook(&v.session.declared.beforeEach, "before_each", fn)
}

// DeclareAfterEach adds a function that runs after each test of the suite.
func (v Flow) DeclareAfterEach(fn starlark.Callable) error {
	return v.session.declareHook(&v.session.declared.afterEach, "after_each", fn)
}

func (s *Session) declareHook(hooks *[]hook, builtin string, fn starlark.Callable) error {
	if err := s.requireSuiteTopLevel(builtin); err != nil {
		return err
	}
	if !acceptsArguments(fn, 0) {
		return fault.New(fault.Scenario, "%s calls %s with no argument, but that function requires one", builtin, fn.Name())
	}
	step := report.Group{Name: builtin, Hook: true}
	if fn.Name() != "lambda" {
		step.Name += ": " + fn.Name()
	}
	step.Source, _, _ = s.describeStack(s.thread.CallStack())
	*hooks = append(*hooks, hook{fn, step})
	return nil
}

// callWithHooks calls a test between its file's hooks. The after_each hooks are deferred, so they run after the test's
// own deferred functions and before those of before_each.
func (s *Session) callWithHooks(test Test) error {
	var testErr error
	beforeErr := s.runBeforeEach()
	for _, after := range s.declared.afterEach {
		s.flow.deferred = append(s.flow.deferred, func() error { return s.runAfterEach(after, testErr) })
	}
	if testErr = beforeErr; testErr == nil {
		_, testErr = s.CallTestFunction(test.Fn, test.Args...)
	}
	return testErr
}

func (s *Session) runBeforeEach() error {
	for _, before := range s.declared.beforeEach {
		mark := s.Mark()
		_, err := s.runStep(before.step, before.fn, nil)
		if s.scenario.XFail != "" && (fault.Is(err, fault.Failed) || err == nil && s.FailedSince(mark)) {
			return s.Classify(fault.New(fault.Blocked, "%s failed, and xfail applies only to the test itself", before.step.Name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runAfterEach returns the hook's error only if it is the test's first problem. Otherwise just its step records it.
func (s *Session) runAfterEach(after hook, testErr error) error {
	hasProblem := testErr != nil && !fault.Is(testErr, fault.Skipped) || s.FailedSince(Mark{})
	_, err := s.runStep(after.step, after.fn, nil)
	if hasProblem && s.scenario.XFail == "" {
		return nil
	}
	return err
}
