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

// MaxListed is how many texts QuotedList shows.
const MaxListed = 20

// QuotedList formats texts as a list of quoted strings. It shows the first few and counts the rest.
func QuotedList(texts []string) string {
	quoted := make([]string, 0, MaxListed+1)
	for _, text := range texts[:min(len(texts), MaxListed)] {
		quoted = append(quoted, fmt.Sprintf("%q", text))
	}
	if len(texts) > MaxListed {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-MaxListed))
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
