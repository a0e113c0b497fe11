package elements

import (
	"context"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/starlib/kit"
)

// submenuDelay is longer than any toolkit takes to open a submenu.
const submenuDelay = 700 * time.Millisecond

func clickMenu(c *engine.Call) (starlark.Value, error) {
	if len(c.Rest) == 0 {
		return nil, fault.New(fault.Scenario, "click_menu needs at least one item")
	}
	var opener *ui.Locator
	for i := 0; i < len(c.Rest); i++ {
		target := engine.TargetOf(c.Rest[i])
		if isName(c.Rest[i]) {
			var err error
			if target, err = menuItemLocator(c, engine.PatternOf(c.Rest[i]), i == 0); err != nil {
				return nil, err
			}
		}
		if opener != nil {
			if err := reopenIfClosed(c, *opener, target); err != nil {
				return nil, err
			}
		}
		followed, err := clickAndFollow(c, target, leadingNames(c.Rest[i+1:]))
		if err != nil {
			return nil, err
		}
		if opener, i = nil, i+followed; target.Subject().Kind == ui.Choice && followed == 0 {
			opener = &target
		}
		c.ResetTimeout(c.Timeout())
	}
	return nil, nil
}

func isName(item starlark.Value) bool {
	_, isLocator := item.(engine.Targeter)
	return !isLocator
}

// leadingNames returns the items of a path that come before its first locator.
func leadingNames(path []starlark.Value) (names []ui.Pattern) {
	for _, item := range path {
		if !isName(item) {
			break
		}
		names = append(names, engine.PatternOf(item))
	}
	return names
}

// clickAndFollow clicks a target. If the app can follow what that opens, it also clicks each name in the menu that the click
// before has opened. It returns how many names it has clicked.
func clickAndFollow(c *engine.Call, target ui.Locator, names []ui.Pattern) (followed int, err error) {
	var menu *openedList
	if len(names) > 0 {
		if menu, err = followTarget(c, target); err != nil {
			return 0, err
		}
	}
	if menu == nil {
		return 0, ClickTarget(c, target, SingleClick)
	}
	c.Row.Rung = engine.RungOf(target)
	menu.click = func(item ui.Pattern) error {
		_, err := c.Act(menu.opening(target, item))
		return err
	}
	if menu.Kind() != ui.OpenList {
		err = menu.click(names[0])
	}
	for i := 0; i < len(names)-1 && err == nil; i++ {
		menu, err = openSubmenu(menu, names[i], names[i+1])
	}
	if err != nil {
		return 0, err
	}
	last := names[len(names)-1]
	return len(names), menu.find("item", last, func(item ui.Element) error {
		spot, err := c.ActOn(menu.app, item, engine.Action{Need: ui.Requirements{Enabled: true},
			Do: func(ctx context.Context, app *engine.App, spot ui.Spot) error {
				return app.Click(ctx, spot, SingleClick)
			}})
		if err == nil {
			c.Row.Result = "clicked " + kit.DescribeSpot(spot)
			c.WatchClicked(ui.By(ui.Choice, last), spot, SingleClick)
		}
		return err
	})
}

// openSubmenu opens the item of a menu that has a name, and follows its submenu.
func openSubmenu(menu *openedList, name, next ui.Pattern) (submenu *openedList, err error) {
	c := menu.c
	err = menu.find("item", name, func(item ui.Element) (err error) {
		_, err = c.ActOn(menu.app, item, engine.Action{Need: ui.Requirements{Enabled: true},
			Do: func(ctx context.Context, app *engine.App, spot ui.Spot) error {
				list, err := app.FollowList(ctx, item)
				submenu = &openedList{List: list, c: c, app: app, control: item}
				if err != nil || list.Kind() == ui.OpenList {
					return err
				}
				return list.Open(ctx, spot, next)
			}})
		return err
	})
	if err != nil {
		return nil, err
	}
	submenu.click = func(next ui.Pattern) error {
		return c.Wait(engine.Goal{Wanted: submenu.control.String() + " to open its menu again", Look: func() error {
			_, err := c.ActOn(submenu.app, submenu.control, submenu.opening(ui.Locator{}, next))
			return err
		}})
	}
	return submenu, nil
}

// menuItemLocator returns the locator for a name in a menu path. The first name may also be that of a control outside any
// menu, such as a menu button.
func menuItemLocator(c *engine.Call, name ui.Pattern, first bool) (ui.Locator, error) {
	item, anywhere := ui.By(ui.Choice, name), ui.By(ui.ByName, name)
	if !first {
		return item, nil
	}
	var target ui.Locator
	err := c.Wait(engine.Goal{Wanted: "a menu, or something that opens one, named " + name.String(), Look: func() error {
		var matches engine.Matches
		for _, target = range []ui.Locator{item, anywhere} {
			var err error
			if matches, err = c.Find(target, 1); err != nil || matches.Count > 0 {
				return err
			}
		}
		return c.NoMatch(matches)
	}})
	return target, err
}

// reopenIfClosed waits for an item of a submenu. If the submenu's opener is on offer again instead, it clicks that once more.
// A click closes a submenu that the pointer has just opened, and so does an app that rebuilds its menu.
func reopenIfClosed(c *engine.Call, opener, item ui.Locator) error {
	clickedAt, closed := time.Now(), false
	err := c.Wait(engine.Goal{Look: func() error {
		if matches, err := c.Find(item, 0); err != nil || matches.Count > 0 {
			return err
		}
		if time.Since(clickedAt) < submenuDelay {
			return engine.Unmet("its menu is not open")
		}
		matches, err := c.Find(opener, 1)
		// An item that opens nothing would act a second time.
		closed = err == nil && matches.Count == 1 && matches.Elements[0].OpensMenu
		return err
	}})
	switch {
	case engine.IsTimeout(err):
		return nil // the click on the item explains it
	case err != nil || !closed:
		return err
	}
	return ClickTarget(c, opener, SingleClick)
}
