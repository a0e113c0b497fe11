package ui

import (
	"net/http"
	"time"
)

// Exchange is a request that a browser has made, and what came of it. Each step of a redirect is one.
type Exchange struct {
	// Number counts a player's requests from 1.
	Number      int
	Method, URL string
	// Kind is what it was for, such as "document", "fetch" or "image".
	Kind string
	// Protocol is the response's, such as "http/1.1" or "h2".
	Protocol string
	// Status is 0 until a response has come.
	Status int
	// Failure is the browser's reason why there was no response, or only part of one.
	Failure string
	// Answered is when the response's headers came, and Finished when its body ended or it failed. Each is zero until then.
	Started, Answered, Finished time.Time
	// Next is the request that a redirect led to.
	Next *Exchange

	RequestHeaders, ResponseHeaders http.Header
	// A body is nil if it is not known.
	RequestBody, ResponseBody *string
}

// Succeeded reports whether the request got a status below 400, at the end of any redirects.
func (e Exchange) Succeeded() bool {
	if e.Next != nil {
		return e.Next.Succeeded()
	}
	return e.Status != 0 && e.Status < http.StatusBadRequest && e.Failure == ""
}
