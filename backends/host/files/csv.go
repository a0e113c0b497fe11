package files

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// CSVOptions overrides what ReadCSV otherwise detects from the file.
type CSVOptions struct {
	Delimiter rune
	Encoding  string
	// SkipRows is how many lines come before the table.
	SkipRows int
	// NoHeader says that the first row is data.
	NoHeader bool
}

// Table is a CSV file's cells. Every row has the same length, and none is empty.
type Table struct {
	// Header is nil under NoHeader.
	Header []string
	Rows   [][]string
}

// maxCells limits the size of a table, counted after short rows are padded.
const maxCells = 5_000_000

type record struct {
	line  int
	cells []string
}

// ReadCSV parses a table. A mistake in the file is returned as an *Error.
func ReadCSV(data []byte, options CSVOptions) (Table, error) {
	text, err := spreadsheetText(data, options.Encoding)
	if err != nil {
		return Table{}, err
	}
	text, declared := cutPreamble(strings.TrimSuffix(text, "\x1a"), options.SkipRows)
	delimiter := options.Delimiter
	if delimiter == 0 {
		delimiter = declared
	}
	if delimiter == 0 {
		if delimiter, err = detectDelimiter(text); err != nil {
			return Table{}, err
		}
	}
	records, err := readRecords(text, delimiter, math.MaxInt)
	if err != nil {
		return Table{}, err
	}
	if len(records) == 0 {
		// Without this error, a loop over the rows of a failed export would pass.
		return Table{}, errorAt(1, "the file is empty")
	}
	width := maxUsedWidth(records)
	if len(records)*width > maxCells {
		return Table{}, errorAt(records[0].line, "%d rows of %d cells are over the limit of %d cells", len(records), width, maxCells)
	}
	if options.NoHeader {
		return Table{Rows: paddedRows(records, width)}, nil
	}
	header, err := headerOf(records)
	if err != nil {
		return Table{}, err
	}
	return Table{header, paddedRows(records[1:], len(header))}, nil
}

// cutPreamble blanks the skipped lines and Excel's "sep=;", so that later lines keep their numbers.
func cutPreamble(text string, skip int) (rest string, delimiter rune) {
	blanked := 0
	for ; text != ""; blanked++ {
		line, after, _ := strings.Cut(text, "\n")
		named, isSep := strings.CutPrefix(strings.Trim(line, `"`), "sep=")
		if r, _ := utf8.DecodeRuneInString(named); isSep && named != "" && strings.Trim(named, string(r)) == "" && IsDelimiter(r) {
			delimiter = r
		} else if blanked >= skip {
			break
		}
		text = after
	}
	return strings.Repeat("\n", blanked) + text, delimiter
}

// IsDelimiter reports whether a character can separate cells.
func IsDelimiter(r rune) bool { return !strings.ContainsRune("\x00\"\r\n\ufffd", r) }

// readRecords returns up to limit rows, leaving out the blank ones.
func readRecords(text string, delimiter rune, limit int) ([]record, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = delimiter, -1
	// If the first line has a space after every delimiter, as in "name, city", no leading space is part of a cell.
	first, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	gaps := strings.Count(first, string(delimiter))
	reader.TrimLeadingSpace = delimiter != '\t' && delimiter != ' ' && gaps > 0 && gaps == strings.Count(first, string(delimiter)+" ")

	var records []record
	for len(records) < limit {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var line int
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			line = parseErr.StartLine
			if !errors.Is(err, csv.ErrBareQuote) {
				return records, errorAt(line, `a cell opens with " and does not end with one; inside quotes, write "" for a quote`)
			}
			// A quote in the middle of a cell, as in 5" disk, is only a character.
			lenient := csv.NewReader(strings.NewReader(text[start:reader.InputOffset()]))
			lenient.Comma, lenient.TrimLeadingSpace, lenient.LazyQuotes = delimiter, reader.TrimLeadingSpace, true
			cells, _ = lenient.Read()
		} else if err != nil {
			return nil, err
		} else {
			line, _ = reader.FieldPos(0)
		}
		if usedWidth(cells) > 0 {
			records = append(records, record{line, cells})
		}
	}
	return records, nil
}

