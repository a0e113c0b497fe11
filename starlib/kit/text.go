package kit

import (
	"fmt"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
)

// Printed joins values as print shows them.
func Printed(values starlark.Tuple, separator string) string {
	parts := make([]string, len(values))
	for i, value := range values {
		var isString bool
		if parts[i], isString = starlark.AsString(value); !isString {
			parts[i] = value.String()
		}
	}
	return strings.Join(parts, separator)
}

func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func QuotedList(texts []string) string {
	const most = 20
	quoted := make([]string, 0, most+1)
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, fmt.Sprintf("%q", text))
	}
	if len(texts) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-most))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func DescribeSpot(spot ui.Spot) string {
	if spot.Element == nil {
		return fmt.Sprintf("at %d,%d", spot.X, spot.Y)
	}
	return fmt.Sprintf("%s at %d,%d", spot.Element, spot.X, spot.Y)
}
