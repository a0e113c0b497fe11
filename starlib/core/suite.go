package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

var (
	scenarioTimeoutType = decl.Type{Name: "duration", Accepts: decl.Duration.Accepts, Validate: func(value starlark.Value) error {
		d, err := decl.DurationOf(value)
		if err == nil && d == 0 {
			err = errors.New("the timeout must be greater than zero")
		}
		return err
	}}
	caseIDType = decl.Type{Name: "case id", Accepts: []string{"int", "string"}, Validate: func(value starlark.Value) error {
		_, err := parseCaseID(value)
		return err
	}}
	reasonType = decl.Type{Name: "bool or reason", Accepts: []string{"bool", "string"}}
	pointType  = decl.Type{
		Name: "(x, y)", Accepts: []string{"tuple", "list"}, Item: &decl.Count,
		Validate: func(value starlark.Value) error {
			if len(decl.Items(value)) != 2 {
				return fmt.Errorf("got %s, want (x, y)", value)
			}
			return nil
		},
	}

	tagsParam = kit.OptionalKeyword("tags", decl.OneOrList(kit.NonBlankString),
		"Tags for selecting tests with --tag, and for filtering the Runs view.")
	scenarioTimeoutParam = kit.OptionalKeyword("timeout", scenarioTimeoutType, "The time limit for the whole scenario.")
	testRailParam        = kit.OptionalKeyword("testrail", decl.OneOrList(caseIDType), `TestRail case ids, such as 123 or "C123".`)
	lockParam            = kit.OptionalKeyword("lock", decl.OneOrList(kit.NonBlankString),
		"The names of shared resources that it needs exclusively. Tests with the same lock never run at the same time.")
)

func suiteBuiltins() []engine.Builtin {
	return kit.Group("Structure",
		kit.Define(decl.Signature{
			Name: "scenario", Effect: decl.Declares,
			Structure: decl.DescribesScenario,
			Doc: "Sets the name, tags, timeout and other options of a script, or of every test in a suite. " +
				"Call it before any action.",
			Params: []decl.Param{
				kit.Optional("name", kit.NonBlankString, starlark.None, "The scenario's name. The default is the file's name."),
				kit.OptionalKeyword("app", decl.String, "The name of the app under test. The default is the first app that is launched."),
				kit.Keyword("type", decl.OneOf("type", report.Verification, report.Task, report.Discovery),
					starlark.String(report.Verification),
					"The kind of test. A verification passes or fails, a task succeeds or does not, and a discovery reports bugs."),
				kit.OptionalKeyword("version", decl.Type{Name: "string or int", Accepts: []string{"string", "int"}},
					"The version of the test itself, not of the app."),
				tagsParam, scenarioTimeoutParam,
				kit.OptionalKeyword("max_steps", decl.IntBetween(1, 1<<30), "The maximum number of rows (recorded calls) in the scenario."),
				kit.OptionalKeyword("points", decl.DictOf(pointType), "Named coordinates for by.point."),
				kit.Keyword("atspi", decl.Bool, starlark.True, "Whether launch waits for the app's accessibility tree, and probes it."),
				testRailParam, lockParam,
			},
			Example: `scenario(name = "checkout", tags = ["smoke"], timeout = "2m")`,
		}, declareScenario),
		kit.Define(decl.Signature{
			Name: "test", Effect: decl.Declares,
			Structure: decl.DeclaresTest,
			Callback:  &decl.Callback{Param: "fn", Result: decl.ResultUnchecked, CaptureAdvice: "pass the values as cases = [...]"},
			Doc:       "Declares a test in a suite. With cases, it declares a data-driven test that runs once for each case.",
			Params: []decl.Param{
				kit.Required("fn", decl.Function, "The test function."),
				kit.Optional("name", kit.NonBlankString, starlark.None, "The test's name. The default is the function's name."),
				kit.OptionalKeyword("cases", decl.Type{Name: "list or dict", Accepts: []string{"list", "tuple", "range", "dict"}},
					"The test data. Each entry becomes a separate test, and is passed to the function as its only argument."),
				tagsParam, scenarioTimeoutParam,
				kit.OptionalKeyword("retries", decl.IntBetween(0, 100), "The number of times to retry the test if it fails."),
				reasonParam("xfail", "Marks the test as an expected failure, and gives the reason. If the test passes, the run fails."),
				reasonParam("skip", "Skips the test, and gives the reason."),
				testRailParam, lockParam,
			},
			Example: "def adds(case):\n    expect_equal(case[0] + case[1], case[2])\n\ntest(adds, cases = [(1, 1, 2), (2, 3, 5)])",
		}, declareTest),
		kit.Define(decl.Signature{
			Name: "setup", Effect: decl.Declares, Returns: decl.Function, MustUse: true,
			Callback: &decl.Callback{Param: "fn"},
			Doc: "Declares a fixture that several tests share, and returns a function that gives the fixture's data. " +
				"The setup runs once, as a separate scenario, when a test first calls that function. " +
				"If the setup fails, the test is blocked. If the setup skips, the test is skipped.",
			Params: []decl.Param{
				kit.Required("fn", decl.Function, "The setup function. Its result must be JSON-serialisable."),
				kit.Keyword("scope", decl.OneOf("scope", "file", "run"), starlark.String("file"),
					`Which tests share the fixture. With "run", a library can declare it for every file that loads that library.`),
				kit.OptionalKeyword("teardown", decl.Function,
					"A clean-up function. It is called once with the fixture's data, after the last test that could use the fixture. "+
						"It also runs after a failure or an interrupt."),
			},
			Example: "account = setup(lambda: {\"user\": unique(\"user\")})\n\ndef test_has_a_user():\n" +
				"    expect_contains(account(), \"user\")",
		}, declareSetup),
		defineHook("before_each", "Registers a hook that runs before each test in the suite, as a step of that test. "+
			"If the hook fails or skips, so does the test.", engine.Flow.DeclareBeforeEach),
		defineHook("after_each", "Registers a hook that runs after each test in the suite, as a step of that test. "+
			"The hook runs before the apps close, even if the test failed.", engine.Flow.DeclareAfterEach),
	)
}

