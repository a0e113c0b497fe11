package ui

import (
	"slices"
	"strconv"
	"strings"
)

// CellAddress says which cell of a table, list or tree a Cell link finds. Its indexes are those of Elements.Table.
type CellAddress struct {
	// The row is the one that has a cell with RowText, or is at RowPath in a tree, or else has the index Row.
	Row     int
	RowText *Pattern
	RowPath []Pattern
	// The column is the one that has Header in row 0, or else has the index Column.
	Column int
	Header *Pattern
}

// ByIndex reports whether the row is given by its index.
func (a CellAddress) ByIndex() bool { return a.RowText == nil && a.RowPath == nil }

// Columns returns the indexes of the columns that are meant, given the texts of row 0.
func (a CellAddress) Columns(firstRow []string) (columns []int) {
	if a.Header == nil {
		return []int{a.Column}
	}
	for i, text := range firstRow {
		if a.Header.Equals(text) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (a CellAddress) arguments() []string {
	row := strconv.Itoa(a.Row)
	if a.RowText != nil {
		row = a.RowText.String()
	} else if a.RowPath != nil {
		steps := make([]string, len(a.RowPath))
		for i, step := range a.RowPath {
			steps[i] = step.String()
		}
		row = "[" + strings.Join(steps, ", ") + "]"
	}
	switch {
	case a.Header != nil:
		return []string{row, a.Header.String()}
	case a.Column == 0 && a.RowPath != nil:
		return []string{row}
	}
	return []string{row, strconv.Itoa(a.Column)}
}

// RowSearch picks out the rows that an address gives by text or by path. It is shown the rows from the top.
type RowSearch struct {
	Address CellAddress
	// ancestors holds the latest row and the rows that it is below.
	ancestors []treeRow
}

type treeRow struct {
	indent int
	onPath bool
}

// Next reports whether the next row is meant. An indent need only be greater than that of the row's parent. A row may be left
// out if no row is below it and MayBeMeant is false.
func (s *RowSearch) Next(texts []string, indent int) bool {
	path := s.Address.RowPath
	if path == nil {
		return s.MayBeMeant(texts)
	}
	for len(s.ancestors) > 0 && s.ancestors[len(s.ancestors)-1].indent >= indent {
		s.ancestors = s.ancestors[:len(s.ancestors)-1]
	}
	depth := len(s.ancestors)
	onPath := depth < len(path) && (depth == 0 || s.ancestors[depth-1].onPath) && slices.ContainsFunc(texts, path[depth].Equals)
	s.ancestors = append(s.ancestors, treeRow{indent, onPath})
	return onPath && depth == len(path)-1
}

// MayBeMeant reports whether a row has the text of the address, or the last of its path.
func (s *RowSearch) MayBeMeant(texts []string) bool {
	if path := s.Address.RowPath; path != nil {
		return slices.ContainsFunc(texts, path[len(path)-1].Equals)
	}
	return slices.ContainsFunc(texts, s.Address.RowText.Equals)
}
