package engine

import (
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
)

// admitArguments learns the secrets in a call's arguments, and gives a glob such as "/cart" the origin of web.base_url.
func (c *Call) admitArguments() error {
	for _, p := range c.Builtin.Params {
		if p.AddSecrets != nil && c.Has(p.Name) {
			p.AddSecrets(c.Value(p.Name), c.Env().Redactor())
		}
		if !p.Type.URLGlob {
			continue
		}
		value, rewrap := c.Value(p.Name), func(inner starlark.Value) starlark.Value { return inner }
		if wrapped, ok := value.(decl.Wrapped); ok {
			value, rewrap = wrapped.Inner(), wrapped.Around
		}
		glob, _ := starlark.AsString(value)
		if glob = strings.TrimSpace(glob); !config.IsPath(glob) {
			continue
		}
		origin := ui.Origin(c.Env().Config().Web.BaseURL)
		if origin == "" {
			return fault.New(fault.Scenario, "%s: %s: %q can match no address, because a glob must match the whole URL; "+
				"write %q, or set web.base_url", c.Builtin.Name, p.Name, glob, "*"+glob)
		}
		c.Replace(p.Name, rewrap(starlark.String(origin+glob)))
	}
	return nil
}
