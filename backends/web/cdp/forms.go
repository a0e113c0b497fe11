package cdp

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/input"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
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

// Select implements ui.Elements.
func (t *Tab) Select(ctx context.Context, control ui.Spot, option ui.Pattern) error {
	if control.Element == nil {
		return ui.ErrOpenFirst
	}
	d, ref, err := t.resolve(ctx, *control.Element)
	if err != nil {
		return err
	}
	step, err := callScript[struct {
		Next    string `json:"next"`
		Subject string `json:"subject"`
	}](ctx, d, "pick", ref, inject.PatternOf(option))
	switch step.Next {
	case "open":
		return ui.ErrOpenFirst
	case "fill":
		return t.Fill(ctx, control, step.Subject)
	case "click":
		spot, err := t.Reach(ctx, ui.Element{Ref: d.ref(step.Subject)}, ui.Requirements{Enabled: true})
		if err != nil {
			return err
		}
		return t.Click(ctx, spot, ui.Click{})
	}
	return err
}

// SelectReadBack implements ui.Elements.
func (t *Tab) SelectReadBack(control ui.Element, option ui.Pattern, opened bool) *ui.ReadBack {
	switch {
	case control.Role == "combobox":
		return ui.ComboBoxReadBack(control, option)
	case opened:
		return nil // the options have closed again
	}
	return &ui.ReadBack{Wanted: option.String() + " to be selected", Check: checkSelected}
}

// checkSelected returns an obstacle if a list, tab list or radio group reports that the option is not selected.
// A list that marks no option at all passes.
func checkSelected(list ui.Element, findOption func() (*ui.Element, error)) error {
	item, err := findOption()
	if item == nil {
		return err // the option has moved elsewhere
	}
	if item.Is(ui.Selected) || item.Is(ui.Checked) || !slices.Contains([]string{"option", "tab", "treeitem", "radio"}, item.Role) {
		return nil
	}
	switch {
	case list.Value != "":
		return ui.Obstructed("%q is selected", list.Value)
	case item.Attrs["aria-selected"] == "false" || item.Is(ui.Unchecked):
		return ui.Obstructed("it is not selected")
	}
	return nil
}
