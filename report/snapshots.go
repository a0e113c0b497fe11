package report

import (
	"cmp"
	"slices"
)

// Snapshot is what an app showed just before an action's input, or at a failure. It is kept only for a scenario that fails.
type Snapshot struct {
	// File is its picture, which may also be one of the screenshots. It is "" if only the elements were kept.
	File File `json:"file,omitempty"`
	// Elements is a file that holds an ElementList, or "".
	Elements File  `json:"elements,omitempty"`
	AtMS     int64 `json:"at_ms"`
	Row      int   `json:"row,omitempty"`
	// Before is set if it was taken before the row's input. Otherwise it is of the row's failure.
	Before bool `json:"before,omitempty"`
	// MayLag is set for a picture that the app may have drawn before its latest change.
	MayLag bool `json:"may_lag,omitempty"`
	// Rebuilt is set for a picture of a copy of the page, in which its later changes had been undone.
	Rebuilt bool   `json:"rebuilt,omitempty"`
	Player  string `json:"player,omitempty"`
	Surface int    `json:"surface,omitempty"`
	Layout  int    `json:"layout,omitempty"`
	Width   int    `json:"width,omitempty"`
	Height  int    `json:"height,omitempty"`
}

// ElementList is the visible elements of a snapshot, in reading order.
type ElementList struct {
	Elements []Element `json:"elements"`
	// Partial is set if it has only those that were on the screen.
	Partial bool `json:"partial,omitempty"`
	// Brief is set if the contents of fields were not read. An element whose box is unknown then has an empty one.
	Brief bool `json:"brief,omitempty"`
}

// Element is one element of a snapshot.
type Element struct {
	Depth int    `json:"depth"`
	Role  string `json:"role"`
	Name  string `json:"name,omitempty"`
	// State describes its value or text, and its states other than the usual ones.
	State   string `json:"state,omitempty"`
	Box     Box    `json:"box"`
	Locator string `json:"locator,omitempty"`
	// MayBeAmbiguous is set if the locator could not be compared with the elements that were off the screen.
	MayBeAmbiguous bool `json:"may_be_ambiguous,omitempty"`
}

// Frame is one picture of a player's video.
type Frame struct {
	AtMS    int64  `json:"at_ms"`
	Player  string `json:"player,omitempty"`
	Surface int    `json:"surface,omitempty"`
	// Row is the row whose input came just after it, and Target is where that input's element is in it.
	Row    int  `json:"row,omitempty"`
	Target *Box `json:"target,omitempty"`
}

// RowPictured gives a row the pictures that were saved after its end.
type RowPictured struct {
	Row int `json:"row"`
	// Screenshot is of the row's failure.
	Screenshot File `json:"screenshot,omitempty"`
	TargetIn   File `json:"target_in,omitempty"`
}

func (e RowPictured) addTo(row *Row) {
	row.Screenshot, row.TargetIn = cmp.Or(row.Screenshot, e.Screenshot), cmp.Or(e.TargetIn, row.TargetIn)
	if e.Screenshot != "" && row.Failure != nil {
		failure := *row.Failure
		failure.Evidence = append(slices.Clone(failure.Evidence), e.Screenshot)
		row.Failure = &failure
	}
}

func (Snapshot) eventType() Word    { return "snapshot" }
func (Frame) eventType() Word       { return "frame" }
func (RowPictured) eventType() Word { return "step_pictured" }
