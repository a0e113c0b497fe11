package lsp

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.starlark.net/syntax"

	"kasmstar/engine/author/assist"
	"kasmstar/engine/script"
	"kasmstar/engine/script/lex"
)

func pathOf(uri protocol.DocumentUri) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return url.PathEscape(uri) // a buffer that has never been saved
}

// lineEnds normalizes line endings. The protocol counts each kind as one line break, so positions do not change.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (s *server) didOpen(_ *glsp.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.documents[params.TextDocument.URI] = lineEnds.Replace(params.TextDocument.Text)
	return s.diagnoseAll()
}

func (s *server) didChange(_ *glsp.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, ok := change.(protocol.TextDocumentContentChangeEventWhole); ok {
			s.documents[params.TextDocument.URI] = lineEnds.Replace(whole.Text)
		}
	}
	return s.diagnoseAll()
}

func (s *server) didSave(*glsp.Context, *protocol.DidSaveTextDocumentParams) error {
	return s.diagnoseAll()
}

func (s *server) didClose(_ *glsp.Context, params *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, params.TextDocument.URI)
	return cmp.Or(s.publish(params.TextDocument.URI, []protocol.Diagnostic{}), s.diagnoseAll())
}

func (s *server) document(uri protocol.DocumentUri) assist.Document {
	path := pathOf(uri)
	root := cmp.Or(s.ProjectOf(filepath.Dir(path)).Root, s.workspace)
	return assist.Document{Path: path, Text: s.documents[uri], NewLoader: func() *script.Loader {
		loader := script.NewLoader(root, s.Std, s.Language)
		for uri, text := range s.documents {
			loader.Overlay(pathOf(uri), text)
		}
		return loader
	}}
}

// diagnoseAll publishes diagnostics for every open document, because any of them may load the one that changed.
func (s *server) diagnoseAll() error {
	for _, uri := range slices.Sorted(maps.Keys(s.documents)) {
		d := s.document(uri)
		diagnostics := []protocol.Diagnostic{}
		file := d.NewLoader().Read(d.Path)
		for _, problem := range problemsIn(file) {
			diagnostics = append(diagnostics, protocol.Diagnostic{
				Range: tokenAt(d.Text, problem.Pos), Message: problem.Message,
				Severity: new(protocol.DiagnosticSeverityError), Source: new("kasmstar"),
			})
		}
		ignored := s.ProjectOf(filepath.Dir(d.Path)).IgnoredWarnings
		for _, warning := range file.Warnings() {
			if code := string(warning.Code); !slices.Contains(ignored, code) {
				diagnostics = append(diagnostics, protocol.Diagnostic{
					Range: tokenAt(d.Text, warning.Pos), Message: warning.Message + "\ntry: " + warning.Try,
					Code:     &protocol.IntegerOrString{Value: code},
					Severity: new(protocol.DiagnosticSeverityWarning), Source: new("kasmstar"),
				})
			}
		}
		if err := s.publish(uri, diagnostics); err != nil {
			return err
		}
	}
	return nil
}

// problemsIn returns a file's own problems. At each load statement it adds the first problem of that library.
func problemsIn(file *script.File) script.Problems {
	problems := file.OwnProblems()
	if file.Syntax == nil {
		return problems
	}
	for _, statement := range file.Syntax.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok && file.Library(load.ModuleName()) != nil {
			if inLibrary := file.Library(load.ModuleName()).Problems(); len(inLibrary) > 0 {
				problems = append(problems, script.Problem{Pos: load.Module.TokenPos, Message: inLibrary[0].String()})
			}
		}
	}
	return problems
}

func (s *server) publish(uri protocol.DocumentUri, diagnostics []protocol.Diagnostic) error {
	return writeMessage(s.out, map[string]any{
		"method": protocol.ServerTextDocumentPublishDiagnostics,
		"params": protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: diagnostics},
	})
}

// positionOf converts a byte offset to a position, whose column counts UTF-16 code units.
func positionOf(text string, offset int) protocol.Position {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return protocol.Position{Line: uint32(strings.Count(text[:offset], "\n")), Character: utf16Len(line)}
}

func utf16Len(text string) uint32 { return uint32(len(utf16.Encode([]rune(text)))) }

// offsetOf is the inverse of positionOf. It clamps a position to the end of the line or of the text.
func offsetOf(text string, pos protocol.Position) int {
	rest := text
	for line := uint32(0); line < pos.Line && rest != ""; line++ {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	units := uint32(0)
	for i, r := range rest {
		if r == '\n' || units >= pos.Character {
			return len(text) - len(rest) + i
		}
		units += uint32(utf16.RuneLen(r))
	}
	return len(text)
}

// tokenAt returns the range of the token that starts at a position.
func tokenAt(text string, pos syntax.Position) protocol.Range {
	start := script.Offset(text, pos)
	end := start
	for token := range lex.Tokens(text[start:]) {
		if token.Kind != lex.LineEnd {
			end += token.End()
		}
		break
	}
	return protocol.Range{Start: positionOf(text, start), End: positionOf(text, end)}
}
