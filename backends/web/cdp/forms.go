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
	_, err := t.FillValue(ctx, field, ui.FieldValue{Text: text})
	return err
}

// FillValue implements the ability of that name.
func (t *Tab) FillValue(ctx context.Context, field ui.Spot, value ui.FieldValue) (filled ui.FillResult, err error) {
	d, ref, err := t.resolve(ctx, *field.Element)
	if err != nil {
		return filled, err
	}
	locked(t, func() bool { t.inputMissed = false; return true })
	next, err := callScript[string](ctx, d, "fill", ref, value.Text)
	if next == "code" || next == "rich text" {
		filled.Content = t.editorContent
	}
	switch {
	case err != nil || next == "nothing":
		return filled, err
	case next == "slide" || next == "spin":
		return filled, t.moveSlider(ctx, d, ref, value.Text, next == "spin")
	case next == "code":
		return filled, t.fillEditor(ctx, d, ref, value.Text)
	}
	// The text is sent to the field's own process, because the browser
	// may not know yet that the focus is in that frame.
	if err := t.replaceSelection(ctx, d.world.session, value.Text); err != nil {
		return filled, err
	}
	return filled, guard{documents: []*document{d}}.lower(ctx)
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
