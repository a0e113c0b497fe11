package bidi

import (
	"context"
	"time"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

type promptEvent struct {
	inFrame
	Type     string `json:"type"`
	Message  string `json:"message"`
	Default  string `json:"defaultValue"`
	Accepted bool   `json:"accepted"`
	Text     string `json:"userText"`
}

func (b *firefox) handleDialogs(event wire.Message) {
	onFrame(b, event, "browsingContext.userPromptOpened", func(f *frame, e promptEvent) {
		f.hasDialog = true
		answer := func(accept bool, text string) { go f.answerDialog(accept, text) }
		b.emit(driver.DialogOpened{From: f.from(), Kind: e.Type, Message: e.Message, Default: e.Default, Answer: answer})
	})
	onFrame(b, event, "browsingContext.userPromptClosed", func(f *frame, e promptEvent) {
		f.hasDialog = false
		b.emit(driver.DialogClosed{From: f.tab.top.from(), Accepted: e.Accepted, Text: e.Text})
	})
}

// answerDialog tries until the dialog has closed, because the browser may report one that it has yet to show.
// It polls, since the protocol has no event for a dialog that has become ready for an answer.
func (f *frame) answerDialog(accept bool, text string) {
	const interval = 20 * time.Millisecond
	t, params := f.tab, struct {
		inFrame
		Accept bool   `json:"accept"`
		Text   string `json:"userText"`
	}{inFrame{f.tab.top.id}, accept, text}
	for locked(t.browser, func() bool { return f.hasDialog }) &&
		isRefusal(t.session.Send("browsingContext.handleUserPrompt", params).Wait(context.Background(), nil), noSuchAlert) {
		time.Sleep(interval)
	}
}
