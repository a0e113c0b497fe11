package page

import (
	"cmp"
	_ "embed" // for go:embed
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"kasmstar/report"
)

// FileName is the name of a scenario's page, and of a run's index.
const FileName = "report.html"

// TestCaseFile is the copy of a scenario's source, from which the page quotes.
const TestCaseFile = "test-case.txt"

var (
	//go:embed generated/report.js
	reportScript string
	//go:embed generated/report.css
	reportStyle string
	//go:embed generated/index.js
	indexScript string
	//go:embed generated/index.css
	indexStyle string

	reportApp = sync.OnceValue(func() App { return NewApp(reportScript, reportStyle) })
	indexApp  = sync.OnceValue(func() App { return NewApp(indexScript, indexStyle) })
)

// Function is a builtin, as the page lists it.
type Function struct {
	Signature string `json:"signature"`
	Group     string `json:"group"`
	Doc       string `json:"doc"`
}

// Extras is what a scenario's page shows beside the report.
type Extras struct {
	Functions []Function `json:"functions,omitempty"`
	// Base is the URL prefix of the run's files. It is "" for a page inside the folder.
	Base string `json:"base"`
	// Back links to the pages that list this one.
	Back []Link `json:"back,omitempty"`
	// Retried is set for an attempt that another followed. Its page is two folders below the scenario's.
	Retried bool `json:"retried,omitempty"`
}

// WriteReport writes the page of the scenario whose folder is dir. The page lists the files that exist at that time.
func WriteReport(w io.Writer, dir string, r *report.Report, extras Extras) error {
	return reportApp().Write(w, reportDocument(dir, ListFiles(dir), r, extras))
}

// ServeReport serves the page of the scenario whose folder is dir.
func ServeReport(w http.ResponseWriter, dir string, r *report.Report, extras Extras) {
	reportApp().Serve(w, reportDocument(dir, ListFiles(dir), r, extras))
}

func reportDocument(dir string, files []File, r *report.Report, extras Extras) Document {
	doc := Document{
		Title:         string(r.Verdict) + " · " + r.Run.Name,
		FallbackText:  r.Reasons,
		FallbackLinks: []Link{{"report.md", extras.Base + "report.md"}},
	}
	if extras.Retried || r.Run.Attempts > 1 {
		doc.Title += fmt.Sprintf(" · attempt %d", r.Run.Attempts)
	}
	doc.Data = struct {
		Extras
		Report   *report.Report                     `json:"report"`
		Digest   report.Digest                      `json:"digest"`
		Files    []File                             `json:"files"`
		Elements map[report.File]report.ElementList `json:"elements,omitempty"`
		Traffic  *traffic                           `json:"traffic,omitempty"`
	}{extras, r, r.Digest(), files, readElements(dir, r), readTraffic(dir)}
	return doc
}

// WriteIndex writes the page that lists the scenarios of a run.
func WriteIndex(w io.Writer, summary *report.Summary) error {
	type listed struct {
		report.Digest
		Folder string `json:"folder"`
		Rerun  string `json:"rerun,omitempty"`
	}
	doc := Document{
		Title:        string(summary.Verdict) + " · kasmstar run",
		FallbackText: []string{cmp.Or(summary.Error, summary.Counts.String())},
	}
	scenarios := []listed{}
	for _, s := range summary.Scenarios {
		link := Link{string(s.Verdict) + ": " + s.Name, "./" + url.PathEscape(s.Name) + "/" + FileName}
		doc.FallbackLinks = append(doc.FallbackLinks, link)
		if s.Digest.Verdict == "" { // its record could not be written
			run := report.Run{Name: s.Name, File: s.File, State: s.State}
			s.Digest = (&report.Report{Verdict: s.Verdict, Reasons: s.Reasons, Run: run}).Digest()
		}
		scenarios = append(scenarios, listed{s.Digest, s.Name, s.Rerun})
	}
	doc.Data = struct {
		Verdict   report.Verdict `json:"verdict"`
		Error     string         `json:"error,omitempty"`
		DurationS float64        `json:"duration_s"`
		Scenarios []listed       `json:"scenarios"`
	}{summary.Verdict, summary.Error, summary.DurationS, scenarios}
	return indexApp().Write(w, doc)
}
