package report

import "time"

// Backend is the mechanism that ran a row.
type Backend string

// The backends.
const (
	ViaCDP    Backend = "cdp"
	ViaBiDi   Backend = "bidi"
	ViaATSPI  Backend = "atspi"
	ViaXTEST  Backend = "xtest"
	ViaVision Backend = "vision"
	ViaShell  Backend = "shell"
	ViaRPC    Backend = "rpc"
	ViaNone   Backend = "none"
)

// Rung is where a click's coordinates came from.
type Rung string

// The rungs.
const (
	RungCenter   Rung = "center"
	RungDeclared Rung = "declared"
	RungLiteral  Rung = "literal"
	RungElement  Rung = "element"
	RungGrounded Rung = "grounded"
)

// Row is one call that acted, read or checked.
type Row struct {
	N          int             `json:"n"`
	Action     string          `json:"action"`
	Backend    Backend         `json:"backend"`
	Via        Backend         `json:"via,omitempty"`
	Rung       Rung            `json:"rung,omitempty"`
	Expect     string          `json:"expect,omitempty"`
	Result     string          `json:"result"`
	OK         bool            `json:"ok"`
	AtMS       int64           `json:"at_ms"`
	DurationMS int64           `json:"duration_ms"`
	Post       []Postcondition `json:"post,omitempty"`
	URL        string          `json:"url,omitempty"`
	// Kind is "act", "read", "check" or "note".
	Kind Word `json:"kind,omitempty"`
	// Actor is "agent" or "mcp" for a tool call, and empty for the scenario's own.
	Actor  Word   `json:"actor,omitempty"`
	Source string `json:"source,omitempty"` // file:line:column
	Code   string `json:"code,omitempty"`   // the text of that line
	// Stack holds the calls that led here, outermost first, as "file:line:column in function".
	Stack      []string `json:"stack,omitempty"`
	Group      string   `json:"group,omitempty"`
	Player     string   `json:"player,omitempty"`
	Screenshot File     `json:"screenshot,omitempty"`
	Target     *Box     `json:"target,omitempty"`
	// Surface is the tab or app that the row was about. Layout is the one in which Target was measured, and TargetIn is a
	// picture that has the element exactly there.
	Surface  int  `json:"surface,omitempty"`
	Layout   int  `json:"layout,omitempty"`
	TargetIn File `json:"target_in,omitempty"`
	// Tried summarizes the looks that found an obstacle.
	Tried   string   `json:"tried,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// Box is a rectangle in screenshot pixels.
type Box struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// Postcondition is one postcondition of a row.
type Postcondition struct {
	Kind   Word   `json:"kind"`
	Arg    string `json:"arg"`
	Held   bool   `json:"held"`
	Detail string `json:"detail,omitempty"`
	MS     int64  `json:"ms"`
}

// Failure explains what went wrong.
type Failure struct {
	Message  string    `json:"message"`
	Row      int       `json:"row,omitempty"`
	Action   string    `json:"action,omitempty"`
	Source   string    `json:"source,omitempty"`
	Code     string    `json:"code,omitempty"`
	Stack    []string  `json:"stack,omitempty"`
	Wanted   string    `json:"wanted,omitempty"`
	Seen     string    `json:"seen,omitempty"`
	Tried    string    `json:"tried,omitempty"`
	Near     []string  `json:"near,omitempty"`
	Evidence []File    `json:"evidence,omitempty"`
	Mismatch *Mismatch `json:"mismatch,omitempty"`
	// Diff shows where Wanted and Seen differ, if that is not easy to see.
	Diff string `json:"diff,omitempty"`
	// Backtrace is the start of a native crash's backtrace, or else says why there is none.
	Backtrace string `json:"backtrace,omitempty"`
	// Services holds the last lines that the run's services wrote during the scenario.
	Services string `json:"services,omitempty"`
}

// Mismatch holds the images of a failed image comparison or search.
type Mismatch struct {
	Reference  File `json:"reference"`
	Actual     File `json:"actual"`
	Difference File `json:"difference,omitempty"`
}

// Outcome is how a check or a step resolved.
type Outcome string

// The outcomes, from least to most severe.
const (
	NeverReached Outcome = "never-reached"
	Skipped      Outcome = "skipped"
	Passed       Outcome = "passed"
	Blocked      Outcome = "blocked"
	Failed       Outcome = "failed"
)

// Group is one step() of a scenario. In a report its outcome includes its checks'.
type Group struct {
	// ID counts the steps in the order in which they began, from 1.
	ID      int     `json:"id"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Row is the row that ended it early.
	Row    int    `json:"row,omitempty"`
	Parent int    `json:"parent,omitempty"`
	Source string `json:"source,omitempty"`
	// Hook is set for before_each and after_each.
	Hook bool `json:"hook,omitempty"`
}

