package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
)

// Problem is one mistake, found without running anything.
type Problem struct {
	Pos     syntax.Position
	Message string
}

func (p Problem) String() string { return fmt.Sprintf("%s: %s", p.Pos, p.Message) }

// Problems is an error that lists one problem per line. Its kind is fault.Scenario.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// As lets errors.As convert the problems to a *fault.Error.
func (p Problems) As(target any) bool {
	kind, ok := target.(**fault.Error)
	if ok {
		*kind = &fault.Error{Kind: fault.Scenario, Err: p}
	}
	return ok
}

// normalized sorts one file's problems, removes duplicates, and truncates the list at maxProblems.
func (p Problems) normalized() Problems {
	slices.SortStableFunc(p, func(a, b Problem) int { return comparePositions(a.Pos, b.Pos) })
	p = slices.CompactFunc(p, func(a, b Problem) bool { return comparePositions(a.Pos, b.Pos) == 0 && a.Message == b.Message })
	if len(p) > maxProblems {
		rest := Problem{p[maxProblems].Pos, "too many mistakes; the rest of this file's are not listed"}
		p = append(p[:maxProblems], rest)
	}
	return p
}

func comparePositions(a, b syntax.Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
}

func position(file string, line, column int) syntax.Position {
	return syntax.MakePosition(&file, int32(line), int32(column))
}
