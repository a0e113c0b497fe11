package starlib

import (
	"kasmstar/engine"
	"kasmstar/starlib/outside"
)

func outsideBuiltins() []engine.Builtin {
	return outside.Builtins(outside.Desktop{
		Environ: desktopEnviron,
		Open: func(c *engine.Call) error {
			_, err := currentDesktop(c)
			return err
		},
	})
}
