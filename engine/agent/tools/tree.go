package tools

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/locators"
	"kasmstar/report"
)

// treePageBytes is the size of one page of the tree, about 3,000 tokens.
const treePageBytes = 10_000

var treeBuiltin = engine.Builtin{
	Signature: decl.Signature{
		Name: "tree", Effect: decl.Reads, Offer: decl.Offered,
		Doc: "Lists the current app's visible elements, one a line, each as a locator that can be used as a target.",
		Params: []decl.Param{
			{Name: "contains", Type: decl.String, Default: starlark.None, Doc: "List only the lines that hold this text, in any case."},
			{
				Name: "start", Type: decl.Count, Default: starlark.MakeInt(0),
				Doc: "How many lines to pass over, to go on where a long list was cut.",
			},
		},
	},
	Run: func(c *engine.Call) (starlark.Value, error) {
		text, lines, err := readTree(c, c.Text("contains"), c.Int("start"))
		c.Row.Result = fmt.Sprintf("%d elements", lines)
		if app := c.Apps().Current(); app != nil {
			c.Row.Backend = report.Backend(app.Mechanisms().Read)
		}
		return starlark.String(text), err
	},
}

// Tree returns the first page of the current app's elements in the tree tool's
// format, or the reason why there are none. It writes no row.
func Tree(c *engine.Call) string {
	if c.Apps().Current() == nil {
		return "No app is open."
	}
	text, _, err := readTree(c, "", 0)
	if err != nil {
		return c.Env().Redactor().Text("The elements cannot be read: " + err.Error())
	}
	return text
}

func readTree(c *engine.Call, contains string, start int) (string, int, error) {
	app, err := c.Apps().Require()
	if err != nil {
		return "", 0, err
	}
	var nodes []ui.Node
	// Wait, because a page that is loading or an app that has just started may have no tree yet.
	err = c.Wait(engine.Goal{Wanted: "the app's elements", Look: func() (err error) {
		nodes, err = engine.Ask(c, app, app.Elements.Tree)
		return err
	}})
	if err != nil {
		return "", 0, err
	}
	redact := c.Env().Redactor().Text
	heading := app.Name()
	if app.Page != nil {
		heading = app.Page.URL()
	}
	lines := filterOutline(locators.Outline(nodes, redact), contains)
	return "# " + report.Shorten(redact(heading), 200) + "\n" + formatPage(lines, start), len(lines), nil
}

// filterOutline drops decorative elements and the lines that do not contain a text. It also halves the indentation.
func filterOutline(outline, contains string) []string {
	var lines []string
	for line := range strings.Lines(outline) {
		bare := strings.TrimLeft(line, " ")
		isDecoration := false
		for _, role := range []string{"separator", "scrollbar", "img"} {
			isDecoration = isDecoration || strings.Contains(bare, `.role("`+role+`")`)
		}
		if !isDecoration && strings.Contains(strings.ToLower(bare), strings.ToLower(contains)) {
			lines = append(lines, line[(len(line)-len(bare))/2:])
		}
	}
	return lines
}

func formatPage(lines []string, start int) string {
	var page strings.Builder
	for i := min(start, len(lines)); i < len(lines); i++ {
		if page.Len() > treePageBytes {
			fmt.Fprintf(&page, "# %d more: call tree with start = %d, or with contains\n", len(lines)-i, i)
			break
		}
		page.WriteString(lines[i])
	}
	if page.Len() == 0 {
		return "# no elements\n"
	}
	return page.String()
}
