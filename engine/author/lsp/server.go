// Package lsp serves the Language Server Protocol for scenario files. It never
// evaluates them.
package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"kasmstar/engine/decl"
)

// Options configures a server.
type Options struct {
	Version  string
	Language decl.Language
	Std      fs.FS
	// StdCopies is the folder to which embedded files are copied, so that an editor can open them.
	StdCopies string
	// ProjectOf returns the project that a folder belongs to.
	ProjectOf func(folder string) Project
}

// Project is what the server needs from a kasmstar.yaml.
type Project struct {
	// Root is the folder of the file, or "" if there is none.
	Root string
	// IgnoredWarnings holds the codes of the warnings that are not shown.
	IgnoredWarnings []string
}

type server struct {
	Options
	out       io.Writer
	handler   protocol.Handler
	workspace string
	// documents holds the text of each document that the editor has open.
	documents map[protocol.DocumentUri]string
}

// Serve answers one client until it exits or its input ends.
func Serve(in io.Reader, out io.Writer, options Options) error {
	s := &server{Options: options, out: out, workspace: ".", documents: map[protocol.DocumentUri]string{}}
	shutDown := false
	s.handler = protocol.Handler{
		Initialize:                s.initialize,
		Shutdown:                  func(*glsp.Context) error { shutDown = true; return nil },
		TextDocumentDidOpen:       s.didOpen,
		TextDocumentDidChange:     s.didChange,
		TextDocumentDidSave:       s.didSave,
		TextDocumentDidClose:      s.didClose,
		TextDocumentCompletion:    s.complete,
		TextDocumentHover:         s.hover,
		TextDocumentSignatureHelp: s.signatureHelp,
		TextDocumentDefinition:    s.definition,
		TextDocumentFormatting:    s.format,
	}
	for reader := bufio.NewReader(in); ; {
		body, err := readMessage(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading from the editor: %w", err)
		}
		var r request
		switch err = json.Unmarshal(body, &r); {
		case err != nil:
			err = writeMessage(out, map[string]any{"id": nil, "error": responseError{parseError, err.Error()}})
		case r.Method == protocol.MethodExit && !shutDown:
			return errors.New("the editor sent exit before shutdown")
		case r.Method == protocol.MethodExit:
			return nil
		default:
			err = s.handle(r)
		}
		if err != nil {
			return err
		}
	}
}

func (s *server) handle(r request) error {
	result, knownMethod, validParams, err := s.handler.Handle(&glsp.Context{Method: r.Method, Params: r.Params})
	response := map[string]any{"id": r.ID}
	switch {
	case r.ID == nil || r.Method == "":
		return nil
	case !knownMethod:
		response["error"] = responseError{methodNotFound, "unknown method " + r.Method}
	case !validParams:
		response["error"] = responseError{invalidParams, fmt.Sprint(err)}
	case err != nil:
		response["error"] = responseError{requestFailed, err.Error()}
	default:
		response["result"] = result
	}
	return writeMessage(s.out, response)
}

func (s *server) initialize(_ *glsp.Context, params *protocol.InitializeParams) (any, error) {
	if params.RootURI != nil {
		s.workspace = pathOf(*params.RootURI)
	}
	capabilities := s.handler.CreateServerCapabilities()
	capabilities.TextDocumentSync = protocol.TextDocumentSyncOptions{
		OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true,
	}
	capabilities.CompletionProvider.TriggerCharacters = []string{".", `"`, "/"}
	capabilities.SignatureHelpProvider.TriggerCharacters = []string{"(", ","}
	return protocol.InitializeResult{
		Capabilities: capabilities,
		ServerInfo:   &protocol.InitializeResultServerInfo{Name: "kasmstar", Version: &s.Version},
	}, nil
}
