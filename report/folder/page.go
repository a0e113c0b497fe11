package folder

import (
	"io"
	"path/filepath"

	"kasmstar/report"
	"kasmstar/report/page"
)

// isShared reports whether a file of a record is often the same in many.
func isShared(name string) bool {
	return name == page.CodeScript || name == page.SourceScript || name == page.TestCaseFile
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
