package elements

import (
	"context"

	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// selectFromList picks options from a list that the app follows.
func (s *selection) selectFromList(list *openedList) error {
	c := s.c
	list.click = func(option ui.Pattern) (err error) {
		c.ResetTimeout(c.Timeout())
		s.spot, err = c.Act(list.opening(s.target, option))
		return err
	}
	list.refollow = func() error {
		control, app, err := c.FindOne(s.target)
		if err != nil {
			return err
		}
		now, err := followList(c, app, control)
		if now != nil {
			list.List, list.control = now.List, control
		}
		return err
	}
	s.spot = ui.Spot{Element: &list.control}
	var chosen []ui.Chosen
	for i, option := range s.options {
		err := s.showList(list, option, i == 0)
		var one ui.Chosen
		if err == nil {
			one, err = s.pick(list, option)
		}
		if err == nil {
			err = s.confirm(option, one.ReadBack)
		}
		if err != nil {
			s.giveUp(list, err)
			return err
		}
		chosen, list.searched = append(chosen, one), nil
	}
	end, err := s.closeList(list)
	if end == ui.LeftOpen {
		s.notes += "; its list is still open"
	}
	// A later pick, or closing the list, may have undone a choice.
	for i := 0; i < len(chosen) && err == nil && (end == ui.WasClosed || i < len(chosen)-1); i++ {
		err = s.confirm(s.options[i], chosen[i].StillHolds)
	}
	return err
}

// showList clicks the control, unless its list is showing.
func (s *selection) showList(list *openedList, option ui.Pattern, first bool) error {
	switch {
	case list.Kind() == ui.ShownList, list.Kind() == ui.OpenList && first:
		return nil
	case !first:
		if open, err := engine.Ask(s.c, list.app, list.IsOpen); err != nil || open {
			return err
		}
	}
	return list.click(option)
}

func (s *selection) pick(list *openedList, option ui.Pattern) (chosen ui.Chosen, err error) {
	c := s.c
	outline := c.Row.Target
	defer func() { c.Row.Target = outline }()
	c.Row.Rung = engine.RungOf(ui.By(ui.Choice, option))
	err = list.find("option", option, func(item ui.Element) error {
		_, err := c.ActOn(list.app, item, engine.Action{Need: ui.Requirements{Enabled: true},
			Do: func(ctx context.Context, _ *engine.App, spot ui.Spot) (err error) {
				chosen, err = list.Choose(ctx, spot, option, s.isList)
				return err
			}})
		return err
	})
	if err == nil && chosen.ReadBack == nil {
		isShown := func(ctx context.Context, _ ui.Element) error {
			view, err := list.Look(ctx, option, false)
			if err == nil && !view.IsChosen && len(view.Items) == 0 {
				return ui.Obstructed("the option was selected, and now is not: the control may take only one option")
			}
			return err
		}
		chosen = ui.Chosen{WasChosen: true, ReadBack: isShown, StillHolds: isShown}
	}
	if chosen.WasChosen {
		s.notes += "; " + option.String() + " was selected already"
	}
	return chosen, err
}

// closeList closes a list that this call has opened.
func (s *selection) closeList(list *openedList) (end ui.ListEnd, err error) {
	if !list.clicked || !list.app.Alive() {
		return ui.ClosedItself, nil
	}
	err = s.c.Send(list.app, closeAllowance, func(ctx context.Context) (err error) {
		end, err = list.Close(ctx)
		return err
	})
	if !list.app.Alive() && list.app.Exit().Crash == "" {
		return ui.ClosedItself, nil // the engine judges the exit, as it does after a click
	}
	return end, err
}

// giveUp takes back what was typed, and closes the list. The call's own failure is what is reported.
func (s *selection) giveUp(list *openedList, failure error) {
	if !engine.IsTimeout(failure) {
		return
	}
	if field := list.searched; field != nil {
		_ = s.c.Send(list.app, typingAllowance(field.Text), func(ctx context.Context) error { return list.Search(ctx, *field, field.Text) })
	}
	_, _ = s.closeList(list)
}
