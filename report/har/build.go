package har

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"kasmstar/report"
	"kasmstar/report/redact"
)

const (
	// MaxBodyBytes limits one body, and maxAllBodyBytes all of them. A longer one is left out whole, since a cut could
	// divide a secret.
	MaxBodyBytes    = 128 << 10
	maxAllBodyBytes = 2 << 20
	// maxTextBytes limits an address, a header and a console message.
	maxTextBytes = 8 << 10
)

// Exchange is a request as the browser saw it, with its secrets. A time is zero, and a body nil, if it is not known.
type Exchange struct {
	Player, Method, URL, Type, Protocol, Failure string
	Status                                       int
	Started, Answered, Finished                  time.Time
	RequestHeaders, ResponseHeaders              http.Header
	RequestBody, ResponseBody                    *string
}

// Traffic is what a scenario's pages have done.
type Traffic struct {
	// Version is kasmstar's.
	Version string
	// Began is the zero of the trace's clock, and Ended the time when the traffic was read.
	Began, Ended time.Time
	Exchanges    []Exchange
	// Dropped counts the early requests that the browser's log no longer has.
	Dropped int
	Console []ConsoleLine
}

// Encode returns the archive of some traffic, without the run's secrets or any other credentials. It changes t's slices.
func Encode(t Traffic, secrets *redact.Redactor) ([]byte, error) {
	slices.SortStableFunc(t.Exchanges, func(a, b Exchange) int { return a.Started.Compare(b.Started) })
	slices.SortStableFunc(t.Console, func(a, b ConsoleLine) int { return cmp.Compare(a.AtMS, b.AtMS) })
	limitBodies(t.Exchanges)
	b := builder{t, redact.NewTraffic(secrets)}
	b.learn()
	log := &Log{Version: "1.2", Creator: Creator{creatorName, t.Version}, Pages: []Page{}, Entries: []Entry{}, Console: []ConsoleLine{}}
	if t.Dropped > 0 {
		log.Comment = fmt.Sprintf("%d early requests are left out", t.Dropped)
	}
	for _, x := range t.Exchanges {
		e := b.entry(x)
		if !slices.ContainsFunc(log.Pages, func(page Page) bool { return page.ID == e.Page }) {
			log.Pages = append(log.Pages, Page{Started: e.Started, ID: e.Page, Title: cmp.Or(e.Player, e.Request.URL)})
		}
		log.Entries = append(log.Entries, e)
	}
	for _, line := range t.Console {
		line.Player, line.Text = b.text(line.Player), b.text(line.Text)
		log.Console = append(log.Console, line)
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(archive{log})
	return encoded.Bytes(), err
}

// limitBodies drops the bodies that are not text or do not fit. Those of failed requests are kept first, and then the latest.
func limitBodies(exchanges []Exchange) {
	room := maxAllBodyBytes
	for _, failed := range []bool{true, false} {
		for i := range slices.Backward(exchanges) {
			x := &exchanges[i]
			if failed != (x.Status >= http.StatusBadRequest || x.Failure != "") {
				continue
			}
			for _, body := range []**string{&x.ResponseBody, &x.RequestBody} {
				switch text := *body; {
				case text == nil:
				case len(*text) > min(MaxBodyBytes, room) || !utf8.ValidString(*text) || strings.Contains(*text, "\x00"):
					*body = nil
				default:
					room -= len(*text)
				}
			}
		}
	}
}

type builder struct {
	Traffic
	redactor *redact.Traffic
}

// learn starts with the latest requests, in case there are too many credentials to learn.
func (b builder) learn() {
	for _, x := range slices.Backward(b.Exchanges) {
		for _, text := range []*string{&x.URL, x.RequestBody, x.ResponseBody} {
			if text != nil {
				b.redactor.Learn(*text)
			}
		}
		for _, headers := range []http.Header{x.RequestHeaders, x.ResponseHeaders} {
			for name, values := range headers {
				for _, value := range values {
					b.redactor.LearnHeader(name, value)
				}
			}
		}
	}
}

func (b builder) text(text string) string { return report.Shorten(b.redactor.Text(text), maxTextBytes) }

// address escapes what redaction and shortening put in, and what a browser leaves as it is, so that the result is a valid URL.
func (b builder) address(address string) string {
	var escaped strings.Builder
	address = b.text(address)
	hostEnd := strings.Index(address, "://[") + 1 // the brackets of an IPv6 address stay
	if hostEnd > 0 && !strings.Contains(address, "://"+redact.Placeholder) {
		hostEnd = strings.IndexByte(address, ']') + 1
	}
	for i, c := range []byte(address) {
		if i >= hostEnd && (c <= ' ' || c > '~' || strings.IndexByte("\"<>[\\]^`{|}", c) >= 0) {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

func (b builder) entry(x Exchange) Entry {
	finished := cmp.Or(x.Finished, b.Ended)
	answered := cmp.Or(x.Answered, finished)
	e := Entry{
		Player: b.text(x.Player), Started: x.Started.UTC().Truncate(time.Millisecond), AtMS: max(0, x.Started.Sub(b.Began).Milliseconds()),
		Type: x.Type, Pending: x.Finished.IsZero(),
		Timings: Timings{Wait: max(0, answered.Sub(x.Started).Milliseconds()), Receive: max(0, finished.Sub(answered).Milliseconds())},
	}
	e.Page, e.Time = "player:"+e.Player, e.Timings.Wait+e.Timings.Receive
	e.Request = Request{Method: b.text(x.Method), URL: b.address(x.URL), Message: b.message(x.Protocol, x.RequestHeaders)}
	e.Request.Query = queryOf(e.Request.URL)
	if x.RequestBody == nil {
		e.Request.PostData = &PostData{MimeType: b.text(x.RequestHeaders.Get("Content-Type")), Comment: notKept}
	} else if e.Request.BodySize = len(*x.RequestBody); e.Request.BodySize > 0 {
		e.Request.PostData = &PostData{MimeType: b.text(x.RequestHeaders.Get("Content-Type")), Text: b.redactor.Text(*x.RequestBody)}
	}
	e.Response = Response{
		Status: x.Status, StatusText: http.StatusText(x.Status), Message: b.message(x.Protocol, x.ResponseHeaders), Error: x.Failure,
		Content:     Content{MimeType: cmp.Or(b.text(x.ResponseHeaders.Get("Content-Type")), "x-unknown"), Comment: notKept},
		RedirectURL: b.address(x.ResponseHeaders.Get("Location")),
	}
	if content := &e.Response.Content; x.ResponseBody != nil {
		content.Size, content.Text, content.Comment = len(*x.ResponseBody), b.redactor.Text(*x.ResponseBody), ""
	}
	return e
}

const notKept = "the body is not kept"

func (b builder) message(protocol string, headers http.Header) Message {
	version := cmp.Or(map[string]string{"h2": "HTTP/2", "h3": "HTTP/3"}[protocol], strings.ToUpper(protocol))
	m := Message{HTTPVersion: version, Cookies: []Pair{}, Headers: []Pair{}, HeadersSize: unknown, BodySize: unknown}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, value := range headers[name] {
			value = report.Shorten(b.redactor.Header(name, value), maxTextBytes)
			m.Headers = append(m.Headers, Pair{b.text(name), value})
			for _, cookie := range redact.CookiesIn(name, value) {
				name, content, _ := strings.Cut(strings.TrimSpace(cookie), "=")
				m.Cookies = append(m.Cookies, Pair{name, content})
			}
		}
	}
	return m
}

// queryOf lists an address's parameters in their order, which url.ParseQuery would lose.
func queryOf(address string) []Pair {
	decode := func(text string) string {
		if decoded, err := url.QueryUnescape(text); err == nil {
			return decoded
		}
		return text
	}
	pairs := []Pair{}
	_, query, _ := strings.Cut(address, "?")
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(parameter, "=")
		pairs = append(pairs, Pair{decode(name), decode(value)})
	}
	return pairs
}
