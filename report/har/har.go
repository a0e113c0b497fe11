// Package har writes and reads network.har, the traffic of a failed scenario in the HTTP Archive format, version 1.2.
// As that format asks, the name of each field of kasmstar's own starts with an underscore.
package har

import (
	"encoding/json"
	"io"
	"os"
	"time"
)

// FileName is the archive's name in a scenario's folder.
const FileName = "network.har"

const (
	creatorName = "kasmstar"
	// maxFileBytes limits what Read takes, because an imported record is untrusted input.
	maxFileBytes = 256 << 20
	// unknown stands for a size that is not known.
	unknown = -1
)

type archive struct {
	Log *Log `json:"log"`
}

// Log is an archive's content.
type Log struct {
	Version string  `json:"version"`
	Creator Creator `json:"creator"`
	// Pages has one page for each player.
	Pages   []Page        `json:"pages"`
	Entries []Entry       `json:"entries"`
	Comment string        `json:"comment,omitempty"`
	Console []ConsoleLine `json:"_console"`
}

// Creator is the program that wrote an archive.
type Creator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Page is a group of entries.
type Page struct {
	Started time.Time `json:"startedDateTime"`
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Timings struct{}  `json:"pageTimings"`
}

// Entry is a request and its response.
type Entry struct {
	Page     string    `json:"pageref"`
	Started  time.Time `json:"startedDateTime"`
	Time     int64     `json:"time"`
	Request  Request   `json:"request"`
	Response Response  `json:"response"`
	Cache    struct{}  `json:"cache"`
	Timings  Timings   `json:"timings"`
	// AtMS is the start on the trace's clock.
	AtMS   int64  `json:"_at_ms"`
	Player string `json:"_player,omitempty"`
	Type   string `json:"_resourceType,omitempty"`
	// Pending is set if the response had not ended when the scenario did.
	Pending bool `json:"_pending,omitempty"`
}

// Failed reports whether the request got an error status, or was cut off.
func (e *Entry) Failed() bool { return e.Response.Status >= 400 || e.Response.Error != "" }

// Message is what a request and a response both have.
type Message struct {
	HTTPVersion string `json:"httpVersion"`
	Cookies     []Pair `json:"cookies"`
	Headers     []Pair `json:"headers"`
	HeadersSize int    `json:"headersSize"`
	BodySize    int    `json:"bodySize"`
}

// Request is what the browser sent.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Message
	Query    []Pair    `json:"queryString"`
	PostData *PostData `json:"postData,omitempty"`
}

// PostData is a request's body.
type PostData struct {
	MimeType string `json:"mimeType"`
	Text     string `json:"text"`
	Comment  string `json:"comment,omitempty"`
}

// Response has the status 0 if none came.
type Response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	Message
	Content     Content `json:"content"`
	RedirectURL string  `json:"redirectURL"`
	Error       string  `json:"_error,omitempty"`
}

// Content is a response's body.
type Content struct {
	Size     int    `json:"size"`
	MimeType string `json:"mimeType"`
	Text     string `json:"text,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// Timings divides an entry's time, in milliseconds.
type Timings struct {
	Send    int64 `json:"send"`
	Wait    int64 `json:"wait"`
	Receive int64 `json:"receive"`
}

// Pair is a header, a cookie or a parameter.
type Pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ConsoleLine is a message in a page's console.
type ConsoleLine struct {
	AtMS   int64  `json:"at_ms"`
	Player string `json:"player,omitempty"`
	Level  string `json:"level"`
	Text   string `json:"text"`
}

// Read returns the archive in a scenario's folder, or nil if kasmstar has written none there. Any other may hold secrets.
func Read(dir string) *Log {
	file, err := os.OpenInRoot(dir, FileName)
	if err != nil {
		return nil
	}
	defer file.Close()
	var read archive
	if json.NewDecoder(io.LimitReader(file, maxFileBytes)).Decode(&read) != nil || read.Log == nil || read.Log.Creator.Name != creatorName {
		return nil
	}
	return read.Log
}
