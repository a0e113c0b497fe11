package lsp

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"kasmstar/engine/author/assist"
	"kasmstar/engine/script"
	"kasmstar/engine/script/format"
)

func (s *server) documentAndOffset(params protocol.TextDocumentPositionParams) (assist.Document, int) {
	d := s.document(params.TextDocument.URI)
	return d, offsetOf(d.Text, params.Position)
}

var completionKinds = map[assist.Kind]protocol.CompletionItemKind{
	assist.Variable:  protocol.CompletionItemKindVariable,
	assist.Function:  protocol.CompletionItemKindFunction,
	assist.Module:    protocol.CompletionItemKindModule,
	assist.Parameter: protocol.CompletionItemKindProperty,
	assist.Keyword:   protocol.CompletionItemKindKeyword,
	assist.Choice:    protocol.CompletionItemKindEnumMember,
}

func (s *server) complete(_ *glsp.Context, params *protocol.CompletionParams) (any, error) {
	d, offset := s.documentAndOffset(params.TextDocumentPositionParams)
	start, candidates := d.Complete(offset)
	typed := protocol.Range{Start: positionOf(d.Text, start), End: positionOf(d.Text, offset)}
	items := make([]protocol.CompletionItem, len(candidates))
	for i, c := range candidates {
		items[i] = protocol.CompletionItem{
			Label: strings.TrimSpace(c.Text), Kind: new(completionKinds[c.Kind]), Detail: &c.Detail, Documentation: c.Doc,
			SortText: new(fmt.Sprintf("%05d", i)), TextEdit: protocol.TextEdit{Range: typed, NewText: c.Text},
		}
	}
	return items, nil
}

func (s *server) hover(_ *glsp.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	d, offset := s.documentAndOffset(params.TextDocumentPositionParams)
	text := d.Hover(offset)
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}}, nil
}

func (s *server) signatureHelp(_ *glsp.Context, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	d, offset := s.documentAndOffset(params.TextDocumentPositionParams)
	call, ok := d.CallAt(offset)
	if !ok {
		return nil, nil
	}
	signature := protocol.SignatureInformation{Label: call.String(), Documentation: call.Doc}
	// Labels are given as ranges, because one parameter's name may be a substring of another's.
	from := len(call.Name)
	for _, p := range call.Params {
		from += strings.Index(signature.Label[from:], p.String())
		to := from + len(p.String())
		span := []uint32{utf16Len(signature.Label[:from]), utf16Len(signature.Label[:to])}
		signature.Parameters = append(signature.Parameters, protocol.ParameterInformation{Label: span, Documentation: p.Doc})
		from = to
	}
	active := uint32(len(call.Params))
	if call.Active >= 0 {
		active = uint32(call.Active)
	}
	return &protocol.SignatureHelp{Signatures: []protocol.SignatureInformation{signature}, ActiveParameter: &active}, nil
}

func (s *server) definition(_ *glsp.Context, params *protocol.DefinitionParams) (any, error) {
	d, offset := s.documentAndOffset(params.TextDocumentPositionParams)
	file, pos := d.Definition(offset)
	if file == nil {
		return nil, nil
	}
	location := protocol.Location{URI: params.TextDocument.URI, Range: tokenAt(file.Text, pos)}
	if file.Path != d.Path {
		path, err := s.diskPath(file)
		if err != nil {
			return nil, err
		}
		location.URI = (&url.URL{Scheme: "file", Path: path}).String()
	}
	return location, nil
}

func (s *server) diskPath(file *script.File) (string, error) {
	name, embedded := strings.CutPrefix(file.Path, script.StdPrefix)
	if !embedded {
		return filepath.Abs(file.Path)
	}
	if s.StdCopies == "" {
		return "", errors.New("there is no cache folder to copy " + file.Path + " to; set HOME or XDG_CACHE_HOME")
	}
	path := filepath.Join(s.StdCopies, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(file.Text), 0o644)
}

func (s *server) format(_ *glsp.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d := s.document(params.TextDocument.URI)
	formatted, err := format.Source(d.Path, d.Text)
	// The diagnostics already say why a file does not parse.
	if _, broken := errors.AsType[script.Problems](err); broken || formatted == d.Text {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return []protocol.TextEdit{{Range: protocol.Range{End: positionOf(d.Text, len(d.Text))}, NewText: formatted}}, nil
}
