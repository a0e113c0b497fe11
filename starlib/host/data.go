package host

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/host/files"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/starlib/kit"
)

var delimiterType = decl.Type{Name: "string", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	text := decl.TextOf(value)
	if r, size := utf8.DecodeRuneInString(text); size != len(text) || !files.IsDelimiter(r) {
		return errors.New("want one character that is not a quote or a line break")
	}
	return nil
}}

var rowType = decl.Type{Name: "dict or list of string", Accepts: []string{"dict", "list"}, Item: &decl.String}

func dataBuiltins() []engine.Builtin {
	return []engine.Builtin{{
		Signature: decl.Signature{
			Name: "files.read_csv", Effect: decl.Reads, ReadsData: true, Returns: decl.ListOf(rowType),
			Doc: "Reads a CSV file, and returns each row as a dict from column name to text. " +
				"The first row gives the column names, and empty rows are skipped. It accepts what spreadsheets save: " +
				"commas, semicolons or tabs, in UTF-8, UTF-16 or Windows-1252.",
			Params: []decl.Param{
				pathParam,
				kit.Keyword("header", decl.Bool, starlark.True,
					"Whether the first row has the column names. If False, the first row is data too, and each row is a list."),
				kit.Keyword("delimiter", delimiterType, starlark.None,
					"The character between cells. Give it if it cannot be detected from the file."),
				kit.Keyword("encoding", encodingType, starlark.None, `The file's encoding, if it is another one, such as "windows-1250".`),
				kit.Keyword("skip_rows", decl.Count, starlark.MakeInt(0),
					"The number of lines to skip before the table, such as a title line."),
			},
			Example: "files.write(files.scratch(\"a.csv\"), \"name;city\\r\\nZoë;Köln\\r\\n\")\n" +
				`expect_equal(files.read_csv(files.scratch("a.csv")), [{"name": "Zoë", "city": "Köln"}])`,
		},
		Run: readCSV,
	}, {
		Signature: decl.Signature{
			Name: "files.read_json", Effect: decl.Reads, ReadsData: true, Params: []decl.Param{pathParam}, Returns: decl.Any,
			Doc: "Reads a JSON file, and returns the decoded value. The file may be UTF-8 or UTF-16.",
			Example: "files.write(files.scratch(\"a.json\"), '{\"total\": 42}')\n" +
				`expect_equal(files.read_json(files.scratch("a.json"))["total"], 42)`,
		},
		Run: readJSON,
	}}
}

func readCSV(c *engine.Call) (starlark.Value, error) {
	data, err := readBytes(c)
	if err != nil {
		return nil, err
	}
	options := files.CSVOptions{Encoding: c.Text("encoding"), SkipRows: c.Int("skip_rows"), NoHeader: !c.Bool("header")}
	if c.Has("delimiter") {
		options.Delimiter, _ = utf8.DecodeRuneInString(c.Text("delimiter"))
	}
	table, err := files.ReadCSV(data, options)
	if err != nil {
		return nil, readError(c, c.Text("path"), err)
	}
	columns := table.Columns()
	rows := make([]starlark.Value, len(table.Rows))
	for i, cells := range table.Rows {
		if options.NoHeader {
			rows[i] = kit.StringList(cells)
			continue
		}
		row := starlark.NewDict(len(columns))
		for _, column := range columns {
			_ = row.SetKey(starlark.String(table.Header[column]), starlark.String(cells[column])) // a string is always a valid key
		}
		rows[i] = row
	}
	c.Row.Result = fmt.Sprintf("%d rows", len(rows))
	return starlark.NewList(rows), nil
}

func readJSON(c *engine.Call) (starlark.Value, error) {
	data, err := readBytes(c)
	if err != nil {
		return nil, err
	}
	text, err := files.ReadJSON(data)
	var value starlark.Value
	if err == nil {
		value, err = script.DecodeJSON(text)
	}
	if err != nil {
		return nil, readError(c, c.Text("path"), err)
	}
	c.Row.Result = fmt.Sprintf("%d bytes", len(data))
	return value, nil
}
