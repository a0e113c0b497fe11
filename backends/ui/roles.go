package ui

import (
	"maps"
	"slices"
	"strings"
)

var ariaRoles = strings.Fields(`alert alertdialog application article banner blockquote button caption cell
	checkbox code columnheader combobox complementary contentinfo definition deletion dialog document emphasis
	feed figure form generic grid gridcell group heading img insertion link list listbox listitem log main mark
	marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph
	progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider
	spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time timer
	toolbar tooltip tree treegrid treeitem`)

// nativeRoles are the roles of native elements that have no ARIA counterpart.
var nativeRoles = []string{"window", "label", "canvas", "terminal", "calendar"}

// rolesByATSPIName maps AT-SPI's role names to the nearest role above.
var rolesByATSPIName = map[string]string{
	"push button": "button", "toggle button": "button", "push button menu": "button",
	"check box": "checkbox", "radio button": "radio", "combo box": "combobox", "spin button": "spinbutton",
	"text": "textbox", "text box": "textbox", "entry": "textbox", "password text": "textbox",
	"menu bar": "menubar", "popup menu": "menu", "menu item": "menuitem", "tearoff menu item": "menuitem",
	"check menu item": "menuitemcheckbox", "radio menu item": "menuitemradio",
	"list box": "listbox", "list item": "listitem", "tree item": "treeitem", "tree table": "treegrid",
	"table cell": "cell", "table row": "row", "column header": "columnheader", "table column header": "columnheader",
	"row header": "rowheader", "table row header": "rowheader",
	"page tab": "tab", "page tab list": "tablist",
	"progress bar": "progressbar", "level bar": "meter", "dial": "slider", "scroll bar": "scrollbar",
	"status bar": "status", "info bar": "status", "notification": "status", "tool bar": "toolbar", "tool tip": "tooltip",
	"frame": "window", "file chooser": "dialog", "color chooser": "dialog", "font chooser": "dialog",
	"image": "img", "icon": "img", "animation": "img", "drawing area": "canvas",
	"static": "label", "accelerator label": "label", "block quote": "blockquote",
	"panel": "group", "grouping": "group", "scroll pane": "group", "split pane": "group", "landmark": "region",
	"filler": "generic", "viewport": "generic", "section": "generic", "layered pane": "generic", "root pane": "generic",
	"document frame": "document", "document web": "document", "document text": "document",
	"document spreadsheet": "document", "document presentation": "document",
}

// CanonicalRole returns the role that elements report for an ARIA role or an
// AT-SPI spelling, and whether the name is known.
func CanonicalRole(name string) (string, bool) {
	if role, ok := rolesByATSPIName[name]; ok {
		return role, true
	}
	return name, slices.Contains(ariaRoles, name) || slices.Contains(nativeRoles, name)
}

// RoleNames lists every name that CanonicalRole knows.
func RoleNames() []string {
	return slices.Concat(ariaRoles, nativeRoles, slices.Sorted(maps.Keys(rolesByATSPIName)))
}

var controlRoles = strings.Fields(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio
	option radio searchbox slider spinbutton switch tab textbox treeitem`)

// IsControl reports whether a canonical role is one that a person operates.
func IsControl(role string) bool { return slices.Contains(controlRoles, role) }
