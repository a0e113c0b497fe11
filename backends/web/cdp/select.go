package cdp

import (
	"context"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/inject"
)

// Select implements ui.Elements.
func (t *Tab) Select(ctx context.Context, control ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	if control.Element == nil {
		return nil, ui.ErrOpenFirst
	}
	d, ref, err := t.resolve(ctx, *control.Element)
	if err != nil {
		return nil, err
	}
	step, err := callScript[struct {
		Next    string `json:"next"`
		Subject string `json:"subject"`
		Before  choice `json:"before"`
	}](ctx, d, "pick", ref, inject.PatternOf(option))
	switch step.Next {
	case "open":
		return nil, ui.ErrOpenFirst
	case "fill":
		return func(_ context.Context, field ui.Element) error {
			if field.Value != step.Subject {
				return ui.Obstructed("it shows %q", field.Value)
			}
			return nil
		}, t.Fill(ctx, control, step.Subject)
	case "click":
		item, err := t.Reach(ctx, ui.Element{Ref: d.ref(step.Subject)}, ui.Requirements{Enabled: true})
		if err != nil {
			return nil, err
		}
		return t.Choose(ctx, *control.Element, item, option)
	}
	return t.choiceReadBack(step.Before, "", option), err
}

// Choose implements ui.Elements.
func (t *Tab) Choose(ctx context.Context, control ui.Element, item ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	d, ref, err := t.resolve(ctx, *item.Element)
	if err != nil {
		return nil, err
	}
	before, err := callScript[choice](ctx, d, "choice", localRef(control.Ref), ref)
	if err != nil {
		return nil, err
	}
	// In a multi-select list, a second click would deselect the option.
	if !before.Multiple || before.Mark != markedChosen {
		err = t.Click(ctx, item, ui.Click{})
	}
	return t.choiceReadBack(before, ref, option), err
}

func (t *Tab) choiceReadBack(before choice, item string, option ui.Pattern) ui.ReadBack {
	return func(ctx context.Context, control ui.Element) error {
		d, ref, err := t.resolve(ctx, control)
		if err != nil {
			return err
		}
		now, err := callScript[choice](ctx, d, "choiceAgain", ref, item, before.List, inject.PatternOf(option))
		if err != nil {
			return err
		}
		return newChoiceChange(before, now, option).judge()
	}
}