// usedWidth counts the cells up to the last one that is not blank.
func usedWidth(cells []string) int {
	for i, cell := range slices.Backward(cells) {
		if strings.TrimSpace(cell) != "" {
			return i + 1
		}
	}
	return 0
}

func maxUsedWidth(records []record) int {
	width := 0
	for _, r := range records {
		width = max(width, usedWidth(r.cells))
	}
	return width
}

// detectDelimiter chooses the delimiter that gives the most rows the same number of cells as the first row.
func detectDelimiter(text string) (rune, error) {
	const sample = 50
	type candidate struct {
		delimiter rune
		score     []int
	}
	var best, second candidate
	var splitsTheRest []record
	firstLine := 1
	for _, delimiter := range ",;\t|" {
		records, err := readRecords(text, delimiter, sample)
		if len(records) == 0 && err == nil {
			return delimiter, nil // the file holds nothing but this delimiter
		} else if len(records) == 0 {
			continue
		}
		firstLine = records[0].line
		width := len(records[0].cells)
		if width == 1 {
			if len(records) > 2 && countWithWidth(records, max(2, len(records[len(records)-1].cells))) > len(records)/2 ||
				len(records) == 2 && len(records[1].cells) > 2 {
				splitsTheRest = records
			}
			continue
		}
		next := candidate{delimiter, []int{countWithWidth(records, width), width}}
		if slices.Compare(next.score, best.score) > 0 {
			best, second = next, best
		} else if slices.Compare(next.score, second.score) > 0 {
			second = next
		}
	}
	switch {
	case splitsTheRest != nil && (best.score == nil || best.score[0] == 1):
		return 0, errorAt(firstLine,
			"this row is not divided as the rows below it are; pass skip_rows= if it is a title, or else delimiter=")
	case best.score == nil:
		return ',', nil
	case slices.Equal(best.score, second.score):
		return 0, errorAt(firstLine, "the cells could be separated by %q or by %q; pass delimiter=", best.delimiter, second.delimiter)
	}
	return best.delimiter, nil
}

func countWithWidth(records []record, width int) int {
	n := 0
	for _, r := range records {
		if len(r.cells) == width {
			n++
		}
	}
	return n
}

// headerOf returns the names in the first row. It fails if a name repeats, or if a cell below has no name.
func headerOf(records []record) ([]string, error) {
	first := records[0]
	header := first.cells[:usedWidth(first.cells)]
	seen := map[string]bool{}
	for i := range header {
		header[i] = strings.TrimSpace(header[i])
		if seen[header[i]] && header[i] != "" {
			return nil, errorAt(first.line, "two columns are named %q; rename one, or pass header = False", header[i])
		}
		seen[header[i]] = true
	}
	for _, r := range records[1:] {
		for i, cell := range r.cells {
			// The first column may have no name, because it often holds row labels.
			if named := i < len(header) && (header[i] != "" || i == 0); !named && strings.TrimSpace(cell) != "" {
				return nil, errorAt(r.line, "column %d has no name on line %d; "+
					"put quotes around a cell that holds the delimiter, or pass skip_rows= if that line is a title", i+1, first.line)
			}
		}
	}
	return header, nil
}

func paddedRows(records []record, width int) [][]string {
	rows := make([][]string, len(records))
	for i, r := range records {
		rows[i] = make([]string, width)
		copy(rows[i], r.cells)
	}
	return rows
}

// Columns returns the indexes of the columns that have a name or any content.
func (t Table) Columns() []int {
	var columns []int
	for i, name := range t.Header {
		if name != "" || slices.ContainsFunc(t.Rows, func(row []string) bool { return strings.TrimSpace(row[i]) != "" }) {
			columns = append(columns, i)
		}
	}
	return columns
}
