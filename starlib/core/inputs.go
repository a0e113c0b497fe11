package core

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

func inputBuiltins() []engine.Builtin {
	defaultParam := kit.Optional("default", decl.Any, starlark.None,
		"The value to return if it is not set. Without a default, a missing value is a scenario error.")
	return kit.Group("Inputs",
		kit.Define(decl.Signature{
			Name: "param", Returns: decl.Any, MustUse: true,
			Doc:     "Returns a command-line parameter, given as --param name=value, as a string.",
			Params:  []decl.Param{kit.Required("name", kit.NonBlankString, "The parameter's name."), defaultParam},
			Example: `url = param("url", default = "http://localhost:8000")`,
		}, param),
		kit.Define(decl.Signature{
			Name: "env", Returns: decl.Any, MustUse: true, Offer: decl.Restricted,
			Doc:     "Returns the value of an environment variable.",
			Params:  []decl.Param{kit.Required("name", kit.NonBlankString, "The variable's name."), defaultParam},
			Example: `language = env("LANG", default = "C")`,
		}, env),
		kit.Define(decl.Signature{
			Name: "secret", Returns: kit.SecretType, Offer: decl.Restricted, ReadsSecret: true,
			Doc: "Reads a password or other secret from an environment variable. Its value never appears in the record. " +
				"You can type it, fill a field with it, join it to strings with +, and pass it in env=, stdin= and headers.",
			Params:  []decl.Param{kit.Required("env_name", kit.NonBlankString, "The name of the environment variable.")},
			Example: `fill(by.label("Password"), secret("SHOP_PASSWORD"))`,
		}, newSecret),
		kit.Define(decl.Signature{
			Name: "unique", Returns: decl.String, MustUse: true,
			Doc:     "Returns a new random name on every call. Use it for test data that must not collide with another run's data.",
			Params:  []decl.Param{kit.Optional("prefix", decl.String, starlark.String("test"), "The start of the name.")},
			Example: `user = unique("user")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			const suffixLength = 10
			return starlark.String(strings.TrimPrefix(c.Text("prefix")+"-"+strings.ToLower(rand.Text()[:suffixLength]), "-")), nil
		}),
		kit.Define(decl.Signature{
			Name: "format", Returns: decl.String, MustUse: true,
			Doc: "Formats a value as a string, for example with padding or decimal places. It works like Python's format.",
			Params: []decl.Param{
				kit.Required("value", decl.Any, "The value to format."),
				kit.Optional("spec", formatSpecType, starlark.String(""),
					"The format: [[fill]align][sign][0][width][,][.precision][type], where type is one of s d f e g x X o b %."),
			},
			Example: `price = format(1234.5, ",.2f")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			text, err := formatValue(c.Value("value"), c.Text("spec"))
			if err != nil {
				return nil, fault.New(fault.Scenario, "format: %w", err)
			}
			return starlark.String(text), nil
		}),
	)
}

func param(c *engine.Call) (starlark.Value, error) {
	name, params := c.Text("name"), c.Env().Params()
	if value, ok := params[name]; ok {
		return starlark.String(value), nil
	}
	given := slices.Sorted(maps.Keys(params))
	if !c.Given("default") {
		return nil, fault.New(fault.Scenario, "the parameter %q is not set: pass --param %s=VALUE or give it a default%s",
			name, name, fault.DidYouMean(name, given))
	}
	if near := fault.Closest(name, given, 1); len(near) > 0 {
		c.Record().Note(fmt.Sprintf("param(%q) used its default, although a similar parameter, --param %s, was given", name, near[0]))
	}
	return c.Value("default"), nil
}

func env(c *engine.Call) (starlark.Value, error) {
	if value, ok := os.LookupEnv(c.Text("name")); ok {
		return starlark.String(value), nil
	}
	if c.Given("default") {
		return c.Value("default"), nil
	}
	return nil, fault.New(fault.Scenario, "the variable %s is not set: set it or give it a default", c.Text("name"))
}

func newSecret(c *engine.Call) (starlark.Value, error) {
	variable := c.Text("env_name")
	text := os.Getenv(variable)
	if text == "" {
		return nil, fault.New(fault.Scenario, "the secret %s is not set, or is empty: set that environment variable", variable)
	}
	c.Record().AddSecret(variable)
	return kit.SecretValue(text, "secret("+c.Value("env_name").String()+")"), nil
}
