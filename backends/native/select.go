package native

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

var leftClick = ui.Click{Button: ui.Left, Count: 1}

// Select clicks an item of a list. Any other control must be opened first.
func (a *App) Select(ctx context.Context, control ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	if control.Element == nil {
		return nil, ui.ErrOpenFirst
	}
	l, n, err := a.locate(ctx, *control.Element)
	if err != nil {
		return nil, a.translateBusError(ctx, err)
	}
	if n.Role == tree.ComboBox && n.Has(tree.ComboOptionsLackNames) && l.Field(n) != n {
		return a.stepToOption(ctx, l, n, option)
	}
	if n.IsControl() && n.Role != tree.ListBox {
		return nil, ui.ErrOpenFirst
	}
	options, err := l.Options(ctx, n, option)
	switch {
	case err != nil:
		return nil, a.translateBusError(ctx, err)
	case len(options) == 0:
		return nil, ui.Obstructed("it has no option %s", option)
	case len(options) > 1:
		return nil, fault.New(fault.Scenario, "%s has %d options named %s", control.Element, len(options), option)
	}
	spot, err := a.Reach(ctx, l.Summary(options[0]), ui.Requirements{Enabled: true})
	if err != nil {
		return nil, err
	}
	if !options[0].ClickWouldDeselect(n) {
		err = a.Click(ctx, spot, leftClick)
	}
	return a.readBack(func(ctx context.Context, now *look, list *tree.Node) error {
		return now.checkSelected(ctx, list, options[0], option, l)
	}), err
}

// stepToOption goes through the options of an editable combo box with the keyboard, until its entry shows the wanted one.
func (a *App) stepToOption(ctx context.Context, l *look, box *tree.Node, option ui.Pattern) (ui.ReadBack, error) {
	const maxOptions, maxRepeats = 1000, 3
	entry := l.Field(box)
	spot, err := a.Reach(ctx, l.Summary(entry), ui.Requirements{Enabled: true})
	if err == nil {
		err = a.focusField(ctx, spot)
	}
	if err != nil {
		return nil, err
	}
	var seen []string
	// The last option stays when Down is pressed again, but so does the text of two options with the same name.
	for key, repeats := ui.Key("PageUp"), 0; repeats < maxRepeats && len(seen) < maxOptions; key = "ArrowDown" {
		if err = a.pressKeys(ctx, key); err == nil {
			err = l.readTextAgain(ctx, entry)
		}
		switch {
		case err != nil:
			return nil, a.failAfterInput(ctx, err, "the combo box")
		case option.Equals(entry.Text):
			return func(_ context.Context, now ui.Element) error {
				if !option.Equals(now.Value) {
					return ui.Obstructed("it shows %q", now.Value)
				}
				return nil
			}, nil
		case len(seen) > 0 && seen[len(seen)-1] == entry.Text:
			repeats++
		default:
			seen, repeats = append(seen, entry.Text), 0
		}
	}
	return nil, fault.New(fault.Failed, "%s has no option %s among %q", l.Summary(box), option, seen[:min(len(seen), 20)])
}

// readBack makes a ui.ReadBack of a function that judges the control's node.
func (a *App) readBack(judge func(context.Context, *look, *tree.Node) error) ui.ReadBack {
	return func(ctx context.Context, control ui.Element) error {
		l, n, err := a.locate(ctx, control)
		if err == nil {
			err = judge(ctx, l, n)
		}
		return a.translateBusError(ctx, err)
	}
}

// checkSelected reads back a list, a tab list or a group of radio buttons. clicked is the option in the look before the click.
func (l *look) checkSelected(ctx context.Context, list, clicked *tree.Node, option ui.Pattern, before *look) error {
	// A list may have reused the option's node for another row, so the name comes first.
	options, err := l.Options(ctx, list, option)
	if err != nil {
		return err
	}
	item := l.Lookup(clicked.Ref)
	if len(options) > 0 && !slices.Contains(options, item) {
		item = options[0]
	}
	if item != nil && list.Contains(item) && item.IsChosen(list) && (len(options) > 0 || !list.Recycles()) {
		return nil
	}
	if len(options) == 0 {
		return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the option is no longer in the list"}
	}
	if err := l.Load(ctx, []*tree.Node{item.Parent}, tree.Abilities); err != nil {
		return err
	}
	switch other := l.ChosenBeside(item, list); {
	case item.MayBeDisabled():
		return &ui.Unconfirmed{Evidence: ui.Cleared, Reason: "the option is disabled, or cannot be selected"}
	case !item.CanBeChosen(list) && l.differsFrom(before):
		return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the list has no selection, but the app changed"}
	case !item.CanBeChosen(list):
		return &ui.Unconfirmed{Reason: "the list has no selection"}
	case other != "":
		return ui.Obstructed("%q is selected", other)
	case item.Has(tree.RowsLookSelectable) && item.Above((*tree.Node).Recycles) == nil && l.differsFrom(before):
		// A GTK 4 list box reports its rows as selectable even if it only activates them.
		return &ui.Unconfirmed{Reason: "nothing is selected, though the app changed"}
	}
	return &ui.Unconfirmed{Evidence: ui.Cleared, Reason: "nothing is selected"}
}

