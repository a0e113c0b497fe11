package elements

import (
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// submenuDelay is longer than any toolkit takes to open a submenu.
const submenuDelay = 700 * time.Millisecond

func clickMenu(c *engine.Call) (starlark.Value, error) {
	if len(c.Rest) == 0 {
		return nil, fault.New(fault.Scenario, "click_menu needs at least one item")
	}
	var opener *ui.Locator
	for i, item := range c.Rest {
		target := engine.TargetOf(item)
		if _, isLocator := item.(engine.Targeter); !isLocator {
			var err error
			if target, err = menuItemLocator(c, engine.PatternOf(item), i == 0); err != nil {
				return nil, err
			}
		}
		if opener != nil {
			if err := reopenIfClosed(c, *opener, target); err != nil {
				return nil, err
			}
		}
		if err := ClickTarget(c, target, SingleClick); err != nil {
			return nil, err
		}
		if opener = nil; target.Subject().Kind == ui.Choice {
			opener = &target
		}
		c.ResetTimeout(c.Timeout())
	}
	return nil, nil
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
