package native

import "testing"

func TestWhichTitlesReportAnError(t *testing.T) {
	for title, want := range map[string][2]bool{ // as a dialog, as a main window
		"Error":                 {true, true},
		"Fatal Error":           {true, true},
		"Error saving the file": {true, false},
		"Import failed":         {true, false},
		"Ошибка":                {true, false},
		"error.log - Mousepad":  {false, false},
		"Open error.log":        {false, false},
		"Y Error Bars":          {false, false},
		"Terror":                {false, false},
		"Question":              {false, false},
	} {
		if got := [2]bool{reportsError(title, true), reportsError(title, false)}; got != want {
			t.Errorf("%q gave %v, want %v", title, got, want)
		}
	}
}
