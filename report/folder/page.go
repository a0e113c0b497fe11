package folder

import (
	"io"
	"path"
	"path/filepath"
	"slices"

	"kasmstar/report"
	"kasmstar/report/page"
)

// isShared reports whether a file of a record is often the same in many.
func isShared(name string) bool {
	return name == page.CodeScript || name == page.SourceScript || name == page.TestCaseFile
}

// relink writes the views of an archived attempt again, since its links to other records have changed.
func relink(dir string, r report.Report, options Options) error {
	const scenarioDir = "../../"
	extras := page.Extras{Functions: options.Functions, Retried: true}
	extras.Back = []page.Link{{Label: "Last attempt", URL: scenarioDir + PageFile}}
	if options.Within != nil {
		extras.Back = slices.Insert(extras.Back, 0, page.Link{Label: "All scenarios", URL: scenarioDir + "../" + PageFile})
	}
	if err := writeFile(filepath.Join(dir, PageFile), func(w io.Writer) error { return page.WriteReport(w, dir, &r, extras) }); err != nil {
		return err
	}
	r.Earlier = slices.Clone(r.Earlier)
	for i := range r.Earlier {
		r.Earlier[i].Folder = "../" + report.File(path.Base(string(r.Earlier[i].Folder)))
	}
	return writeMarkdown(dir, &r, options)
}

func writePage(dir string, r *report.Report, options Options) error {
	extras, out := page.Extras{Functions: options.Functions}, options.Within
	write := writeText
	if out != nil {
		extras.Back, write = []page.Link{{Label: "All scenarios", URL: "../" + PageFile}}, out.shared.write
	}
	if options.Source != "" {
		if err := write(filepath.Join(dir, page.TestCaseFile), options.Source); err != nil {
			return err
		}
	}
	return writeFile(filepath.Join(dir, PageFile), func(w io.Writer) error {
		// The page of a failure stays one file, because people send it on.
		if out == nil || !r.Verdict.Passes() {
			return page.WriteReport(w, dir, r, extras)
		}
		out.splitterOnce.Do(func() { out.splitter = page.NewSplitter(options.Functions) })
		scripts, err := out.splitter.WriteReport(w, dir, r, extras)
		for _, script := range scripts {
			if err == nil {
				err = write(filepath.Join(dir, script.Name), script.Text)
			}
		}
		return err
	})
}
