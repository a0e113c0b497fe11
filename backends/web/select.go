package web

import (
	"cmp"
	"context"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/inject"
)

// Select implements ui.Elements, for a select element and an input with a datalist. Any other control has a ui.List.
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
	}
	return t.choiceReadBack(step.Before, "", option, choiceChange.judge), err
}

// Choose implements ui.Elements.
func (t *Tab) Choose(ctx context.Context, control ui.Element, item ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	chosen, err := (&list{tab: t, control: control}).Choose(ctx, item, option, false)
	return chosen.ReadBack, err
}

// Choose implements ui.List.
func (l *list) Choose(ctx context.Context, item ui.Spot, option ui.Pattern, add bool) (ui.Chosen, error) {
	t := l.tab
	d, ref, err := t.resolve(ctx, *item.Element)
	if err != nil {
		return ui.Chosen{}, err
	}
	before, err := callScript[choice](ctx, d, "choice", localRef(l.control.Ref), ref)
	if err != nil {
		return ui.Chosen{}, err
	}
	before.typed = l.typed
	if before.Multiple && before.Kind != "list" && !ui.NewPick(option, before.Label, before.Others).IsIn(before.Chosen) {
		if before.marksPointer, err = l.marksPointer(ctx, d, item, before); err != nil {
			return ui.Chosen{}, err
		}
		if before.marksPointer {
			before.Mark = ""
		}
	}
	if before.isChosen(option, l.kind == ui.ClosedList) {
		confirmed := func(context.Context, ui.Element) error { return nil }
		stillHolds := t.choiceReadBack(before, ref, option, choiceChange.stillHolds)
		return ui.Chosen{WasChosen: true, ReadBack: confirmed, StillHolds: stillHolds}, nil
	}
	var click ui.Click
	if add {
		needed, err := callScript[bool](ctx, d, "needsControlKey", localRef(l.control.Ref), ref)
		if err != nil {
			return ui.Chosen{}, err
		}
		if needed {
			click.Modifiers = []ui.Key{ui.Control}
		}
	}
	shown := before
	return ui.Chosen{
		ReadBack: t.choiceReadBack(before, ref, option, func(c choiceChange) error {
			shown = c.now
			return c.judge()
		}),
		StillHolds: t.choiceReadBack(before, ref, option, func(c choiceChange) error {
			c.before = shown
			return c.stillHolds()
		}),
	}, t.Click(ctx, item, click)
}

// marksPointer moves the pointer onto an option that is not marked, or off one that is, to see whether the mark follows.
func (l *list) marksPointer(ctx context.Context, d *document, item ui.Spot, before choice) (bool, error) {
	t, ref, to := l.tab, localRef(item.Element.Ref), item
	if before.Mark == markedChosen {
		neighbour, err := callScript[string](ctx, d, "neighbourOf", ref)
		if err != nil || neighbour == "" {
			return before.Active, err
		}
		if to, err = t.Reach(ctx, ui.Element{Ref: d.ref(neighbour)}, ui.Requirements{}); err != nil {
			return before.Active, unlessObstacle(err)
		}
	}
	if err := cmp.Or(t.Move(ctx, to), t.awaitAnimationFrames(ctx)); err != nil {
		return false, err
	}
	now, err := callScript[choice](ctx, d, "choice", localRef(l.control.Ref), ref)
	return (now.Mark == markedChosen) != (before.Mark == markedChosen), err
}

// Add implements ui.List.
func (l *list) Add(ctx context.Context, options []ui.Pattern) ([]ui.ReadBack, error) {
	d, ref, err := l.tab.resolve(ctx, l.control)
	if err != nil {
		return nil, err
	}
	patterns := make([]*inject.Pattern, len(options))
	for i, option := range options {
		patterns[i] = inject.PatternOf(option)
	}
	before, err := callScript[[]choice](ctx, d, "addOptions", ref, patterns)
	readBacks := make([]ui.ReadBack, len(before))
	for i := range before {
		readBacks[i] = l.tab.choiceReadBack(before[i], "", options[i], choiceChange.judge)
	}
	return readBacks, err
}

func (t *Tab) choiceReadBack(before choice, item string, option ui.Pattern, judge func(choiceChange) error) ui.ReadBack {
	return func(ctx context.Context, control ui.Element) error {
		d, ref, err := t.resolve(ctx, control)
		if err != nil {
			return err
		}
		now, err := callScript[choice](ctx, d, "choiceAgain", ref, item, before.List, inject.PatternOf(option))
		if err != nil {
			return err
		}
		return judge(newChoiceChange(before, now, option))
	}
}
