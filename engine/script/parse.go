package script

import (
	"errors"
	"fmt"
	"io/fs"

	"go.starlark.net/syntax"

	"kasmstar/backends/host/files"
	"kasmstar/engine/script/lex"
)

// The limits of the language.
const (
	// MaxFileSize is the most bytes that a file may have.
	MaxFileSize = 4 << 20
	// MaxNesting is how deep expressions and blocks may lie within each other.
	MaxNesting = 2000
	// MaxCallDepth is how many calls may be in progress at once.
	MaxCallDepth = 1000

	maxDigits    = 10_000
	maxLoadDepth = 100
	mostProblems = 200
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

// Parse returns the syntax tree of decoded text, or else what to write instead.
func Parse(name, text string) (*syntax.File, Problems) {
	if number, found := tooLongNumber(text); found {
		return nil, Problems{{position(name, number.Line, number.Column), fmt.Sprintf("a number is over the limit of %d digits", maxDigits)}}
	}
	tree, err := Dialect().Parse(name, text, 0)
	if err != nil {
		problem := Problem{position(name, 1, 1), err.Error()}
		if located, ok := errors.AsType[syntax.Error](err); ok {
			problem = Problem{located.Pos, located.Msg}
		}
		return nil, explainSyntax(name, text, problem).inOrder()
	}
	if pos, found := tooDeep(tree); found {
		return nil, Problems{{pos, fmt.Sprintf("excessive nesting: over the limit of %d levels; split the statement", MaxNesting)}}
	}
	return tree, nil
}

// tooLongNumber finds what the parser would take quadratic time to convert.
func tooLongNumber(text string) (lex.Token, bool) {
	if len(text) > maxDigits {
		for token := range lex.Tokens(text) {
			if token.Kind == lex.Number && len(token.Text) > maxDigits {
				return token, true
			}
		}
	}
	return lex.Token{}, false
}

// tooDeep finds what the parser lets through and a recursive pass would choke
// on: long chains such as 1+1+... and f()()...
func tooDeep(tree *syntax.File) (pos syntax.Position, found bool) {
	depth := 0
	syntax.Walk(tree, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if found = found || depth == MaxNesting; found {
			return false
		}
		// Asking a node for its span would itself descend all the way.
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

// cause leaves the operation and the path out of a file error.
func cause(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "no such file"
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err.Error()
	}
	return err.Error()
}
