package headed

import (
	"context"

	"kasmstar/backends/ui"
)

// holder returns the surface that an element came from, if it can take input.
// With no element it is the one in front.
func (p *Page) holder(ctx context.Context, element *ui.Element) (ui.App, error) {
	dialog, err := p.dialog(ctx)
	switch inDialog := element != nil && element.WindowID != 0; {
	case err != nil:
		return nil, err
	case inDialog || element == nil && dialog != nil:
		return p.native, nil
	case dialog != nil:
		return nil, ui.Obstructed("behind the dialog %q", dialog.Title)
	}
	return p.Tab, nil
}

func (p *Page) with(ctx context.Context, element *ui.Element, use func(ui.App) error) error {
	surface, err := p.holder(ctx, element)
	if err != nil {
		return err
	}
	return use(surface)
}

// ElementAt implements ui.Elements.
func (p *Page) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	front, err := p.front(ctx)
	if err != nil {
		return nil, err
	}
	return front.Abilities().Elements.ElementAt(ctx, at)
}

// Table implements ui.Elements.
func (p *Page) Table(ctx context.Context, table ui.Element, rows ui.Span) ([][]string, error) {
	if table.WindowID != 0 {
		return p.native.Abilities().Elements.Table(ctx, table, rows)
	}
	return p.Tab.Table(ctx, table, rows)
}

// Settle implements ui.App.
func (p *Page) Settle(ctx context.Context) error {
	return p.with(ctx, nil, func(s ui.App) error { return s.Settle(ctx) })
}

// Reach implements ui.Elements.
func (p *Page) Reach(ctx context.Context, element ui.Element, need ui.Need) (ui.Spot, error) {
	surface, err := p.holder(ctx, &element)
	if err != nil {
		return ui.Spot{}, err
	}
	return surface.Abilities().Elements.Reach(ctx, element, need)
}

// Click implements ui.App.
func (p *Page) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	return p.with(ctx, at.Element, func(s ui.App) error { return s.Click(ctx, at, how) })
}

// Move implements ui.App.
func (p *Page) Move(ctx context.Context, to ui.Spot) error {
	return p.with(ctx, to.Element, func(s ui.App) error { return s.Move(ctx, to) })
}

// Drag implements ui.App.
func (p *Page) Drag(ctx context.Context, from, to ui.Spot) error {
	return p.with(ctx, from.Element, func(s ui.App) error { return s.Drag(ctx, from, to) })
}

// Scroll implements ui.App.
func (p *Page) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	return p.with(ctx, at.Element, func(s ui.App) error { return s.Scroll(ctx, at, dx, dy) })
}

// Type implements ui.App.
func (p *Page) Type(ctx context.Context, text string) error {
	return p.with(ctx, nil, func(s ui.App) error { return s.Type(ctx, text) })
}

// Press implements ui.App.
func (p *Page) Press(ctx context.Context, chord ui.Chord) error {
	return p.with(ctx, nil, func(s ui.App) error { return s.Press(ctx, chord) })
}

// Fill implements ui.App.
func (p *Page) Fill(ctx context.Context, field ui.Spot, text string) error {
	return p.with(ctx, field.Element, func(s ui.App) error { return s.Fill(ctx, field, text) })
}

// Select implements ui.Elements.
func (p *Page) Select(ctx context.Context, control ui.Spot, option ui.Pattern) error {
	return p.with(ctx, control.Element, func(s ui.App) error { return s.Abilities().Elements.Select(ctx, control, option) })
}
