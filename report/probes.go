package report

// Probes says what each launch probe found. As an event, it changes only the
// fields that it sets.
type Probes struct {
	Boot    string `json:"boot"`
	Process string `json:"process"`
	Window  string `json:"window"`
}

// Launch describes the latest launch.
type Launch struct {
	Cmd                []string `json:"cmd"`
	OnMissingWindow    Word     `json:"on_missing_window"`
	WindowMissed       bool     `json:"window_missed"`
	MissedReason       string   `json:"missed_reason,omitempty"`
	OnErrorDialog      Word     `json:"on_error_dialog"`
	ErrorDialogSeen    bool     `json:"error_dialog_seen"`
	ErrorDialogReason  string   `json:"error_dialog_reason,omitempty"`
	ErrorDialogCleared bool     `json:"error_dialog_cleared"`
}

// ATSPI is the accessibility probe.
type ATSPI struct {
	Status         Word         `json:"status"`
	EnabledByAgent bool         `json:"enabled_by_agent"`
	AppName        string       `json:"app_name,omitempty"`
	AppNodeCount   int          `json:"app_node_count"`
	Actionable     []Actionable `json:"actionable,omitempty"`
	AppsSeen       []string     `json:"apps_seen,omitempty"`
	Error          string       `json:"error,omitempty"`
	ElapsedMS      int64        `json:"elapsed_ms"`
}

// Actionable is a control that the accessibility probe saw.
type Actionable struct {
	Name string `json:"name"`
	Role string `json:"role"`
}

// CDP describes the browser connection.
type CDP struct {
	Enabled   bool   `json:"enabled"`
	Available bool   `json:"available"`
	Endpoint  string `json:"endpoint,omitempty"`
	Browser   string `json:"browser,omitempty"`
	TargetURL string `json:"target_url,omitempty"`
	Error     string `json:"error,omitempty"`
}

// Visual says what the screen showed after launch.
type Visual struct {
	Rendered         bool      `json:"rendered"`
	ErrorDialog      bool      `json:"error_dialog"`
	Description      string    `json:"description"`
	ErrorDialogTitle string    `json:"error_dialog_title,omitempty"`
	ErrorDialogText  string    `json:"error_dialog_text,omitempty"`
	Baseline         Baseline  `json:"baseline"`
	Luminance        Luminance `json:"luminance"`
	Render           Word      `json:"render"` // rendered, blank, black or unknown
}

// Baseline compares the screen after launch with known good ones.
type Baseline struct {
	Compared   bool   `json:"compared"`
	Distance   *int   `json:"distance"`
	Assessment string `json:"assessment"`
}

// Luminance describes a small grey thumbnail of the screen.
type Luminance struct {
	Mean   float64 `json:"mean"`
	StdDev float64 `json:"stddev"`
}
