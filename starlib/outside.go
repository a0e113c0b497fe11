package starlib

import (
	"os"

	"kasmstar/engine"
	"kasmstar/starlib/outside"
)

func outsideBuiltins() []engine.Builtin {
	return outside.Builtins(outside.Desktop{
		Environ: func(*engine.Session) []string { return os.Environ() },
		Open:    func(*engine.Call) error { return nil },
	})
}
