//go:build apps

package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// Qt Quick's cases take minutes, which is too long for `make test`.
func init() {
	contractSurfaces = append(contractSurfaces, onXvfb(apptest.QtQuick))
	contractGaps = append(contractGaps, gapsOfQtQuick...)
}

// gapsOfQtQuick lists every known gap of Qt Quick Controls 6.4 and 6.8.
var gapsOfQtQuick = []contractGap{
	{
		surfaces: []string{"qtquick"},
		before:   "6.8",
		reason:   "toolkit: no item reports an accessible id",
		symptoms: symptomsWithoutIDs,
	},
	{
		surfaces: []string{"qtquick"},
		reason:   "toolkit: as in Qt's widgets, no item reports a text apart from its name, and a toggle button is a check box",
		symptoms: map[string]string{
			"name_falls_back_on_text": "seen: no match", "read_text_apart_from_name": `seen: "Close"`,
			"role_button_finds_a_toggle_button": "seen: no match",
		},
	},
	{
		surfaces: []string{"qtquick"},
		before:   "6.5",
		reason:   "toolkit: a disabled control reads as enabled, which gives a false pass in a check of that state",
		symptoms: map[string]string{
			"expect_state_disabled": "has the states [enabled]", "wait_any_returns_the_index": "has the states [enabled]",
			"read_states_of_a_button": "the values differ", "wait_any_of_none": "got pass", "filter_state_disabled": "seen: no match",
			"role_button_skips_a_combo_box": "seen: no match", "focus_a_disabled_button": "did not take",
		},
	},
	{
		surfaces: []string{"qtquick"},
		reason:   "toolkit: a label takes the focus when it is asked to",
		symptoms: map[string]string{"focus_a_label": "got pass"},
	},
	{
		surfaces: []string{"qtquick"},
		before:   "6.5",
		reason:   "toolkit: only a click shows that a control is disabled, and on a list's row that gives a false pass",
		symptoms: map[string]string{
			"click_disabled": "the app received a press", "fill_disabled": "the app received a press",
			"select_disabled": "the app received a press", "set_checked_disabled": "the app received a press",
			"select_disabled_option": "got pass",
		},
	},
	{
		surfaces: []string{"qtquick"},
		reason:   "toolkit: a dialog is drawn inside its window, so it is not one of the app's windows",
		symptoms: map[string]string{"expect_window_of_a_dialog": `seen: ["Shop"]`},
	},
	{
		surfaces: []string{"qtquick"},
		reason:   "toolkit: no item reports a tooltip or being expanded, a progress bar has no value, and a closed menu is left out",
		symptoms: map[string]string{
			"description_matches_a_tooltip": "seen: no match", "read_description_from_a_tooltip": `seen: ""`,
			"expect_state_collapsed": "has the states [enabled", "expect_state_expanded": "has the states [enabled",
			"read_value_of_a_progress_bar": "the part is missing", "include_hidden_menu_item": "seen: no match",
		},
	},
}

func TestAppsQuick5Controls(t *testing.T) {
	inToolkits(t, []apptest.Toolkit{apptest.Qt5}, "quick.py", driveQuick)
}

func TestAppsQuick5Refusals(t *testing.T) {
	inToolkits(t, []apptest.Toolkit{apptest.Qt5}, "quick.py", refuseInQuick)
}

func TestAppsKontrast(t *testing.T) {
	newWorld(t).Run(report.Pass, `
		launch("kontrast", env = {"QT_QUICK_BACKEND": "software"})
		for field, colour in [(by.role("textbox").first(), "#000000"), (by.role("textbox").last(), "#ffffff")]:
		    fill(field, colour)
		    press_key("Enter")
		expect("Contrast ratio: 21.00")
		click("Invert", expect = until(by.role("textbox").first(), value = "#ffffff"))
	`)
}
