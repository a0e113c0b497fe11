package engine

import (
	"kasmstar/report"
)

// Origin is the call that a warning is about. Keep it to warn after the call has returned.
type Origin struct {
	// Source is the user's "file:line:column", and never one inside an @std function.
	Source string
	Row    int
	Action string
}

// Origin returns the position of the call in progress.
func (c *Call) Origin() Origin {
	frames, _ := userFrames(c.session.thread.CallStack())
	origin := Origin{Row: c.Row.N, Action: c.Row.Action}
	if len(frames) > 0 {
		origin.Source = frames[len(frames)-1].Pos.String()
	}
	return origin
}

// Warn records that the call's pass may prove nothing. try says what to write instead.
func (c *Call) Warn(code report.WarningCode, message, try string) {
	c.Record().Warn(c.Origin(), code, message, try)
}

// Warn records a warning about an earlier call.
func (v Record) Warn(origin Origin, code report.WarningCode, message, try string) {
	file, line, _ := report.SplitSource(origin.Source)
	v.Event(report.Warning{Code: code, Message: message, File: file, Line: line, Try: try, Row: origin.Row})
}
