package cdp

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// Fill implements ui.App.
func (t *Tab) Fill(ctx context.Context, field ui.Spot, text string) error {
	if field.Element == nil {
		return t.fillAtPoint(ctx, field, text)
	}
	d, ref, err := t.resolve(ctx, *field.Element)
	if err != nil {
		return err
	}
	locked(t, func() bool { t.inputMissed = false; return true })
	next, err := callScript[string](ctx, d, "fill", ref, text)
	if err != nil || next == "nothing" {
		return err
	}
	if next == "slide" {
		return t.moveSlider(ctx, d, ref, text)
	}
	// The text is sent to the field's own process, because the browser
	// may not know yet that the focus is in that frame.
	if err := t.replaceSelection(ctx, d.world.session, text); err != nil {
		return err
	}
	return guard{documents: []*document{d}}.lower(ctx)
}

func (t *Tab) fillAtPoint(ctx context.Context, field ui.Spot, text string) error {
	if err := t.Click(ctx, field, ui.Click{}); err != nil {
		return err
	}
	if err := t.Press(ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: "a"}); err != nil {
		return err
	}
	return t.replaceSelection(ctx, t.session, text)
}

func (t *Tab) replaceSelection(ctx context.Context, session *tabSession, text string) error {
	if text == "" {
		return t.awaitInput(ctx, (&keyboard{tab: t}).tap("Delete")...)
	}
	return t.awaitInput(ctx, wire.Send(session.Session, input.InsertText, input.InsertTextParams{Text: text}))
}
