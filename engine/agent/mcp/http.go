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
	// The listener already checks Host and Origin, and limits the size of the body.
	streamable := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.protocol },
		&sdk.StreamableHTTPOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: tools.MaxArgumentBytes})

	mux := http.NewServeMux()
	// GET is not served, because this server sends no messages of its own.
	for _, pattern := range []string{"POST /mcp", "DELETE /mcp", "POST /{$}", "DELETE /{$}"} {
		mux.Handle(pattern, streamable)
	}
	mux.HandleFunc("GET /tools", s.listTools)
	mux.HandleFunc("POST /tools/{name}", s.postTool)
	return listener.Serve(ctx, mux)
}

func (s *Server) listTools(w http.ResponseWriter, _ *http.Request) {
	type toolInfo struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema"`
	}
	var list []toolInfo
	for _, tool := range s.catalog.Tools() {
		list = append(list, toolInfo{tool.Name, tool.Description, tool.Schema})
	}
	writeJSON(w, http.StatusOK, map[string][]toolInfo{"tools": list})
}

// ToolResponse is the response body of POST /tools/<name>.
type ToolResponse struct {
	OK   bool   `json:"ok"`
	Text string `json:"text"`
	// Row is the call's number in the record.
	Row int `json:"row,omitempty"`
	// Image is a JPEG.
	Image []byte `json:"image,omitempty"`
	// Record is set once the session has ended.
	Record *Outcome `json:"record,omitempty"`
}

var httpStatuses = map[tools.Status]int{
	tools.OK:         http.StatusOK,
	tools.Malformed:  http.StatusBadRequest,
	tools.NotOffered: http.StatusNotFound,
	tools.Unresolved: http.StatusUnprocessableEntity,
	tools.Failed:     http.StatusUnprocessableEntity,
	tools.Fatal:      http.StatusConflict,
}

func (s *Server) postTool(w http.ResponseWriter, request *http.Request) {
	arguments, err := io.ReadAll(request.Body)
	if err != nil {
		writeJSON(w, http.StatusRequestEntityTooLarge, ToolResponse{Text: err.Error()})
		return
	}
	r := s.call(request.Context(), request.PathValue("name"), arguments)
	writeJSON(w, httpStatuses[r.Status], ToolResponse{OK: r.Status == tools.OK, Text: r.Text, Row: r.Row, Image: r.JPEG, Record: r.outcome})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // fails only if the client has disconnected
}
