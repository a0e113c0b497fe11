// Package repl runs what a person types against live apps. A Terminal in the
// parent reads the lines, and Serve in a worker evaluates them.
package repl

import (
	"encoding/json"
	"io"
)

// request is a message to the worker. It holds one thing.
type request struct {
	Entry string `json:",omitempty"`
	// Complete is the entry so far, up to the cursor.
	Complete *string `json:",omitempty"`
	// Interrupt ends the entry that is running, and has no answer of its own.
	Interrupt bool `json:",omitempty"`
}

// reply is a message from the worker. The greeting, and the answer to each
// request, end with one that is Ready.
type reply struct {
	Text   string `json:",omitempty"`
	Ready  bool   `json:",omitempty"`
	Failed bool   `json:",omitempty"`
	// Words may replace the last Typed bytes of what was to be completed.
	Words []string `json:",omitempty"`
	Typed int      `json:",omitempty"`
}

// receive hands over each message of a connection, until it ends or deliver declines.
func receive[T request | reply](conn io.Reader, deliver func(T) bool) {
	for decoder := json.NewDecoder(conn); ; {
		var message T
		if decoder.Decode(&message) != nil || !deliver(message) {
			return
		}
	}
}
