package elements

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
)

const (
	maxOptions = 1000
	// closeAllowance is the time for trying each way of closing a list.
	closeAllowance = 10 * time.Second
)

var optionsType = func() decl.Type {
	options := decl.OneOrList(engine.PatternType)
	options.Name = "string, regexp or list"
	options.Validate = func(value starlark.Value) error {
		if n := len(decl.Items(value)); n == 0 || n > maxOptions {
			return fmt.Errorf("got %d options, want 1 to %d", n, maxOptions)
		}
		return nil
	}
	return options
}()

// selection is one call of select.
type selection struct {
	c       *engine.Call
	target  ui.Locator
	options []ui.Pattern
	// isList is set if the options were given as a list, which adds them to those that are chosen.
	isList bool
	// spot is the control.
	spot ui.Spot
	// notes is the end of the row's result.
	notes string
	// doubted is set if nothing shows that an option was chosen.
	doubted bool
}

func selectOption(c *engine.Call) (starlark.Value, error) {
	s := &selection{c: c, target: c.Target("target")}
	_, s.isList = c.Value("option").(starlark.Iterable)
	var names []string
	for _, item := range decl.Items(c.Value("option")) {
		s.options = append(s.options, engine.PatternOf(item))
		names = append(names, engine.PatternOf(item).String())
	}
	err := s.run()
	verb := "selected "
	if err != nil || s.doubted {
		verb = "tried to select "
	}
	c.Row.Result = verb + strings.Join(names, ", ") + s.notes
	return nil, err
}

func (s *selection) run() error {
	list, err := followTarget(s.c, s.target)
	switch {
	case err != nil:
		return err
	case list != nil && list.Kind() != ui.OwnOptions:
		return s.selectFromList(list)
	case list != nil && s.isList:
		return s.addOptions()
	case s.isList:
		return fault.New(fault.Scenario, "select takes a list of options only for an element of a page: "+
			`here, select the first, and click each other one with modifiers = "ctrl"`)
	}
	return s.selectOne(s.options[0])
}

// followTarget waits for a control and follows its list. It returns nil at once in an app that cannot follow one.
func followTarget(c *engine.Call, target ui.Locator) (list *openedList, err error) {
	if app := c.Apps().Current(); app == nil || app.FollowList == nil || target.Subject().Kind.IsPixelLink() {
		return nil, nil
	}
	err = c.WaitFor(target, "one visible, enabled match for "+target.String(), func(control ui.Element, app *engine.App) (err error) {
		list, err = followList(c, app, control)
		return err
	})
	if engine.IsTimeout(err) && !c.Sent {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("%w; nothing was sent to the app", failure.Err)
	}
	return list, err
}

func (s *selection) addOptions() (err error) {
	var readBacks []ui.ReadBack
	s.spot, err = s.c.Act(engine.Action{Target: s.target, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, control ui.Spot) error {
			list, err := app.FollowList(ctx, *control.Element)
			if err == nil {
				readBacks, err = list.Add(ctx, s.options)
			}
			return err
		}})
	for i := 0; i < len(readBacks) && err == nil; i++ {
		err = s.confirm(s.options[i], readBacks[i])
	}
	return err
}

func (s *selection) selectOne(option ui.Pattern) (err error) {
	var readBack ui.ReadBack
	opened := false
	s.spot, err = s.c.Act(engine.Action{Target: s.target, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, control ui.Spot) error {
			err := ui.ErrOpenFirst
			if control.Element != nil {
				readBack, err = app.Elements.Select(ctx, control, option)
			}
			if !errors.Is(err, ui.ErrOpenFirst) {
				return err
			}
			opened = true
			return app.Click(ctx, control, SingleClick)
		}})
	if err == nil && opened {
		readBack, err = chooseOption(s.c, s.spot.Element, option)
	}
	if err != nil {
		return err
	}
	return s.confirm(option, readBack)
}

// confirm waits until the control shows an option. readBack is nil for a match in pixels.
func (s *selection) confirm(option ui.Pattern, readBack ui.ReadBack) (err error) {
	c := s.c
	c.Row.Result = ""
	if readBack == nil {
		s.doubted = true
		noteUnconfirmed(c, inPixels)
	} else {
		var last error
		err = awaitEffect(c, s.target, s.spot, effect{wanted: option.String() + " to be selected", check: func(control ui.Element) error {
			last = AskReadBack(c, c.Apps().Current(), func(ctx context.Context) error { return readBack(ctx, control) })
			return last
		}})
		unconfirmed, is := errors.AsType[*ui.Unconfirmed](last)
		s.doubted = s.doubted || is && unconfirmed.Evidence != ui.Reacted
	}
	if !strings.Contains(s.notes, c.Row.Result) {
		s.notes += c.Row.Result
	}
	return err
}

// chooseOption picks an option from the list that a control has opened. control is nil for a match in pixels, which has no read-back.
func chooseOption(c *engine.Call, control *ui.Element, option ui.Pattern) (readBack ui.ReadBack, err error) {
	outline, choice := c.Row.Target, ui.By(ui.Choice, option)
	c.ResetTimeout(c.Timeout())
	c.Row.Rung = engine.RungOf(choice)
	spot, err := c.Act(engine.Action{Target: choice, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, item ui.Spot) (err error) {
			if control == nil {
				return app.Click(ctx, item, SingleClick)
			}
			readBack, err = app.Elements.Choose(ctx, *control, item, option)
			return err
		}})
	recordNativeClick(c, choice, spot, err)
	c.Row.Target = outline
	return readBack, err
}
