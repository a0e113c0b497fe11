package script

import (
	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"kasmstar/engine/script/re"
)

// Regexp is the value of re.compile.
type Regexp = re.Regexp

// Values returns the predeclared values that do not involve an app, such as the json module.
func Values() starlark.StringDict {
	return starlark.StringDict{
		"json":   json.Module,
		"math":   math.Module,
		"time":   time.Module,
		"re":     re.Module(),
		"struct": starlark.NewBuiltin("struct", starlarkstruct.Make),
	}
}
