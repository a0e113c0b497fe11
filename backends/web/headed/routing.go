package headed

import (
	"context"

	"kasmstar/backends/ui"
)

// appFor returns the app that an element came from: the dialog's or the tab. It returns an obstacle if a dialog blocks
// the element. With no element it returns the app in front.
func (p *Page) appFor(ctx context.Context, element *ui.Element) (ui.App, error) {
	dialog, err := p.topDialog(ctx)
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

func (p *Page) withApp(ctx context.Context, element *ui.Element, use func(ui.App) error) error {
	app, err := p.appFor(ctx, element)
	if err != nil {
		return err
	}
	return use(app)
}

// ElementAt implements ui.Elements.
func (p *Page) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	front, err := p.frontApp(ctx)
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
	return p.withApp(ctx, nil, func(app ui.App) error { return app.Settle(ctx) })
}

// Reach implements ui.Elements.
func (p *Page) Reach(ctx context.Context, element ui.Element, need ui.Requirements) (ui.Spot, error) {
	app, err := p.appFor(ctx, &element)
	if err != nil {
		return ui.Spot{}, err
	}
	return app.Abilities().Elements.Reach(ctx, element, need)
}

// Click implements ui.App.
func (p *Page) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	return p.withApp(ctx, at.Element, func(app ui.App) error { return app.Click(ctx, at, how) })
}

// Move implements ui.App.
func (p *Page) Move(ctx context.Context, to ui.Spot) error {
	return p.withApp(ctx, to.Element, func(app ui.App) error { return app.Move(ctx, to) })
}

// Drag implements ui.App.
func (p *Page) Drag(ctx context.Context, from, to ui.Spot) error {
	return p.withApp(ctx, from.Element, func(app ui.App) error { return app.Drag(ctx, from, to) })
}

// Scroll implements ui.App.
func (p *Page) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	return p.withApp(ctx, at.Element, func(app ui.App) error { return app.Scroll(ctx, at, dx, dy) })
}

// Type implements ui.App.
func (p *Page) Type(ctx context.Context, text string) error {
	return p.withApp(ctx, nil, func(app ui.App) error { return app.Type(ctx, text) })
}

// Press implements ui.App.
func (p *Page) Press(ctx context.Context, chord ui.Chord) error {
	return p.withApp(ctx, nil, func(app ui.App) error { return app.Press(ctx, chord) })
}

// Fill implements ui.App.
func (p *Page) Fill(ctx context.Context, field ui.Spot, text string) error {
	return p.withApp(ctx, field.Element, func(app ui.App) error { return app.Fill(ctx, field, text) })
}

// FillValue implements the ability of that name. A field of a native dialog is only typed into.
func (p *Page) FillValue(ctx context.Context, field ui.Spot, value ui.FieldValue) (ui.FillResult, error) {
	app, err := p.appFor(ctx, field.Element)
	switch {
	case err != nil:
		return ui.FillResult{}, err
	case field.Element.WindowID != 0:
		return ui.FillResult{}, app.Fill(ctx, field, value.Text)
	}
	return p.Tab.FillValue(ctx, field, value)
}

// Select implements ui.Elements.
func (p *Page) Select(ctx context.Context, control ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	app, err := p.appFor(ctx, control.Element)
	if err != nil {
		return nil, err
	}
	return app.Abilities().Elements.Select(ctx, control, option)
}

// Choose implements ui.Elements.
func (p *Page) Choose(ctx context.Context, control ui.Element, item ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	app, err := p.appFor(ctx, item.Element)
	if err != nil {
		return nil, err
	}
	return app.Abilities().Elements.Choose(ctx, control, item, option)
}