func declareSetup(c *engine.Call) (starlark.Value, error) {
	setup := engine.Setup{Fn: c.Function("fn"), WholeRun: c.Text("scope") == "run"}
	if c.Has("teardown") {
		setup.Teardown = c.Function("teardown")
	}
	return c.Flow().DeclareSetup(setup)
}

func defineHook(name, doc string, declare func(engine.Flow, starlark.Callable) error) engine.Builtin {
	return kit.Define(decl.Signature{
		Name: name, Effect: decl.Declares, Structure: decl.DeclaresHook, Doc: doc,
		Callback: &decl.Callback{
			Param: "fn", Result: decl.ResultUnchecked, CaptureAdvice: "bind it as a default: lambda value = value: ...",
		},
		Params:  []decl.Param{kit.Required("fn", decl.Function, "The hook function. It takes no arguments.")},
		Example: name + "(lambda: print(\"" + name + "\"))\n\ndef test_adds():\n    expect_equal(1 + 1, 2)",
	}, func(c *engine.Call) (starlark.Value, error) { return nil, declare(c.Flow(), c.Function("fn")) })
}

func parseCaseID(value starlark.Value) (int, error) {
	id, err := strconv.Atoi(strings.TrimPrefix(strings.ToUpper(decl.TextOf(value)), "C"))
	if err != nil || id <= 0 {
		return 0, fmt.Errorf(`got %s, want a case id such as 123 or "C123"`, value)
	}
	return id, nil
}

// readSharedArgs copies the arguments that scenario and test share into scenario.
func readSharedArgs(c *engine.Call, scenario *engine.Scenario) {
	scenario.Tags, scenario.Timeout = c.Texts("tags"), c.Duration("timeout", 0)
	scenario.Locks = slices.Compact(slices.Sorted(slices.Values(c.Texts("lock"))))
	for _, value := range decl.Items(c.Value("testrail")) {
		id, _ := parseCaseID(value) // already validated by the parameter's type
		scenario.TestRail = append(scenario.TestRail, id)
	}
}

