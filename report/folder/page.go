package folder

import (
	"io"
	"path/filepath"

	"kasmstar/report"
	"kasmstar/report/page"
)

func writePage(dir string, r *report.Report, options Options) error {
	if options.Source != "" {
		err := writeFile(filepath.Join(dir, page.TestCaseFile), func(w io.Writer) error {
			_, err := io.WriteString(w, options.Source)
			return err
		})
		if err != nil {
			return err
		}
	}
	extras := page.Extras{Functions: options.Functions}
	if options.Indexed {
		extras.Back = []page.Link{{Label: "All scenarios", URL: "../" + PageFile}}
	}
	return writeFile(filepath.Join(dir, PageFile), func(w io.Writer) error { return page.WriteReport(w, dir, r, extras) })
}
