package page

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"kasmstar/report"
)

// FileName is the name of a scenario's page, and of a run's index.
const FileName = "report.html"

// TestCaseFile is the copy of a scenario's source, from which the page quotes.
const TestCaseFile = "test-case.txt"

var (
	reportApp = sync.OnceValue(func() App { return Assemble(nil, "report.js", "recording.css") })
	indexApp  = sync.OnceValue(func() App { return Assemble(nil, "index.js") })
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
	// Base stands before a file's path in its address. It is "" for a page inside the folder.
	Base string `json:"base"`
	// Back leads to the pages that list this one.
	Back []Link `json:"back,omitempty"`
}

// WriteReport writes the page of a scenario into its folder. It lists the files that are there by then.
func WriteReport(dir string, r *report.Report, extras Extras) error {
	return writeFile(dir, reportApp(), reportDocument(dir, r, extras))
}

// ServeReport answers with the page of the scenario whose folder is dir.
func ServeReport(w http.ResponseWriter, dir string, r *report.Report, extras Extras) {
	reportApp().Serve(w, reportDocument(dir, r, extras))
}

func reportDocument(dir string, r *report.Report, extras Extras) Document {
	doc := Document{Title: string(r.Verdict) + " · " + r.Run.Name, Plain: r.Reasons, Links: []Link{{"report.md", extras.Base + "report.md"}}}
	doc.Data = struct {
		Extras
		Report *report.Report `json:"report"`
		Digest report.Digest  `json:"digest"`
		Files  []File         `json:"files"`
	}{extras, r, r.Digest(), ListFiles(dir)}
	return doc
}

// Scenario is one line of a run's index.
type Scenario struct {
	report.Digest
	// Folder is the scenario's folder, beside the index.
	Folder string `json:"folder"`
}

// WriteIndex writes the page that lists the scenarios of a run.
func WriteIndex(dir string, verdict report.Verdict, scenarios []Scenario) error {
	doc := Document{Title: string(verdict) + " · kasmstar run"}
	for _, s := range scenarios {
		doc.Links = append(doc.Links, Link{string(s.Verdict) + ": " + s.Run.Name, "./" + url.PathEscape(s.Folder) + "/" + FileName})
	}
	doc.Data = struct {
		Verdict   report.Verdict `json:"verdict"`
		Scenarios []Scenario     `json:"scenarios"`
	}{verdict, append([]Scenario{}, scenarios...)}
	return writeFile(dir, indexApp(), doc)
}

func writeFile(dir string, app App, doc Document) error {
	file, err := os.Create(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	if err := app.Write(file, doc); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}