func declareScenario(c *engine.Call) (starlark.Value, error) {
	return nil, c.Flow().DeclareScenario(func(scenario *engine.Scenario) {
		readSharedArgs(c, scenario)
		scenario.Name = cmp.Or(c.Text("name"), scenario.Name)
		scenario.App, scenario.Type, scenario.Version = c.Text("app"), report.TestType(c.Text("type")), c.Text("version")
		scenario.MaxSteps, scenario.NoATSPI = c.Int("max_steps"), !c.Bool("atspi")
		if points, ok := c.Value("points").(*starlark.Dict); ok {
			scenario.Points = map[string]ui.Point{}
			for name, point := range points.Entries() {
				x, _ := starlark.AsInt32(decl.Items(point)[0])
				y, _ := starlark.AsInt32(decl.Items(point)[1])
				scenario.Points[decl.TextOf(name)] = ui.Point{X: x, Y: y}
			}
		}
	})
}

func declareTest(c *engine.Call) (starlark.Value, error) {
	test := engine.Test{Fn: c.Function("fn"), Warnings: c.SuspectArguments()}
	if test.Name = cmp.Or(c.Text("name"), test.Fn.Name()); test.Name == "lambda" {
		return nil, fault.New(fault.Scenario, "a lambda has no name: give the test one with name=")
	}
	readSharedArgs(c, &test.Overrides)
	test.Overrides.XFail, test.Overrides.Skip = reasonOf(c, "xfail"), reasonOf(c, "skip")
	if c.Has("retries") {
		test.Overrides.Retries = new(c.Int("retries"))
	}
	cases, hasCases := c.Value("cases").(starlark.Iterable)
	if !hasCases {
		return nil, c.Flow().DeclareTest(test)
	}
	if running, onlyCase := c.Flow().RunningTest(); running != "" {
		return nil, declareRunningCase(c, test, cases, running, onlyCase)
	}
	for entry := range starlark.Elements(cases) {
		test.Case++
		if err := c.Flow().DeclareTest(withCase(test, cases, entry)); err != nil {
			return nil, err
		}
	}
	if test.Case == 0 {
		return nil, fault.New(fault.Scenario, "the test %s has no cases, so it would pass without running", test.Name)
	}
	return nil, nil
}

// withCase gives a test the name and the argument of its case. For a dict, entry is the key.
func withCase(test engine.Test, cases starlark.Iterable, entry starlark.Value) engine.Test {
	suffix := strconv.Itoa(test.Case)
	if dict, ok := cases.(*starlark.Dict); ok {
		suffix = kit.JoinValues(starlark.Tuple{entry}, "")
		entry, _, _ = dict.Get(entry)
	}
	test.Name, test.Args = test.Name+"-"+suffix, starlark.Tuple{entry}
	return test
}

// declareRunningCase declares the one case that is to run, if it is among cases. Going through all of them for each test
// would take quadratic time.
func declareRunningCase(c *engine.Call, test engine.Test, cases starlark.Iterable, running string, onlyCase bool) error {
	suffix, isCase := strings.CutPrefix(running, test.Name+"-")
	if !isCase {
		return nil
	}
	if list, ok := cases.(starlark.Indexable); ok {
		test.Case, _ = strconv.Atoi(suffix)
		index := test.Case - 1
		if onlyCase {
			index = 0
		}
		if index < 0 || index >= list.Len() {
			return nil
		}
		return c.Flow().DeclareTest(withCase(test, cases, list.Index(index)))
	}
	for key := range starlark.Elements(cases) {
		if one := withCase(test, cases, key); one.Name == running {
			return c.Flow().DeclareTest(one)
		}
	}
	return nil
}

func reasonParam(name, doc string) decl.Param {
	p := kit.Keyword(name, reasonType, starlark.False, doc)
	p.Suspect = func(value starlark.Value) *decl.Warning {
		if text, ok := value.(starlark.String); !ok || !decl.IsFalseWord(string(text)) {
			return nil
		}
		return &decl.Warning{
			Code: report.SkipString, Message: fmt.Sprintf("%s = %s is a string, which is taken as the reason, so %[1]s is on", name, value),
			Try: fmt.Sprintf(`pass a bool, as in %s = env("NAME", default = "false") == "true"`, name),
		}
	}
	return p
}

// reasonOf returns an argument of reasonType as text, or "" if it is False.
func reasonOf(c *engine.Call, name string) string {
	switch c.Value(name) {
	case starlark.False:
		return ""
	case starlark.True:
		return name + " = True"
	}
	return c.Text(name)
}