// Check is one expect or check.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Group   string  `json:"group,omitempty"`
	GroupID int     `json:"group_id,omitempty"`
	Row     int     `json:"row,omitempty"`
	Detail  string  `json:"detail,omitempty"`
	Source  string  `json:"source,omitempty"`
	// Unjudged marks a blocked check that needed a model and had none.
	Unjudged bool `json:"unjudged,omitempty"`
}

// Bug is a finding that does not affect the verdict.
type Bug struct {
	ID         int    `json:"id"` // from 1, assigned by Builder
	Title      string `json:"title"`
	Severity   Word   `json:"severity"`
	Detail     string `json:"detail,omitempty"`
	Group      string `json:"group,omitempty"`
	GroupID    int    `json:"group_id,omitempty"` // assigned by Builder
	Row        int    `json:"row,omitempty"`
	Screenshot File   `json:"screenshot,omitempty"`
	// Attempt is set if only that earlier attempt filed the bug.
	Attempt int `json:"attempt,omitempty"`
}

// Transfer is a file that went into or came out of the session.
type Transfer struct {
	N      int       `json:"n"` // from 1, assigned by Builder
	At     time.Time `json:"at"`
	Action string    `json:"action"`
	OK     bool      `json:"ok"`
	Result string    `json:"result"`
	// File is where it arrived, if that is inside the output folder.
	File File `json:"file,omitempty"`
}

// ATSPIAction is an action on a native element.
type ATSPIAction struct {
	Step       int    `json:"step"`
	Request    string `json:"request"`
	Matched    string `json:"matched"`
	Role       string `json:"role"`
	Method     Word   `json:"method"` // submit-action, click-extents or none
	X          *int   `json:"x,omitempty"`
	Y          *int   `json:"y,omitempty"`
	OK         bool   `json:"ok"`
	Note       string `json:"note,omitempty"`
	Verified   *bool  `json:"verified,omitempty"`
	VerifyNote string `json:"verify_note,omitempty"`
}

// Screenshot is an image in the output folder.
type Screenshot struct {
	File   File   `json:"file"`
	Label  string `json:"label"`
	AtMS   int64  `json:"at_ms"`
	Row    int    `json:"row,omitempty"`
	Player string `json:"player,omitempty"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Surface numbers the scenario's tabs and apps from 1. Layout is another number after a new document, size, window or scroll.
	Surface int `json:"surface,omitempty"`
	Layout  int `json:"layout,omitempty"`
	// Part is set for a picture of an element or of a whole page, which is not in the screen's coordinates.
	Part bool `json:"part,omitempty"`
}

// Log is the tail of a log in the output folder.
type Log struct {
	Name string `json:"name"`
	File File   `json:"file"`
}

// Video is a recording whose first frame was taken at AtMS.
type Video struct {
	File   File   `json:"file"`
	AtMS   int64  `json:"at_ms"`
	Player string `json:"player,omitempty"`
}

// Connection says whether a backend could be reached.
type Connection struct {
	Backend   Backend `json:"backend"`
	Connected bool    `json:"connected"`
	Detail    string  `json:"detail,omitempty"`
	AtMS      int64   `json:"at_ms"`
	Player    string  `json:"player,omitempty"`
}
