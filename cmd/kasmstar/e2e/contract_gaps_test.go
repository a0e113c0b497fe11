package e2e

import (
	"slices"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
)

// contractGap is one reason for which some surfaces do not meet the contract.
type contractGap struct {
	surfaces []string
	// since and before, if set, limit the gap to some versions of the surfaces' toolkit.
	// Where the toolkit's release notes do not say, the version is the first that was tested.
	since, before apptest.Version
	// reason starts with "toolkit: " if the toolkit does not report what the case needs, and with "kasmstar: " if it does.
	// It says "false pass" if a call succeeds that should have failed, or that did not have its effect.
	reason string
	// symptoms holds the cases that fail, each with a part of the test's account of the failure.
	// The test fails if such a case meets the contract, or fails in another way.
	symptoms map[string]string
}

// contractGaps lists every known gap of GTK 3.24, GTK 4.8 and 4.18, Qt 5.15, Qt 6.4 and 6.8, Chromium and Firefox.
var contractGaps = []contractGap{
	sidewaysWheelGap(apptest.GTK3, ""),
	{
		surfaces: []string{"gtk3", "qt5", "qt6"},
		reason:   "toolkit: a button that has an accessible name does not report the text that it shows",
		symptoms: map[string]string{"name_falls_back_on_text": "seen: no match", "read_text_apart_from_name": `seen: "Close"`},
	},
	{
		surfaces: []string{"gtk3", "qt5", "qt6"},
		reason:   "toolkit: a table has no rows, and its cells are its children",
		symptoms: map[string]string{"role_row": "seen: no match"},
	},
	{
		surfaces: []string{"gtk4"},
		before:   "4.22",
		reason:   "toolkit: no widget reports an accessible id",
		symptoms: symptomsWithoutIDs,
	},
	{
		surfaces: []string{"qt5"},
		reason:   "toolkit: no widget reports an accessible id",
		symptoms: symptomsWithoutIDs,
	},
	{
		surfaces: []string{"qt6"},
		before:   "6.8",
		reason:   "toolkit: no widget reports an accessible id",
		symptoms: symptomsWithoutIDs,
	},
	{
		surfaces: []string{"gtk4"},
		since:    "4.12",
		reason:   "toolkit: what is not drawn, such as another tab's page or a row that is scrolled away, is left out of the tree",
		symptoms: map[string]string{"include_hidden_tab_page": "seen: no match", "click_scrolls_a_table": "seen: no match"},
	},
	{
		surfaces: []string{"gtk4"},
		before:   "4.16",
		reason:   "toolkit: a radio button is reported as a check box",
		symptoms: map[string]string{
			"read_role_of_a_radio_button":       `seen: "checkbox"`,
			"role_radio_skips_check_boxes":      `seen: ["Agree", "Post", "Pickup", "Gift", "Stuck", "Locked"]`,
			"role_checkbox_skips_radio_buttons": `still there: checkbox "Post"`,
			"set_checked_off_on_a_radio_button": "the input was sent once, and did not take",
		},
	},
	{
		surfaces: []string{"gtk4"},
		before:   "4.10",
		reason:   "toolkit: a toggle button that has never been on is reported as a plain button",
		symptoms: map[string]string{"expect_state_unchecked_toggle_button": `button "Bold" has the states [enabled]`},
	},
	{
		surfaces: []string{"gtk4"},
		reason:   "toolkit: a widget that is set invisible, such as a closed menu, is left out of the tree",
		symptoms: map[string]string{"include_hidden_control": "seen: no match", "include_hidden_menu_item": "seen: no match"},
	},
	{
		surfaces: []string{"gtk4"},
		reason:   "kasmstar: the text of a button is its accessible name, though the label inside reports the text that it shows",
		symptoms: map[string]string{"read_text_apart_from_name": `seen: "Close"`},
	},
	{
		surfaces: []string{"gtk4"},
		reason:   "kasmstar: the role listbox also finds the list that holds the rows of a column view",
		symptoms: map[string]string{"role_listbox_skips_a_table": "seen: 2 matches: list at"},
	},
	{
		surfaces: []string{"gtk4"},
		reason:   "kasmstar: the role button also finds the button inside a drop-down",
		symptoms: map[string]string{"role_button_skips_a_combo_box": `2 matches with the texts ["Off", `},
	},
	{
		surfaces: []string{"qt5", "qt6"},
		reason:   "toolkit: a toggle button is reported as a check box",
		symptoms: map[string]string{"role_button_finds_a_toggle_button": "seen: no match"},
	},
	{
		surfaces: []string{"qt5", "qt6"},
		reason:   "toolkit: a disabled item of a list is reported as enabled, so select clicks it before it fails",
		symptoms: map[string]string{"select_disabled_option": "the app received a press"},
	},
	{
		surfaces: []string{"firefox"},
		reason:   "toolkit: WebDriver counts no clicks while Control is held",
		symptoms: map[string]string{"double_click_button_and_modifier": "Firefox cannot double-click while Control is held"},
	},
}

var symptomsWithoutIDs = map[string]string{"id_matches": "seen: no match", "id_regexp": "seen: no match", "chain_id": "seen: no match"}

func sidewaysWheelGap(toolkit apptest.Toolkit, before apptest.Version) contractGap {
	return contractGap{
		surfaces: []string{waylandPrefix + string(toolkit)},
		before:   before,
		reason:   "toolkit: on Wayland, GTK swaps left and right in the direction of a wheel's notch, though not in its distance",
		symptoms: map[string]string{"scroll_sideways": "wheel:[1 0]"},
	}
}

// findContractGap returns the gap that lists a case for a surface and a version of its toolkit, or nil.
func findContractGap(surface string, version apptest.Version, name string) *contractGap {
	for i, gap := range contractGaps {
		inVersion := !version.Before(gap.since) && (gap.before == "" || version.Before(gap.before))
		if _, listed := gap.symptoms[name]; listed && inVersion && slices.Contains(gap.surfaces, surface) {
			return &contractGaps[i]
		}
	}
	if toolkit, isOnWayland := strings.CutPrefix(surface, waylandPrefix); isOnWayland {
		return findContractGap(toolkit, version, name)
	}
	return nil
}

func TestContractGapsAreValid(t *testing.T) {
	cases := readContractCases(t)
	for i, gap := range contractGaps {
		if !strings.HasPrefix(gap.reason, "toolkit: ") && !strings.HasPrefix(gap.reason, "kasmstar: ") {
			t.Errorf(`%q must start with "toolkit: " or "kasmstar: "`, gap.reason)
		}
		if len(gap.surfaces) == 0 || len(gap.symptoms) == 0 {
			t.Errorf("%q needs a surface and a case", gap.reason)
		}
		for _, surface := range gap.surfaces {
			for name, symptom := range gap.symptoms {
				switch {
				case !slices.ContainsFunc(contractSurfaces, func(s contractSurface) bool { return s.name == surface }):
					t.Errorf("%s/%s: there is no such surface", surface, name)
				case !slices.ContainsFunc(cases, func(c contractCase) bool { return c.name == name }):
					t.Errorf("%s/%s: there is no such case", surface, name)
				case symptom == "":
					t.Errorf("%s/%s has no symptom", surface, name)
				case findContractGap(surface, gap.since, name) != &contractGaps[i]:
					t.Errorf("%s/%s is listed twice", surface, name)
				}
			}
		}
	}
}
