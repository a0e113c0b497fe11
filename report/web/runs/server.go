// Package runs serves the Runs view of a store.
package runs

import (
	"cmp"
	_ "embed" // for go:embed
	"errors"
	"net/http"
	"net/url"
	"strings"

	"kasmstar/report"
	"kasmstar/report/page"
	"kasmstar/report/store"
	"kasmstar/report/testrail"
)

var (
	//go:embed generated/runs.js
	pageScript string
	//go:embed generated/runs.css
	pageStyle string
)

// MaxBody is the largest request that the view takes. It has room for the ids of a million runs to export.
const MaxBody = 32 << 20

// Options is what the view needs beside its store.
type Options struct {
	Functions []page.Function
	// TestRail is nil if NoTestRail says why there can be no export.
	TestRail   *testrail.Client
	NoTestRail error
	// TestRailRun is the run that an export offers first, or 0.
	TestRailRun int
}

type server struct {
	Options
	store   *store.Store
	catalog *store.Catalog
	app     page.App
}

// New reads the store and returns the view's handler, which must be served through a listen.Listener.
func New(s *store.Store, options Options) (http.Handler, error) {
	options.NoTestRail = cmp.Or(options.NoTestRail, errors.New("no TestRail is configured"))
	v := &server{Options: options, store: s, catalog: store.NewCatalog(s), app: page.NewApp(pageScript, pageStyle)}
	if _, err := v.catalog.View(); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for _, pattern := range []string{"GET /{$}", "GET /builds", "GET /build", "GET /tests", "GET /test", "GET /compare"} {
		mux.HandleFunc(pattern, v.servePage)
	}
	for pattern, handle := range map[string]handler{
		"GET /runs/{id}/{$}":             v.withRun(v.serveReport),
		"GET /runs/{id}/files/{path...}": v.withRun(v.serveFile),
		"GET /export/{format}":           v.withView(v.export),
		"GET /api/runs":                  v.withView(listRuns),
		"GET /api/runs/{id}":             v.withRun(v.serveOutline),
		"POST /api/runs/{id}/review":     v.withRun(v.review),
		"DELETE /api/runs/{id}":          v.withRun(v.delete),
		"GET /api/ids":                   v.withView(listIDs),
		"POST /api/testrail":             v.withView(v.sendToTestRail),
		"GET /api/builds":                v.withView(listBuilds),
		"GET /api/build":                 v.withView(getBuild),
		"GET /api/compare":               v.withView(compareBuilds),
		"GET /api/tests":                 v.withView(listTests),
		"GET /api/test":                  v.withView(getTest),
	} {
		mux.Handle(pattern, v.showingErrors(handle))
	}
	return mux, nil
}

// handler is an HTTP handler that can return an error.
type handler func(http.ResponseWriter, *http.Request) error

// httpError is an error with an HTTP status.
type httpError struct {
	status int
	error
}

func badRequest(err error) error { return httpError{http.StatusBadRequest, err} }

// showingErrors answers an error with its text, or with a page that leads back if a person opened the address.
func (v *server) showingErrors(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		status := http.StatusInternalServerError
		if httpErr, ok := errors.AsType[httpError](err); ok {
			status = httpErr.status
		} else if errors.Is(err, store.ErrNoRun) || errors.Is(err, store.ErrNoBug) {
			status = http.StatusNotFound
		}
		if !strings.Contains(r.Header.Get("Accept"), "text/html") {
			http.Error(w, err.Error(), status)
			return
		}
		v.app.Serve(&withStatus{w, status}, v.document(err.Error()))
	}
}

// withStatus gives a response a status, after its writer has set the headers.
type withStatus struct {
	http.ResponseWriter
	status int
}

func (w *withStatus) Write(data []byte) (int, error) {
	if w.status != 0 {
		w.WriteHeader(w.status)
		w.status = 0
	}
	return w.ResponseWriter.Write(data)
}

func (v *server) withRun(handle func(http.ResponseWriter, *http.Request, *store.Entry) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		e, err := v.store.Get(report.Word(r.PathValue("id")))
		if err != nil {
			return err
		}
		return handle(w, r, e)
	}
}

func (v *server) withView(handle func(http.ResponseWriter, *http.Request, *store.View) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		view, err := v.catalog.View()
		if err != nil {
			return err
		}
		return handle(w, r, view)
	}
}

func (v *server) servePage(w http.ResponseWriter, _ *http.Request) { v.app.Serve(w, v.document("")) }

// document returns the page, which shows the view for its address, or else a problem.
func (v *server) document(problem string) page.Document {
	data := struct {
		NoTestRail  string              `json:"no_testrail,omitempty"`
		TestRailRun int                 `json:"testrail_run"`
		Filters     []string            `json:"filters"`
		Choices     map[string][]string `json:"choices"`
		Problem     string              `json:"problem,omitempty"`
	}{TestRailRun: v.TestRailRun, Filters: store.FilterKeys(), Choices: map[string][]string{}, Problem: problem}
	if v.TestRail == nil {
		data.NoTestRail = v.NoTestRail.Error()
	}
	for _, criterion := range store.Criteria() {
		data.Choices[criterion.Name] = criterion.Choices
	}
	return page.Document{Title: "Runs · kasmstar", Data: data}
}

// serveReport renders the page from the report. The stored report.html is served only as a download, like any
// other HTML file.
func (v *server) serveReport(w http.ResponseWriter, _ *http.Request, e *store.Entry) error {
	r, err := v.store.Report(e)
	if err != nil {
		return err
	}
	history := page.Link{Label: "History of this test", URL: "/test?" + url.Values{"name": {e.Run.TestID}}.Encode()}
	back := []page.Link{{Label: "Runs", URL: "/"}, history}
	page.ServeReport(w, v.store.Dir(e), r, page.Extras{Functions: v.Functions, Base: "files/", Back: back})
	return nil
}

func (v *server) serveFile(w http.ResponseWriter, r *http.Request, e *store.Entry) error {
	page.ServeFile(w, r, v.store.Dir(e), r.PathValue("path"))
	return nil
}