// differsFrom reports whether the app shows other names than it did in an earlier look.
func (l *look) differsFrom(before *look) bool {
	// A look may have left out the cells of tables.
	counts := func(n *tree.Node) bool {
		return !n.Hidden && n.RawName != "" && n.Above(func(a *tree.Node) bool { return a.States.Has(tree.ManagesDescendants) }) == nil
	}
	return !slices.EqualFunc(tree.Keep(l.Nodes, counts), tree.Keep(before.Nodes, counts), func(a, b *tree.Node) bool {
		return a.RawName == b.RawName
	})
}

// Choose clicks an item of the menu or list that a control has opened.
func (a *App) Choose(ctx context.Context, control ui.Element, item ui.Spot, option ui.Pattern) (ui.ReadBack, error) {
	opened, n, err := a.locate(ctx, *item.Element)
	if err != nil {
		return nil, a.translateBusError(ctx, err)
	}
	pick := ui.NewPick(option, n.Name(), opened.OtherChoices(n))
	judge := func(ctx context.Context, l *look, now *tree.Node) error {
		if now.Role == tree.ComboBox {
			return l.checkComboBox(ctx, now, control, pick)
		}
		return l.checkMenuButton(ctx, now, control, pick, func() (*tree.Node, error) { return n, opened.snapshotOf(n).Refresh(ctx, n) })
	}
	return a.readBack(judge), a.Click(ctx, item, leftClick)
}

// checkComboBox reads back a combo box by the option that it shows.
func (l *look) checkComboBox(ctx context.Context, box *tree.Node, before ui.Element, pick ui.Pick) error {
	described, err := l.Describe(ctx, []*tree.Node{box})
	if err != nil {
		return err
	}
	was, shown, isBlank := []string{before.Value}, []string{described[0].Value}, described[0].Value == ""
	switch {
	case l.Field(box) != box, box.Has(tree.ComboNameIsCurrent):
	case box.Has(tree.ComboValueIsLabel):
		shown, isBlank = l.ShownLabels(box), false
	case box.Interfaces.Has(tree.HasSelection):
		// GTK 3 names a combo box after its first text column, which may not be drawn, unless the app has named it.
		// When the box is emptied, it keeps the name.
		count, name, err := l.snapshotOf(box).Selection(ctx, box)
		if err != nil {
			return err
		}
		if isBlank = count == 0 && box.Attrs["toolkit"] == "gtk"; name != "" && !pick.IsShown(was, shown) {
			shown[0] = name
		}
	default:
		isBlank = false
	}
	switch text := strings.Join(shown, " "); {
	case isBlank && !pick.IsShown(was, nil):
		return &ui.Unconfirmed{Evidence: ui.Cleared, Reason: "it shows no option"}
	case pick.IsShown(was, shown):
		return nil
	case text != "":
		return ui.Obstructed("it shows %q", text)
	}
	return &ui.Unconfirmed{Reason: "the control does not report its option"}
}

// checkMenuButton reads back any other control that opens a menu: by its name, or by the state of the item that was clicked.
func (l *look) checkMenuButton(
	ctx context.Context, button *tree.Node, before ui.Element, pick ui.Pick, readItem func() (*tree.Node, error),
) error {
	item, err := readItem()
	if err != nil {
		return err
	}
	stillOffered, err := l.Visible(ctx, tree.Keep(l.Nodes, func(n *tree.Node) bool { return n.Ref == item.Ref }))
	if err != nil {
		return err
	}
	shown := []string{l.Summary(button).Name}
	renamed := shown[0] != before.Name
	switch other := pick.OtherIn(shown); {
	case renamed && pick.IsShown([]string{before.Name}, shown), item.IsChecked():
		return nil
	case renamed && other != "":
		return &ui.Unconfirmed{Reason: fmt.Sprintf("the control shows %q", other)}
	case item.Is(tree.RadioMenuItem, tree.RadioButton) && !item.States.Has(tree.Defunct):
		// Some apps update the items of a menu only when it opens, so this cannot fail the step.
		return &ui.Unconfirmed{Reason: "the option is not checked"}
	case len(stillOffered) > 0:
		return &ui.Unconfirmed{Reason: "the control has no state, and its menu is still open"}
	}
	return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the control has no state, but its menu closed"}
}

// closedMenuItem reads an item by its address, because GTK 4 and Qt keep the objects of a closed menu outside the tree.
func (a *App) closedMenuItem(ctx context.Context, item ui.Element) (*ui.Element, error) {
	l, err := a.takeLook(ctx, atspi.Scope{Shallow: true})
	if err != nil {
		return nil, a.translateBusError(ctx, err)
	}
	n := &tree.Node{Ref: tree.ParseRef(item.Ref), States: tree.Defunct, Known: tree.Everything}
	for _, snapshot := range l.snapshots {
		if snapshot.Root.Ref.Bus == n.Ref.Bus {
			err = snapshot.Refresh(ctx, n)
			break
		}
	}
	if err != nil || n.States.Has(tree.Defunct) {
		return nil, a.translateBusError(ctx, err)
	}
	item.Hidden, item.States = true, []ui.State{ui.Unchecked}
	if n.IsChecked() {
		item.States[0] = ui.Checked
	}
	return &item, nil
}
