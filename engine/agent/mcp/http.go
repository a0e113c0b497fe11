package mcp

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kasmstar/engine/agent/tools"
	"kasmstar/report/web/listen"
)

// Path is where streamable HTTP is served.
const Path = "mcp"

// Serve serves streamable HTTP and the plain routes, until the session ends.
func (s *Server) Serve(listener *listen.Listener) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		<-s.record.Done()
		cancel()
	}()
	// The listener's guards check Host and Origin, and bound the body.
	streamable := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.protocol },
		&sdk.StreamableHTTPOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: tools.MostArgumentBytes})

	mux := http.NewServeMux()
	// There is no GET, because this server never speaks first.
	for _, pattern := range []string{"POST /mcp", "DELETE /mcp", "POST /{$}", "DELETE /{$}"} {
		mux.Handle(pattern, streamable)
	}
	mux.HandleFunc("GET /tools", s.listTools)
	mux.HandleFunc("POST /tools/{name}", s.postTool)
	return listener.Serve(ctx, mux)
}

func (s *Server) listTools(w http.ResponseWriter, _ *http.Request) {
	type listed struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema"`
	}
	var list []listed
	for _, tool := range s.catalog.Tools() {
		list = append(list, listed{tool.Name, tool.Description, tool.Schema})
	}
	writeJSON(w, http.StatusOK, map[string][]listed{"tools": list})
}

// PlainAnswer is the body of the answer to POST /tools/<name>.
type PlainAnswer struct {
	OK   bool   `json:"ok"`
	Text string `json:"text"`
	// Row is the call's number in the record.
	Row int `json:"row,omitempty"`
	// Image is a JPEG.
	Image []byte `json:"image,omitempty"`
	// Record is set once the session has ended.
	Record *Outcome `json:"record,omitempty"`
}

var statuses = map[tools.Trouble]int{
	tools.None:       http.StatusOK,
	tools.Malformed:  http.StatusBadRequest,
	tools.NotOffered: http.StatusNotFound,
	tools.Unresolved: http.StatusUnprocessableEntity,
	tools.Failed:     http.StatusUnprocessableEntity,
	tools.Fatal:      http.StatusConflict,
}

func (s *Server) postTool(w http.ResponseWriter, request *http.Request) {
	arguments, err := io.ReadAll(request.Body)
	if err != nil {
		writeJSON(w, http.StatusRequestEntityTooLarge, PlainAnswer{Text: err.Error()})
		return
	}
	r := s.call(request.Context(), request.PathValue("name"), arguments)
	writeJSON(w, statuses[r.Trouble], PlainAnswer{OK: r.Trouble == tools.None, Text: r.Text, Row: r.Row, Image: r.JPEG, Record: r.outcome})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // the client has gone
}
