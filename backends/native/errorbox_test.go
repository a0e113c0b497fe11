package native

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/ui"
)

// fixtureBox is a message box for testdata/boxes.py to show.
type fixtureBox struct {
	ID, Kind, Title, Text, Detail string
	Buttons                       []string
}

type boxCase struct {
	toolkits                  string // "" for all
	kind, title, text, button string
	want                      string // "suspected", "error" or ""
}

var boxCases = []boxCase{
	{"qt5 qt6", "error", "Notes", "The printer is on fire", "OK", "suspected"},
	{"qt5 qt6", "error", "Notes", "The printer is on fire", "Retry,Abort", "suspected"},
	{"qt5 qt6", "error", "Notes", "Erase the whole disk?", "Yes,No", ""},
	{"qt5 qt6", "errormessage", "", "The printer is on fire", "", "suspected"},
	{"qt5 qt6 gtk3", "warning", "Notes", "The printer is on fire", "OK,Show Details...", "suspected"},
	{"qt5 qt6 gtk3", "info", "Notes", "2 of 9 tests failed", "OK", ""},
	{"qt5 qt6 gtk4", "error", "Error", "The printer is on fire", "OK", "error"},
	{"gtk3", "error", "Notes", "The printer is on fire", "OK", "error"},
	{"adw4", "other", "", "Saving failed", "OK", "error"},
	{"", "other", "Notes", "Could not save the file", "OK", "suspected"},
	{"", "other", "Notes", "Unable to connect", "Cancel,Try Again", "suspected"},
	{"", "plain", "Notes", "Permission denied", "Close", "suspected"},
	{"", "warning", "Notes", "The file could not be saved. Close anyway?", "Cancel,Discard", ""},
	{"", "question", "Notes", "Could not save. Report it?", "No,Yes", ""},
	{"", "info", "Notes", "The export is complete", "OK", ""},
	{"", "about", "About Notes", "Shows why a build failed", "OK", ""},
	{"qt5 qt6 gtk3 gtk4", "settings", "Options", "Text for a job that failed", "Close", ""},
}

// boxShower opens one message box after another in the fixture app.
type boxShower struct {
	*App
	t     *testing.T
	path  string
	shown int
}

func newBoxShower(t *testing.T, toolkit apptest.Toolkit) *boxShower {
	path := filepath.Join(t.TempDir(), "box.json")
	return &boxShower{App: launchFixture(t, "boxes.py", toolkit, path), t: t, path: path}
}

// show opens a box, and returns the app's error dialogs.
func (s *boxShower) show(c boxCase) []ui.ErrorDialog {
	s.t.Helper()
	s.shown++
	box := fixtureBox{ID: strconv.Itoa(s.shown), Kind: c.kind, Title: c.title, Text: c.text, Buttons: strings.Split(c.button, ",")}
	encoded, _ := json.Marshal(box)
	if err := os.WriteFile(s.path+".new", encoded, 0o600); err != nil {
		s.t.Fatal(err)
	}
	if err := os.Rename(s.path+".new", s.path); err != nil {
		s.t.Fatal(err)
	}
	await(s.t, "the box", func() bool {
		windows, _ := s.Windows(s.t.Context())
		return slices.ContainsFunc(windows, func(w ui.Window) bool { return w.Title == box.ID }) && (len(windows) == 2 || c.kind == "alert")
	})
	return s.errors()
}

func (s *boxShower) errors() []ui.ErrorDialog {
	s.t.Helper()
	dialogs, err := s.ErrorDialogs(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return dialogs
}

func TestWhichBoxesReportAnError(t *testing.T) {
	t.Parallel()
	for _, toolkit := range []apptest.Toolkit{apptest.GTK3, apptest.GTK4, adwaita, apptest.Qt5, apptest.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			app := newBoxShower(t, toolkit)
			for _, c := range boxCases {
				if c.toolkits != "" && !strings.Contains(c.toolkits, string(toolkit)) {
					continue
				}
				var got []string
				for _, dialog := range app.show(c) {
					got = append(got, map[bool]string{true: "suspected", false: "error"}[dialog.Suspected])
					if dialog.Suspected && dialog.Text != c.text {
						t.Errorf("%v has the text %q", c, dialog.Text)
					}
				}
				if strings.Join(got, ",") != c.want {
					t.Errorf("%v gave %q", c, got)
				}
			}
		})
	}
}

func TestWhichMessagesStateAFailure(t *testing.T) {
	for _, text := range []string{
		"Error: could not save", "Error opening file “a.txt”", "Cannot open the file", "Can’t connect", "An error occurred while printing",
		"The file cannot be opened", "Something went wrong", "Import failed", "The disk is full", "Save\nNo such file or directory",
		"Network error", "There was a problem sending it", "Invalid password", "Speichern fehlgeschlagen", "No network. Upload failed",
	} {
		if !statesFailure(text) {
			t.Errorf("%q states no failure", text)
		}
	}
	for _, text := range []string{
		"No errors found", "Finished without error.", "12 passed, 0 failed", "Passed: 12\nFailed: 0", "No error occurred", "Saved",
		"This cannot be undone", "If the upload failed, try later", "The error log was cleared", "Report any error to the authors",
		"Error reporting is now on", "No tests failed",
	} {
		if statesFailure(text) {
			t.Errorf("%q states a failure", text)
		}
	}
}
