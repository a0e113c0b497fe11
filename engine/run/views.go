package run

import (
	"kasmstar/backends/host/files"
	"kasmstar/report/folder"
	"kasmstar/report/page"
)

// viewOptions returns the options for writing the attempt's reports.
func (a *attempt) viewOptions() folder.Options {
	options, evidence := a.runner.options.Record, a.runner.settingsFor(a.item.Variant).Config.Evidence
	options.LogLines = evidence.ReportLogLines
	if a.item.Folder != "" {
		options.Within = a.runner.options.Out
	}
	// A file that failed to load could contain anything, so only a file that ran is copied into the report.
	if evidence.Source && a.item.Ended == nil && a.item.hosted == nil {
		if text, err := files.Read(a.item.Scenario.File, page.LongestPreview); err == nil {
			options.Source = a.runner.redactor.Text(text)
		}
	}
	return options
}
