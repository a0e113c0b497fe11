package script

import (
	"errors"
	"fmt"

	"go.starlark.net/syntax"

	"kasmstar/backends/host/files"
	"kasmstar/engine/script/lex"
)

// The limits of the language.
const (
	// MaxFileSize is the size limit of a file, in bytes.
	MaxFileSize = 4 << 20
	// maxNesting limits the nesting of expressions and blocks.
	maxNesting = 2000
	// maxCallDepth limits the depth of the call stack.
	maxCallDepth = 1000

	maxDigits    = 10_000
	maxLoadDepth = 100
	maxProblems  = 200
)

// Dialect returns the options under which every file is parsed.
func Dialect() *syntax.FileOptions {
	return &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
}

// Decode returns the text of a file's bytes.
func Decode(name string, data []byte) (string, Problems) {
	if len(data) > MaxFileSize {
		return "", Problems{{position(name, 1, 1), fmt.Sprintf("the file is over the limit of %d bytes", MaxFileSize)}}
	}
	text, err := files.Decode(data)
	if bad, ok := errors.AsType[*files.Error](err); ok {
		return "", Problems{{position(name, bad.Line, bad.Column), bad.Message}}
	}
	return text, nil
}

// Parse returns the syntax tree of decoded text, or the syntax errors with advice.
func Parse(name, text string) (*syntax.File, Problems) {
	if number, found := findLongNumber(text); found {
		message := fmt.Sprintf("a number is over the limit of %d digits", maxDigits)
		return nil, Problems{{position(name, number.Line, number.Column), message}}
	}
	tree, err := Dialect().Parse(name, text, 0)
	if err != nil {
		problem := Problem{position(name, 1, 1), err.Error()}
		if located, ok := errors.AsType[syntax.Error](err); ok {
			problem = Problem{located.Pos, located.Msg}
		}
		return nil, explainSyntax(name, text, problem).normalized()
	}
	if pos, found := findDeepNesting(tree); found {
		return nil, Problems{{pos, fmt.Sprintf("excessive nesting: over the limit of %d levels; split the statement", maxNesting)}}
	}
	return tree, nil
}

// findLongNumber finds a number over maxDigits, which the parser would take quadratic time to convert.
func findLongNumber(text string) (lex.Token, bool) {
	if len(text) > maxDigits {
		for token := range lex.Tokens(text) {
			if token.Kind == lex.Number && len(token.Text) > maxDigits {
				return token, true
			}
		}
	}
	return lex.Token{}, false
}

// findDeepNesting finds chains over maxNesting, such as 1+1+... and f()()... The parser
// accepts them, but they could overflow the stack of a recursive pass.
func findDeepNesting(tree *syntax.File) (pos syntax.Position, found bool) {
	depth := 0
	syntax.Walk(tree, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if found = found || depth == maxNesting; found {
			return false
		}
		// Do not call node.Span: it recurses through the whole chain.
		switch n := node.(type) {
		case *syntax.BinaryExpr:
			pos = n.OpPos
		case *syntax.CallExpr:
			pos = n.Lparen
		case *syntax.DotExpr:
			pos = n.Dot
		case *syntax.IndexExpr:
			pos = n.Lbrack
		case *syntax.SliceExpr:
			pos = n.Lbrack
		case *syntax.Ident:
			pos = n.NamePos
		case *syntax.Literal:
			pos = n.TokenPos
		}
		depth++
		return true
	})
	if !pos.IsValid() {
		pos = position(tree.Path, 1, 1)
	}
	return pos, found
}
