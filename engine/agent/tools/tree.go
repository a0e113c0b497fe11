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

// treeBytes is about 3,000 tokens.
const treeBytes = 10_000

var treeBuiltin = engine.Builtin{
	Signature: decl.Signature{
		Name: "tree", Effect: decl.Reads, Offer: decl.Offered,
		Doc: "Lists the current app's visible elements, one a line, each as a locator that can be used as a target.",
		Params: []decl.Param{
			{Name: "contains", Type: decl.String, Default: starlark.None, Doc: "List only the lines that hold this text, in any case."},
			{Name: "start", Type: decl.Count, Default: starlark.MakeInt(0), Doc: "How many lines to pass over, to go on where a long list was cut."},
		},
	},
	Run: func(c *engine.Call) (starlark.Value, error) {
		text, lines, err := treeOf(c, c.Text("contains"), c.Int("start"))
		c.Row.Result = fmt.Sprintf("%d elements", lines)
		if app := c.Apps().Current(); app != nil {
			c.Row.Backend = report.Backend(app.Mechanisms().Read)
		}
		return starlark.String(text), err
	},
}

// Tree returns the start of the current app's elements as the tree tool lists
// them, or why there are none. It writes no row.
func Tree(c *engine.Call) string {
	if c.Apps().Current() == nil {
		return "No app is open."
	}
	text, _, err := treeOf(c, "", 0)
	if err != nil {
		return c.Env().Redactor().Text("The elements cannot be read: " + err.Error())
	}
	return text
}

func treeOf(c *engine.Call, contains string, start int) (string, int, error) {
	app, err := c.Apps().Require()
	if err != nil {
		return "", 0, err
	}
	var nodes []ui.Node
	// A page that is loading, or an app that has just started, soon has a tree.
	err = c.Wait(engine.Goal{Wanted: "the app's elements", Look: func() (err error) {
		nodes, err = engine.Ask(c, app, app.Elements.Tree)
		return err
	}})
	if err != nil {
		return "", 0, err
	}
	clean := c.Env().Redactor().Text
	heading := app.Name()
	if app.Page != nil {
		heading = app.Page.URL()
	}
	lines := worthShowing(locators.Outline(nodes, clean), contains)
	return "# " + report.Shorten(clean(heading), 200) + "\n" + onePage(lines, start), len(lines), nil
}

// worthShowing drops the lines of decoration, and those that lack a text.
func worthShowing(outline, contains string) []string {
	var lines []string
	for line := range strings.Lines(outline) {
		bare := strings.TrimLeft(line, " ")
		decoration := false
		for _, role := range []string{"separator", "scrollbar", "img"} {
			decoration = decoration || strings.Contains(bare, `.role("`+role+`")`)
		}
		if !decoration && strings.Contains(strings.ToLower(bare), strings.ToLower(contains)) {
			lines = append(lines, line[(len(line)-len(bare))/2:])
		}
	}
	return lines
}

func onePage(lines []string, start int) string {
	var page strings.Builder
	for i := min(start, len(lines)); i < len(lines); i++ {
		if page.Len() > treeBytes {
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
