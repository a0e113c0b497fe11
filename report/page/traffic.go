package page

import (
	"net/url"
	"slices"
	"strings"

	"kasmstar/report"
	"kasmstar/report/har"
	"kasmstar/report/redact"
)

// These limit how much of an archive a page holds.
const (
	maxRequests         = 1000
	maxConsoleLines     = 1000
	maxBodyPreviewBytes = 4 << 10
)

// traffic is what the Network and Console panels show.
type traffic struct {
	File     string            `json:"file"`
	Requests []request         `json:"requests"`
	LeftOut  int               `json:"left_out,omitempty"`
	Console  []har.ConsoleLine `json:"console"`
}

type request struct {
	AtMS            int64      `json:"at_ms"`
	DurationMS      int64      `json:"duration_ms"`
	Player          string     `json:"player,omitempty"`
	Method          string     `json:"method"`
	URL             string     `json:"url"`
	Type            string     `json:"type,omitempty"`
	Status          int        `json:"status"`
	Error           string     `json:"error,omitempty"`
	Pending         bool       `json:"pending,omitempty"`
	RequestHeaders  []har.Pair `json:"request_headers,omitempty"`
	ResponseHeaders []har.Pair `json:"response_headers,omitempty"`
	RequestBody     string     `json:"request_body,omitempty"`
	ResponseBody    string     `json:"response_body,omitempty"`
}

// readTraffic returns nil for a scenario that has no archive.
func readTraffic(dir string) *traffic {
	log := har.Read(dir)
	if log == nil {
		return nil
	}
	entries := keepLatest(log.Entries, maxRequests, func(e har.Entry) bool { return e.Failed() })
	t := &traffic{File: har.FileName, Requests: []request{}, LeftOut: len(log.Entries) - len(entries)}
	t.Console = keepLatest(log.Console, maxConsoleLines, func(line har.ConsoleLine) bool { return line.Level == "error" })
	for _, e := range entries {
		r := request{
			AtMS: e.AtMS, DurationMS: e.Time, Player: e.Player, Type: e.Type, Pending: e.Pending,
			Method: e.Request.Method, URL: strings.ReplaceAll(e.Request.URL, url.QueryEscape(redact.Placeholder), redact.Placeholder),
			Status: e.Response.Status, Error: e.Response.Error, RequestHeaders: e.Request.Headers, ResponseHeaders: e.Response.Headers,
			ResponseBody: report.Shorten(e.Response.Content.Text, maxBodyPreviewBytes),
		}
		if e.Request.PostData != nil {
			r.RequestBody = report.Shorten(e.Request.PostData.Text, maxBodyPreviewBytes)
		}
		t.Requests = append(t.Requests, r)
	}
	return t
}

// keepLatest returns the latest events up to a limit, in their order. Up to half of the places go first to notable ones.
func keepLatest[T any](events []T, limit int, isNotable func(T) bool) []T {
	isKept, count := make([]bool, len(events)), 0
	for i, event := range slices.Backward(events) {
		if count < limit/2 && isNotable(event) {
			isKept[i], count = true, count+1
		}
	}
	kept := []T{}
	for i, event := range slices.Backward(events) {
		if !isKept[i] && count < limit {
			isKept[i], count = true, count+1
		}
		if isKept[i] {
			kept = append(kept, event)
		}
	}
	slices.Reverse(kept)
	return kept
}
