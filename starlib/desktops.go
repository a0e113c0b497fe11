package starlib

import (
	"kasmstar/backends/ui"
	"kasmstar/engine"
)

func desktopWindows(*engine.Call, *engine.App) ([]ui.Window, error) { return nil, nil }
