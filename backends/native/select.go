package native

import (
	"context"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// Select clicks an item of a list. Any other control must be opened first.
func (a *App) Select(ctx context.Context, control ui.Spot, option ui.Pattern) error {
	l, n, err := a.locate(ctx, *control.Element)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	if n.IsControl() && n.Role != tree.ListBox {
		return ui.ErrOpenFirst
	}
	options, err := l.Options(ctx, n, option)
	switch {
	case err != nil:
		return a.translateBusError(ctx, err)
	case len(options) == 0:
		return ui.Obstructed("it has no option %s", option)
	case len(options) > 1:
		return fault.New(fault.Scenario, "%s has %d options named %s", control.Element, len(options), option)
	}
	spot, err := a.Reach(ctx, l.Summary(options[0]), ui.Requirements{Enabled: true})
	if err != nil {
		return err
	}
	return a.Click(ctx, spot, ui.Click{Button: ui.Left, Count: 1})
}

// SelectReadBack implements ui.Elements. Only a combo box is read back.
func (a *App) SelectReadBack(control ui.Element, option ui.Pattern, _ bool) *ui.ReadBack {
	if control.Role != "combobox" {
		return nil
	}
	return ui.ComboBoxReadBack(control, option)
}
