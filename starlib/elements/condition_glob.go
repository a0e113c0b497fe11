package elements

import (
	"fmt"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

// globSearch reports whether a glob matches, and returns the texts that it was compared with.
type globSearch func(*engine.Call, ui.Pattern) (matched bool, candidates []string, err error)

// globCondition builds the condition for a keyword whose value is a glob. noun is what messages call the text that it
// matches.
func globCondition(c *engine.Call, keyword, noun string, search globSearch) engine.Condition {
	value, negated := unwrap(c.Value(keyword))
	glob, absent := engine.PatternOf(value), c.Bool("absent")
	wanted := fmt.Sprintf("a %s that matches %s", noun, glob)
	if absent {
		wanted = "no" + wanted[1:]
	}
	condition := engine.Condition{Kind: report.Word(keyword), Arg: glob.String(), Wanted: wanted, Absent: absent}
	if negated {
		condition.Arg, condition.Wanted = "other_than("+glob.String()+")", fmt.Sprintf("a %s that does not match %s", noun, glob)
	}
	condition.Look = func(c *engine.Call) (string, error) {
		matched, candidates, err := search(c, glob)
		seen := "none"
		if len(candidates) > 0 {
			seen = kit.QuotedList(candidates)
		}
		switch {
		case err != nil:
			return "", err
		case negated && len(candidates) == 0:
			return "", &engine.NotYet{Reason: "no " + noun, Seen: seen}
		case matched && (absent || negated):
			return "", &engine.NotYet{Reason: "still there", Seen: seen}
		case !matched && !absent && !negated:
			return "", &engine.NotYet{Reason: "no match", Seen: seen}
		}
		return "saw " + seen, nil
	}
	return condition
}

func windowCondition(c *engine.Call) engine.Condition {
	absent := c.Bool("absent")
	condition := globCondition(c, "window", "window title", func(c *engine.Call, glob ui.Pattern) (bool, []string, error) {
		windows, err := visibleWindows(c)
		var titles []string
		for _, window := range windows {
			if glob.MatchesGlob(window.Title) {
				if app := c.Apps().Current(); app != nil && !absent {
					c.NoteMatch(app, ui.Element{WindowID: window.ID, Rect: window.Rect})
				}
				return true, []string{window.Title}, nil
			}
			if !slices.Contains(titles, window.Title) {
				titles = append(titles, window.Title)
			}
		}
		return false, titles, err
	})
	title := c.Pattern("window")
	condition.Contains = func(element ui.Element) bool { return title.MatchesGlob(element.Window) }
	return condition
}

// visibleWindows lists the current app's windows, then the others on its desktop.
func visibleWindows(c *engine.Call) ([]ui.Window, error) {
	var windows []ui.Window
	app := c.Apps().Current()
	if app != nil && app.Alive() {
		c.Apps().SetSubject(app)
		c.Row.Backend = report.Backend(app.Mechanisms().Read)
		var err error
		if windows, err = engine.Ask(c, app, app.Windows); err != nil && app.Alive() {
			return nil, err
		}
	}
	others, err := resources.DesktopWindows(c)
	return append(windows, others...), err
}

func titleCondition(c *engine.Call) engine.Condition {
	return globCondition(c, "title", "title", func(c *engine.Call, glob ui.Pattern) (bool, []string, error) {
		app, err := c.Apps().Require()
		if err != nil {
			return false, nil, err
		}
		c.Row.Backend = report.Backend(app.Mechanisms().Read)
		windows, err := engine.Ask(c, app, app.Windows)
		if len(windows) == 0 {
			return false, nil, err
		}
		return glob.MatchesGlob(windows[0].Title), []string{windows[0].Title}, err
	})
}

// settledPage returns the current app once it has handled its input. It fails if the app is not a page.
func settledPage(c *engine.Call, keyword string) (*engine.App, error) {
	app, err := c.Apps().Require()
	if err != nil {
		return nil, err
	}
	if app.Page == nil {
		return nil, fault.New(fault.Scenario, "%s= works only in a web page, and %s is a native app", keyword, app.Name())
	}
	c.Row.Backend = report.Backend(app.Page.Protocol())
	return app, c.Send(app, 0, app.Settle)
}

func urlCondition(c *engine.Call) engine.Condition {
	return globCondition(c, "url", "page address", func(c *engine.Call, glob ui.Pattern) (bool, []string, error) {
		app, err := settledPage(c, "url")
		if err != nil {
			return false, nil, err
		}
		url := app.Page.URL()
		return glob.MatchesGlob(url), []string{url}, nil
	})
}

func dialogCondition(c *engine.Call) engine.Condition {
	return globCondition(c, "dialog", "page dialog", func(c *engine.Call, glob ui.Pattern) (bool, []string, error) {
		app, err := settledPage(c, "dialog")
		if err != nil {
			return false, nil, err
		}
		matched, messages := c.Apps().MatchDialog(app, glob)
		return matched, messages, nil
	})
}
