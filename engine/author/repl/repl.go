// Package repl runs what a person types against live apps. A Terminal in the
// parent reads the lines, and Serve in a worker evaluates them.
package repl

import (
	"encoding/json"
	"io"
)

// request is a message to the worker. Exactly one field is set.
type request struct {
	Entry string `json:",omitempty"`
	// Complete is the entry so far, up to the cursor.
	Complete *string `json:",omitempty"`
	// Interrupt cancels the running entry. It gets no reply of its own.
	Interrupt bool `json:",omitempty"`
}

// reply is a message from the worker. The greeting and the response to each
// request end with a reply that has Ready set.
type reply struct {
	Text   string `json:",omitempty"`
	Ready  bool   `json:",omitempty"`
	Failed bool   `json:",omitempty"`
	// Words are the completions. Each may replace the last Typed bytes of request.Complete.
	Words []string `json:",omitempty"`
	Typed int      `json:",omitempty"`
}

// receive passes each message from conn to deliver, until conn ends or deliver returns false.
func receive[T request | reply](conn io.Reader, deliver func(T) bool) {
	for decoder := json.NewDecoder(conn); ; {
		var message T
		if decoder.Decode(&message) != nil || !deliver(message) {
			return
		}
	}
}
