package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"kasmstar/report"
	"kasmstar/report/page"
	"kasmstar/report/store"
)

// serveOutline serves a run's report without its successful rows, of which there may be thousands.
func (v *server) serveOutline(w http.ResponseWriter, _ *http.Request, e *store.Entry) error {
	r, err := v.store.Report(e)
	if err != nil {
		return err
	}
	rows := len(r.Steps)
	r.Steps = slices.DeleteFunc(r.Steps, func(row report.Row) bool { return row.OK })
	r.Transcript, r.ATSPIActions, r.Grounding, r.Screenshots = nil, nil, nil, nil
	page.ReplyJSON(w, struct {
		Report *report.Report `json:"report"`
		Rows   int            `json:"rows"`
	}{r, rows})
	return nil
}

func readBody[T any](r *http.Request, into *T) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return badRequest(fmt.Errorf("cannot read the request's JSON: %w", err))
	}
	return nil
}

func (v *server) review(w http.ResponseWriter, r *http.Request, e *store.Entry) error {
	var body struct {
		Bugs     []int `json:"bugs"`
		Reviewed bool  `json:"reviewed"`
	}
	if err := readBody(r, &body); err != nil {
		return err
	}
	changed, err := v.store.Review(e.Run.ID, body.Bugs, body.Reviewed)
	if err == nil {
		page.ReplyJSON(w, changed)
	}
	return err
}

func (v *server) delete(w http.ResponseWriter, _ *http.Request, e *store.Entry) error {
	err := v.store.Delete(e.Run.ID)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (v *server) export(w http.ResponseWriter, r *http.Request, view *store.View) error {
	format := r.PathValue("format")
	if format != "json" && format != "csv" {
		return httpError{http.StatusNotFound, errors.New("an export's format must be json or csv")}
	}
	found, err := query(r, view, 0, 0)
	if err != nil {
		return err
	}
	name := "runs"
	if len(found.Runs) == 1 {
		name = "run-" + string(found.Runs[0].Run.ID)
	}
	page.OfferDownload(w, name+"."+format)
	if format == "csv" {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		err = store.WriteCSV(w, found.Runs)
	} else {
		w.Header().Set("Content-Type", "application/json")
		_, err = v.store.WriteJSON(w, found.Runs) // the file names each run that could not be read
	}
	if err != nil {
		panic(http.ErrAbortHandler) // the only way left to tell the browser that the file is incomplete
	}
	return nil
}

func (v *server) sendToTestRail(w http.ResponseWriter, r *http.Request, view *store.View) error {
	if v.TestRail == nil {
		return httpError{http.StatusConflict, v.NoTestRail}
	}
	var body struct {
		Run int `json:"run_id"`
		// IDs, if given, narrows the selection to the runs that a dialog has counted.
		IDs []report.Word `json:"ids"`
	}
	if err := readBody(r, &body); err != nil {
		return err
	}
	found, err := query(r, view, 0, 0)
	if err != nil {
		return err
	}
	if body.IDs != nil {
		if found.Runs, err = exactly(body.IDs, found.Runs); err != nil {
			return err
		}
	}
	receipt, err := v.TestRail.Export(r.Context(), v.store, found.Runs, body.Run)
	if err != nil {
		return httpError{http.StatusBadGateway, fmt.Errorf("%w\n%s", err, receipt)}
	}
	page.ReplyJSON(w, struct {
		Text    string `json:"text"`
		Unknown []int  `json:"unknown,omitempty"`
	}{receipt.String(), receipt.Unknown})
	return nil
}

// exactly returns the runs that have the ids, or an error if one is not among them.
func exactly(ids []report.Word, runs []*store.Entry) ([]*store.Entry, error) {
	missing := map[report.Word]bool{}
	for _, id := range ids {
		missing[id] = true
	}
	var found []*store.Entry
	for _, e := range runs {
		if missing[e.Run.ID] {
			found = append(found, e)
			delete(missing, e.Run.ID)
		}
	}
	if i := slices.IndexFunc(ids, func(id report.Word) bool { return missing[id] }); i >= 0 {
		err := fmt.Errorf("run %s has been deleted, so nothing was sent: start the export again", ids[i])
		return nil, httpError{http.StatusConflict, err}
	}
	return found, nil
}
