package live

import (
	_ "embed" // for go:embed
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"kasmstar/report/folder"
	"kasmstar/report/page"
)

var (
	//go:embed generated/live.js
	pageScript string
	//go:embed generated/live.css
	pageStyle string
)

// The limits of one message.
const (
	maxTextBytes    = 16 << 10
	maxUploads      = 5
	maxUploadBytes  = 10 << 20
	maxRequestBytes = maxUploadBytes + 1<<20
)

var errTooLarge = fmt.Errorf("a message holds at most %d KiB of text, and %d files of %d MiB together",
	maxTextBytes>>10, maxUploads, maxUploadBytes>>20)

func (h *Hub) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.servePage)
	mux.HandleFunc("GET /events", h.serveEvents)
	mux.HandleFunc("GET /scenarios/{id}/screen", h.withScenario(relayHandler(Screen)))
	mux.HandleFunc("GET /scenarios/{id}/files", h.withScenario(func(w http.ResponseWriter, _ *http.Request, s *scenario) {
		page.ReplyJSON(w, page.ListFiles(s.dirOf(folder.TraceFile)))
	}))
	mux.HandleFunc("GET /scenarios/{id}/files/{path...}", h.withScenario(func(w http.ResponseWriter, r *http.Request, s *scenario) {
		page.ServeFile(w, r, s.dirOf(r.PathValue("path")), r.PathValue("path"))
	}))
	mux.HandleFunc("POST /scenarios/{id}/say", h.requireInput(h.withScenario(postMessage)))
	mux.HandleFunc("POST /scenarios/{id}/stop", h.requireInput(h.withScenario(relayHandler(Stop))))
	mux.HandleFunc("POST /scenarios/{id}/resume", h.requireInput(h.withScenario(relayHandler(Resume))))
	mux.HandleFunc("POST /stop", h.requireInput(h.postStopAll))
	return mux
}

func (h *Hub) servePage(w http.ResponseWriter, _ *http.Request) {
	page.NewApp(pageScript, pageStyle).Serve(w, page.Document{Title: "Live · kasmstar", Data: struct {
		Input          bool            `json:"input"`
		Functions      []page.Function `json:"functions,omitempty"`
		LargestUploads int             `json:"largest_uploads"`
	}{h.options.Input, h.options.Functions, maxUploadBytes}})
}

func (h *Hub) requireInput(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !h.options.Input {
			http.Error(w, "this view is only for watching: transport.observe_input is off", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}

type scenarioHandler func(http.ResponseWriter, *http.Request, *scenario)

func (h *Hub) withScenario(next scenarioHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s := h.find(r.PathValue("id")); s != nil {
			next(w, r, s)
		} else {
			http.Error(w, "there is no such scenario in this run", http.StatusNotFound)
		}
	}
}

func (h *Hub) postStopAll(w http.ResponseWriter, r *http.Request) {
	switch query := r.URL.Query(); {
	case query.Has("run") && query.Get("run") != h.id:
		http.Error(w, "that run is over, and the live view now shows another run", http.StatusConflict)
	case !h.stopRun():
		http.Error(w, "there is nothing more to stop", http.StatusConflict)
	default:
		w.WriteHeader(http.StatusNoContent)
	}
}

func relayHandler(verb Verb) scenarioHandler {
	return func(w http.ResponseWriter, r *http.Request, s *scenario) { relay(w, r, s, Command{Verb: verb}) }
}

func relay(w http.ResponseWriter, r *http.Request, s *scenario, c Command) {
	if query := r.URL.Query(); query.Has("question") {
		id, err := strconv.Atoi(query.Get("question"))
		if err != nil || id < 0 {
			http.Error(w, "question must be the number of a question, or 0 for none", http.StatusBadRequest)
			return
		}
		c.Question = &id
	}
	screenshot, err := s.sendCommand(r.Context(), c)
	switch {
	case err != nil && c.Verb != Screen: // an ended scenario merely has no screen
		http.Error(w, err.Error(), http.StatusConflict)
	case screenshot == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "image/jpeg")
		_, _ = w.Write(screenshot) // fails only if the browser has disconnected
	}
}

func postMessage(w http.ResponseWriter, r *http.Request, s *scenario) {
	message, err := readMessage(r)
	if _, cutOff := errors.AsType[*http.MaxBytesError](err); cutOff || errors.Is(err, errTooLarge) {
		http.Error(w, errTooLarge.Error(), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else {
		relay(w, r, s, message)
	}
}

// readMessage reads a form with a field named text, and any files.
func readMessage(r *http.Request) (Command, error) {
	message := Command{Verb: Say}
	parts, err := r.MultipartReader()
	if err != nil {
		return message, err
	}
	uploaded := 0
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means a truncated form
			break
		} else if err != nil {
			return message, err
		}
		content, err := io.ReadAll(part)
		switch {
		case err != nil:
			return message, err
		case part.FileName() != "":
			message.Uploads, uploaded = append(message.Uploads, Upload{part.FileName(), content}), uploaded+len(content)
		case part.FormName() == "text":
			message.Text = strings.ReplaceAll(string(content), "\r\n", "\n")
		}
		if len(message.Text) > maxTextBytes || len(message.Uploads) > maxUploads || uploaded > maxUploadBytes {
			return message, errTooLarge
		}
	}
	if strings.TrimSpace(message.Text) == "" && len(message.Uploads) == 0 {
		return message, errors.New("the message is empty")
	}
	return message, nil
}
