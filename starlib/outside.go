package starlib

import (
	"kasmstar/engine"
	"kasmstar/starlib/host"
)

func outsideBuiltins() []engine.Builtin {
	return host.Builtins(host.Desktop{
		Environ: desktopEnviron,
		Open: func(c *engine.Call) error {
			_, err := currentDesktop(c)
			return err
		},
	})
}
