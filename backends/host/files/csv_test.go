package files

import (
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestCSVDialectsGiveTheSameTable(t *testing.T) {
	want := Table{[]string{"name", "price"}, [][]string{{"Zoë", "1,5 €"}, {`5" disk`, ""}}}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tprice\r\nZoë\t1,5 €\r\n5\" disk\t\r\n")
	for name, content := range map[string]string{
		"commas":          "name,price\nZoë,\"1,5 €\"\n\"5\"\" disk\",\n",
		"German Excel":    "\ufeffname;price\r\nZoë;1,5 €\r\n;\r\n\"5\"\" disk\";\r\n\r\n",
		"Windows-1252":    "name;price\r\nZo\xeb;1,5 \x80\r\n5\" disk\r\n",
		"Unicode text":    wide,
		"old Mac":         "name|price\rZoë|1,5 €\r5\" disk|",
		"sep line":        "sep=:\nname:price\nZoë:1,5 €\n5\" disk:",
		"typed with gaps": "\n\nname, price \nZoë, \"1,5 €\"\n  \n5\" disk, \n",
		"spare columns":   ";;;\nname;price;;\nZoë;1,5 €;;\n5\" disk;;;\n\x1a",
	} {
		if got, err := ReadCSV([]byte(content), CSVOptions{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestCSVOptions(t *testing.T) {
	for _, c := range []struct {
		content string
		options CSVOptions
		want    Table
	}{
		{"Stock, May\n\na;b\n1;2", CSVOptions{SkipRows: 2}, Table{[]string{"a", "b"}, [][]string{{"1", "2"}}}},
		{"1,2\n3\n4,5", CSVOptions{NoHeader: true}, Table{Rows: [][]string{{"1", "2"}, {"3", ""}, {"4", "5"}}}},
		{"price\n1,5\n2,5", CSVOptions{Delimiter: ';'}, Table{[]string{"price"}, [][]string{{"1,5"}, {"2,5"}}}},
		{"city\n\xcc\xee\xf1\xea\xe2\xe0", CSVOptions{Encoding: "windows-1251"}, Table{[]string{"city"}, [][]string{{"Москва"}}}},
		{"note\na;b\nc\nd", CSVOptions{}, Table{[]string{"note"}, [][]string{{"a;b"}, {"c"}, {"d"}}}},
		{"a,b\n", CSVOptions{}, Table{[]string{"a", "b"}, [][]string{}}},
	} {
		if got, err := ReadCSV([]byte(c.content), c.options); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %q, %v", c.content, got, err)
		}
	}
}

func TestAmbiguousOrBrokenCSVIsRejected(t *testing.T) {
	for content, want := range map[string]string{
		"Stock\na;b\n1;2\n3;4":            "line 1: this row is not divided as the rows below",
		"Stock, May\na;b\n1;2\n3;4":       "line 1: this row is not divided as the rows below",
		"Stock,\na,b\n1,2":                "line 2: column 2 has no name on line 1",
		"a,b\n1,2\n\n1,5,2":               "line 4: column 3 has no name on line 1",
		"a,b,a\n1,2,3":                    `line 1: two columns are named "a"`,
		"a;b,c\n1;2,5":                    `could be separated by ',' or by ';'`,
		"a,b\n1,2\n\"open,2\n3,4":         "line 3: a cell opens with",
		"city\n\xcc\xee\xf1\xea\xe2\xe0":  "line 2: this is neither Unicode nor Windows-1252",
		"a\nZoë\nZo\xeb":                  "line 3: unknown encoding",
		"a,b\n1,\x002":                    "line 2: found a NUL",
		"\ufeff\r\n;\r\n":                 "the file is empty",
		"PK\x03\x04":                      "this is a workbook",
		"<!DOCTYPE html><h1>Log in</h1>":  "this is a web page",
		"version https://git-lfs\nsize 3": "Git LFS pointer",
		strings.Repeat("a,", 9999) + "a\n" + strings.Repeat("1\n", 501): "over the limit of 5000000 cells",
	} {
		if got, err := ReadCSV([]byte(content), CSVOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestCSVRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-zé]{1,5}`), 2, 5, rapid.ID).Draw(t, "header")
		row := rapid.SliceOfN(rapid.StringMatching(`[a-z0-9][a-z ,;\t|"\n中]{0,6}`), len(header), len(header))
		rows := rapid.SliceOfN(row, 1, 6).Draw(t, "rows")
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = rapid.RuneFrom([]rune(",;\t")).Draw(t, "delimiter"), rapid.Bool().Draw(t, "CRLF")
		_ = writer.WriteAll(append([][]string{header}, rows...))
		if got, err := ReadCSV([]byte(text.String()), CSVOptions{}); err != nil || !reflect.DeepEqual(got, Table{header, rows}) {
			t.Fatalf("%q: got %q, %v", &text, got, err)
		}
	})
}
