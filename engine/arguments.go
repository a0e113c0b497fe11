package engine

import (
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/config"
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
		glob, _ := starlark.AsString(c.Value(p.Name))
		if glob = strings.TrimSpace(glob); !config.IsPath(glob) {
			continue
		}
		origin := ui.Origin(c.Env().Config().Web.BaseURL)
		if origin == "" {
			return fault.New(fault.Scenario, "%s: %s: %q can match no address, since a glob is of the whole; write %q, or set web.base_url",
				c.Builtin.Name, p.Name, glob, "*"+glob)
		}
		c.Replace(p.Name, starlark.String(origin+glob))
	}
	return nil
}
