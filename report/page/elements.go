package page

import (
	"encoding/json"
	"io"
	"os"
	"slices"

	"kasmstar/report"
)

// maxElementBytes limits the element lists that one page holds.
const maxElementBytes = 8 << 20

// readElements returns the element lists of a report's snapshots, by file. It skips what it cannot read, and prefers the latest.
func readElements(dir string, r *report.Report) map[report.File]report.ElementList {
	lists := map[report.File]report.ElementList{}
	remaining := &io.LimitedReader{N: maxElementBytes}
	for _, snapshot := range slices.Backward(r.Snapshots) {
		file, err := os.OpenInRoot(dir, string(snapshot.Elements))
		if err != nil {
			continue
		}
		var list report.ElementList
		if remaining.R = file; json.NewDecoder(remaining).Decode(&list) == nil {
			lists[snapshot.Elements] = list
		}
		file.Close()
	}
	return lists
}
