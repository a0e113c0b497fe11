package web

import (
	"cmp"
	"context"
	"strings"

	"kasmstar/backends/ui"
)

// fillEditor replaces the text of a focused code editor. Only its own Select All reaches the lines that it has not drawn.
func (t *Tab) fillEditor(ctx context.Context, d *document, ref, text string) error {
	if err := t.pressInEditor(ctx, "a"); err != nil {
		return err
	}
	if text == "" {
		return t.replaceSelection(ctx, d, text)
	}
	// Some editors close a bracket or a quote that comes alone, even if it is pasted.
	alone := len(text) == 1 && strings.ContainsAny(text, "([{'\"`")
	if alone {
		text += "x"
	}
	pasted, err := callScript[bool](ctx, d, "paste", ref, text)
	if err == nil && !pasted {
		err = t.replaceSelection(ctx, d, text)
	}
	if err == nil && alone {
		err = cmp.Or(t.awaitAnimationFrames(ctx), t.Press(ctx, ui.Chord{Key: "Backspace"}))
	}
	return err
}

// pressInEditor presses a key with Control, and lets the editor take over the selection that results.
func (t *Tab) pressInEditor(ctx context.Context, key ui.Key) error {
	if err := t.Press(ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: key}); err != nil {
		return err
	}
	return t.awaitAnimationFrames(ctx)
}

// editorContent reads an editor's text. If it has to select the text for that, it leaves the caret at the end.
func (t *Tab) editorContent(ctx context.Context, field ui.Element) (ui.Content, error) {
	d, ref, err := t.resolve(ctx, field)
	if err != nil {
		return ui.Content{}, err
	}
	copies, err := callScript[bool](ctx, d, "needsCopying", ref)
	if err == nil && copies {
		err = t.pressInEditor(ctx, "a")
	}
	if err != nil {
		return ui.Content{}, err
	}
	content, err := callScript[ui.Content](ctx, d, "editorContent", ref, copies)
	if err == nil && copies {
		err = t.pressInEditor(ctx, "End")
	}
	return content, err
}
