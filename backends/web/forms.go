package web

import (
	"context"

	"kasmstar/backends/ui"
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
	if err := t.replaceSelection(ctx, d, value.Text); err != nil {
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
	if t.browser.driver.Gaps().InsertText {
		focused, err := t.focusedDocument(ctx)
		if err != nil {
			return t.inputError(ctx, err)
		}
		return t.replaceSelection(ctx, focused, text)
	}
	top, err := t.driver.Document(ctx)
	if err != nil {
		return t.inputError(ctx, err)
	}
	return t.replaceSelection(ctx, &document{tab: t, world: top}, text)
}

func (t *Tab) replaceSelection(ctx context.Context, d *document, text string) error {
	if text == "" {
		return t.awaitInput(ctx, (&keyboard{tab: t}).tap("Delete")...)
	}
	if t.browser.driver.Gaps().InsertText {
		return t.inputError(ctx, callScriptNoResult(ctx, d, "insertText", text))
	}
	return t.inputError(ctx, d.world.InsertText(ctx, text))
}
