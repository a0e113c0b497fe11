package format

import (
	"fmt"

	"go.starlark.net/syntax"
)

type position struct{ line, column int }

// statementDepths returns the nesting depth of each token that starts a statement or a clause.
func statementDepths(tree *syntax.File) map[position]int {
	depths := map[position]int{}
	var visit func(statements []syntax.Stmt, depth int)
	visit = func(statements []syntax.Stmt, depth int) {
		note := func(pos syntax.Position) { depths[position{int(pos.Line), int(pos.Col)}] = depth }
		for _, statement := range statements {
			note(syntax.Start(statement))
			switch s := statement.(type) {
			case *syntax.DefStmt:
				visit(s.Body, depth+1)
			case *syntax.ForStmt:
				visit(s.Body, depth+1)
			case *syntax.WhileStmt:
				visit(s.Body, depth+1)
			case *syntax.IfStmt:
				visit(s.True, depth+1)
				if len(s.False) == 0 {
					continue
				}
				note(s.ElsePos)
				if elif, ok := s.False[0].(*syntax.IfStmt); ok && elif.If == s.ElsePos {
					visit(s.False, depth)
				} else {
					visit(s.False, depth+1)
				}
			}
		}
	}
	visit(tree.Stmts, 0)
	return depths
}

// flatten lists a syntax tree's nodes without their positions, so that two trees can be compared for meaning.
func flatten(tree *syntax.File) []string {
	var parts []string
	syntax.Walk(tree, func(node syntax.Node) bool {
		var detail any
		switch n := node.(type) {
		case *syntax.Ident:
			detail = n.Name
		case *syntax.Literal:
			detail = fmt.Sprint(n.Token, n.Value)
		case *syntax.AssignStmt:
			detail = n.Op
		case *syntax.BinaryExpr:
			detail = n.Op
		case *syntax.UnaryExpr:
			detail = n.Op
		case *syntax.BranchStmt:
			detail = n.Token
		case *syntax.IfStmt:
			detail = len(n.True)
		case *syntax.SliceExpr:
			detail = [...]bool{n.Lo == nil, n.Hi == nil}
		}
		parts = append(parts, fmt.Sprintf("%T %v", node, detail))
		return true
	})
	return parts
}
