package report

import "slices"

// Message is one turn of the agent's transcript or of the chat with a person.
type Message struct {
	From        Word   `json:"from"` // scenario, agent, tool or person
	Text        string `json:"text"`
	AtMS        int64  `json:"at_ms"`
	Row         int    `json:"row,omitempty"`
	Attachments []File `json:"attachments,omitempty"`
}

// Escalation describes the model's request for human help.
type Escalation struct {
	Reason  string   `json:"reason"`
	PausedS float64  `json:"paused_s"`
	EndedBy Word     `json:"ended_by,omitempty"`
	Before  Presence `json:"before"`
	After   Presence `json:"after"`
}

// Presence says whether the app's process and window existed.
type Presence struct {
	ProcessAlive  bool `json:"process_alive"`
	WindowPresent bool `json:"window_present"`
}

// Inbox records the exchanges between the run and the people who watched it.
type Inbox struct {
	Summary     string       `json:"summary"`
	Messages    []Message    `json:"messages"`
	Requests    []Request    `json:"requests"`
	Actions     []Action     `json:"actions"`
	Attachments []Attachment `json:"attachments"`
}

// HasStop reports whether a person pressed Stop. A scenario that had already failed does not end as stopped. The inbox may be nil.
func (b *Inbox) HasStop() bool {
	return b != nil && slices.ContainsFunc(b.Actions, func(a Action) bool { return a.Action == "stop" })
}

// Request is a question that the run asked a person.
type Request struct {
	Kind     Word    `json:"kind"` // ask or escalate
	Question string  `json:"question"`
	Answer   string  `json:"answer,omitempty"`
	Answered bool    `json:"answered"`
	AtMS     int64   `json:"at_ms"`
	WaitedS  float64 `json:"waited_s"`
}

// Action is a button that a person pressed on the live page.
type Action struct {
	Action Word  `json:"action"` // stop, stop-all or resume
	AtMS   int64 `json:"at_ms"`
}

// Attachment is a file that a person sent.
type Attachment struct {
	Name   string `json:"name"`
	File   File   `json:"file"`
	Bytes  int64  `json:"bytes"`
	SHA256 Word   `json:"sha256"`
}
