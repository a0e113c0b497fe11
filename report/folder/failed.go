package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// FailedFile lists the scenarios that did not pass when they last ran in an output folder. It outlasts the records.
const FailedFile = "last-failed.json"

// Failed is a scenario in FailedFile.
type Failed struct {
	// Path is the absolute path of its file. File is the path from the project's root, for when the project has moved.
	Path string `json:"path"`
	File string `json:"file"`
	// Test is "" for all that the file holds.
	Test    string `json:"test,omitempty"`
	Variant string `json:"variant,omitempty"`
}

// ReadFailed reads a folder's FailedFile.
func ReadFailed(dir string) ([]Failed, error) {
	var failed []Failed
	if err := readJSON(filepath.Join(dir, FailedFile), &failed); err != nil {
		return nil, err
	}
	return failed, nil
}

// WriteFailed replaces the folder's FailedFile.
func (o *Out) WriteFailed(failed []Failed) error {
	failed = append([]Failed{}, failed...)
	slices.SortFunc(failed, func(a, b Failed) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Test, b.Test), cmp.Compare(a.Variant, b.Variant))
	})
	return writeFile(filepath.Join(o.Dir, FailedFile), asJSON(slices.Compact(failed)))
}

// mergeFailed joins the parts' lists. If one has none, neither has the result, as it would leave out that part's failures.
func (o *Out) mergeFailed(parts []Part) error {
	var all []Failed
	for _, part := range parts {
		failed, err := ReadFailed(part.Dir)
		if err != nil {
			if err = os.Remove(filepath.Join(o.Dir, FailedFile)); errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}
		all = append(all, failed...)
	}
	return o.WriteFailed(all)
}
