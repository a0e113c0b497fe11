package kit

import (
	"fmt"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
)

// JoinValues formats values as print does, with strings unquoted, and joins them.
func JoinValues(values starlark.Tuple, separator string) string {
	parts := make([]string, len(values))
	for i, value := range values {
		var isString bool
		if parts[i], isString = starlark.AsString(value); !isString {
			parts[i] = value.String()
		}
	}
	return strings.Join(parts, separator)
}

// Pluralize returns n followed by the matching form of a noun, as in "1 row" and "2 rows".
func Pluralize(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return strconv.Itoa(n) + " " + plural
}

// QuotedList formats texts as a list of quoted strings. It shows the first 20 and counts the rest.
func QuotedList(texts []string) string {
	const maxItems = 20
	quoted := make([]string, 0, maxItems+1)
	for _, text := range texts[:min(len(texts), maxItems)] {
		quoted = append(quoted, fmt.Sprintf("%q", text))
	}
	if len(texts) > maxItems {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-maxItems))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// DescribeSpot formats a spot's coordinates, after its element if it has one.
func DescribeSpot(spot ui.Spot) string {
	if spot.Element == nil {
		return fmt.Sprintf("at %d,%d", spot.X, spot.Y)
	}
	return fmt.Sprintf("%s at %d,%d", spot.Element, spot.X, spot.Y)
}
