package inspect

import (
	"fmt"
	"strconv"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/engine/locators"
)

// Text returns the elements as an indented tree of locators.
func (l Listing) Text(numbered bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n", l.App)
	unverified := 0
	for _, item := range l.Elements {
		if numbered {
			fmt.Fprintf(&out, "%*d  ", len(strconv.Itoa(len(l.Elements))), item.Number)
		}
		out.WriteString(strings.Repeat("  ", item.Depth))
		if item.Locator == "" {
			fmt.Fprintf(&out, "# %s, which no locator found\n", item.Element)
			continue
		}
		if !item.Verified {
			unverified++
		}
		out.WriteString(item.Locator)
		if comment := item.comment(); comment != "" {
			out.WriteString("  # " + comment)
		}
		out.WriteByte('\n')
	}
	if len(l.Elements) == 0 {
		out.WriteString("# no elements\n")
	}
	if unverified > 0 {
		fmt.Fprintf(&out, "# %d of these locators were not verified within %s; use a filter to verify fewer at once\n",
			unverified, verifyTimeout)
	}
	return out.String()
}

// comment describes the properties of the element that its locator does not show.
func (item Item) comment() string {
	if strings.Contains(item.Locator, strconv.Quote(item.Text)) {
		item.Text = ""
	}
	remarks := locators.FormatState(item.Element, strings.Clone) // the texts are already redacted
	if item.Role == "generic" || item.locator.Subject().Kind == ui.ByRole {
		return remarks
	}
	return strings.TrimSuffix(item.String()+", "+remarks, ", ")
}
