package elements

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

var (
	columnType = decl.Type{
		Name: "index or text", Accepts: slices.Concat(decl.Int.Accepts, engine.PatternType.Accepts), Validate: checkIndex,
	}
	rowType = decl.Type{
		Name: "index, text or path", Accepts: slices.Concat(columnType.Accepts, []string{"list", "tuple"}), Item: &engine.PatternType,
		Validate: func(value starlark.Value) error {
			if isPath(value) && starlark.Len(value) == 0 {
				return errors.New("the path is empty")
			}
			return checkIndex(value)
		},
	}
)

func checkIndex(value starlark.Value) error {
	if _, isIndex := value.(starlark.Int); isIndex {
		return decl.Count.Check(value)
	}
	return nil
}

func isPath(value starlark.Value) bool { return value.Type() == "list" || value.Type() == "tuple" }

func cellBuiltin() engine.Builtin {
	return defineLink(refinementSignature("cell", "Locates a cell of this table, list or tree, even if it is scrolled out of view.",
		`expect(by.role("table").cell("Pear", "Stock"), text = "5")`,
		kit.Required("row", rowType, "The row's index, or the whole text of one of its cells. "+
			"Indexes are as in read_table, so a header is row 0. In a tree, it may be the path to the row: "+
			"a list of texts from the top level down."),
		kit.Optional("column", columnType, starlark.MakeInt(0), "The column's index from 0, or its header text.")), cellLink)
}

func cellLink(c *engine.Call) (ui.Link, error) {
	var at ui.CellAddress
	switch row := c.Value("row"); {
	case isPath(row):
		for _, step := range decl.Items(row) {
			at.RowPath = append(at.RowPath, engine.PatternOf(step))
		}
	case row.Type() == "int":
		at.Row = c.Int("row")
	default:
		at.RowText = new(c.Pattern("row"))
	}
	if c.Value("column").Type() == "int" {
		at.Column = c.Int("column")
	} else {
		at.Header = new(c.Pattern("column"))
	}
	return ui.Link{Kind: ui.Cell, Cell: &at}, nil
}
