package run

import (
	"kasmstar/backends/host/files"
	"kasmstar/report/folder"
	"kasmstar/report/page"
)

// viewOptions says how the attempt's record is shown.
func (a *attempt) viewOptions() folder.Options {
	options := a.runner.options.Record
	options.Indexed = a.item.Folder != ""
	// A file that did not load may be anything, so only one that ran is copied.
	if a.runner.options.Settings.Config.Evidence.Source && a.item.Ended == nil && a.item.visit == nil {
		if text, err := files.Read(a.item.Scenario.File, page.LongestPreview); err == nil {
			options.Source = a.runner.redactor.Text(text)
		}
	}
	return options
}
