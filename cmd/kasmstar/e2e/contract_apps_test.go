//go:build apps

package e2e

import "kasmstar/backends/apptest"

// These surfaces need packages that `make test` does not install, or would make it too slow. GTK 2 and Swing run through Xwayland.
func init() {
	contractSurfaces = append(contractSurfaces,
		onXvfb(apptest.GTK2), onXvfb(apptest.Swing),
		onWayland(apptest.GTK4), onWayland(apptest.Qt5), onWayland(apptest.GTK2), onWayland(apptest.Swing))
	// With Debian 13's sway, which sends fractions of a notch, its GTK 4 goes by the distance.
	contractGaps = append(contractGaps, sidewaysWheelGap(apptest.GTK4, "4.18"))
	contractGaps = append(contractGaps, gapsOfGTK2AndSwing...)
}

// gapsOfGTK2AndSwing lists every known gap of GTK 2.24, and of OpenJDK 17 with the Java ATK wrapper 0.40.
var gapsOfGTK2AndSwing = []contractGap{
	{
		surfaces: []string{"gtk2", "swing"},
		reason:   "toolkit: a table has no rows, and its cells are its children",
		symptoms: map[string]string{"role_row": "seen: no match"},
	},
	{
		surfaces: []string{"gtk2", "swing"},
		reason:   "toolkit: a field has no placeholder",
		symptoms: map[string]string{"label_matches_a_placeholder": "seen: no match"},
	},
	{
		surfaces: []string{"swing"},
		reason:   "toolkit: a button that has an accessible name does not report the text that it shows",
		symptoms: map[string]string{"name_falls_back_on_text": "seen: no match", "read_text_apart_from_name": `seen: "Close"`},
	},
	{
		surfaces: []string{"swing"},
		reason:   "toolkit: no widget reports an accessible id",
		symptoms: symptomsWithoutIDs,
	},
	{
		surfaces: []string{"swing"},
		reason:   "toolkit: a label takes the focus when it is asked to",
		symptoms: map[string]string{"focus_a_label": "got pass"},
	},
	{
		surfaces: []string{"swing"},
		reason:   "toolkit: there is no expander",
		symptoms: map[string]string{
			"click_an_expander": "seen: no match", "expect_state_collapsed": "seen: no match", "expect_state_expanded": "seen: no match",
		},
	},
	{
		surfaces: []string{"swing"},
		reason:   "toolkit: AWT keeps only 16 bits of a key's character, so an emoji is refused",
		symptoms: map[string]string{"fill_replaces": "beyond U+FFFF", "type_text_unicode": "beyond U+FFFF"},
	},
}
