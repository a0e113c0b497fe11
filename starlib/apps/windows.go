package apps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var (
	windowType = decl.Struct("window", "title", "pid", "rect", "active")
	titleParam = kit.Required("title", engine.PatternType,
		"The window's title, as a glob. If several windows match, the current app's window is used.")
	offsetType = decl.IntBetween(-1<<15, 1<<15-1)
	lengthType = decl.IntBetween(1, 1<<15-1)
)

func windowBuiltins() []engine.Builtin {
	return kit.Group("desktop",
		kit.Define(decl.Signature{
			Name: "desktop.windows", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(windowType), MustUse: true,
			Doc:     "Lists the windows of all apps, topmost first. It includes minimised windows, but not panels or menus.",
			Example: `print([w.title for w in desktop.windows()])`,
		}, listWindows),
		kit.Define(decl.Signature{
			Name: "desktop.focus_window", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Brings a window to the front and gives it the keyboard focus. " +
				"If the window belongs to one of the scenario's apps, that app becomes the current app.",
			Params:  []decl.Param{titleParam},
			Example: `desktop.focus_window("*Mousepad")`,
		}, focusWindow),
		kit.Define(decl.Signature{
			Name: "desktop.move_window", Effect: decl.Acts, Offer: decl.Offered, Returns: windowType,
			Doc: "Moves a window's top left corner to a position on the screen, and returns the moved window. " +
				"The position and the window's rect do not include its frame.",
			Params: []decl.Param{
				titleParam, kit.Required("x", offsetType, xParam.Doc), kit.Required("y", offsetType, yParam.Doc),
			},
			Example: `desktop.move_window("*Mousepad", 40, 60)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			to := ui.Point{X: c.Int("x"), Y: c.Int("y")}
			return placeWindow(c, "moved", func(r ui.Rect) ui.Rect { return ui.Rect{X: to.X, Y: to.Y, W: r.W, H: r.H} },
				func(ctx context.Context, display ui.Display, id uint32) (ui.DesktopWindow, error) {
					return display.MoveWindow(ctx, id, to)
				})
		}),
		kit.Define(decl.Signature{
			Name: "desktop.resize_window", Effect: decl.Acts, Offer: decl.Offered, Returns: windowType,
			Doc: "Resizes a window, and returns the resized window. The window gets the nearest size that its limits allow.",
			Params: []decl.Param{
				titleParam,
				kit.Required("w", lengthType, "The new width in pixels, without the frame."),
				kit.Required("h", lengthType, "The new height in pixels, without the frame."),
			},
			Example: `desktop.resize_window("*Mousepad", 800, 600)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			w, h := c.Int("w"), c.Int("h")
			return placeWindow(c, "resized", func(r ui.Rect) ui.Rect { return ui.Rect{X: r.X, Y: r.Y, W: w, H: h} },
				func(ctx context.Context, display ui.Display, id uint32) (ui.DesktopWindow, error) {
					return display.ResizeWindow(ctx, id, w, h)
				})
		}),
		kit.Define(decl.Signature{
			Name: "desktop.close_window", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Asks a window to close, as its close button does. The app may show a confirmation first. " +
				"If this makes the app exit, call the app's .wait() next.",
			Params:  []decl.Param{titleParam},
			Example: `desktop.close_window("About *")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, withWindow(c, func(ctx context.Context, display ui.Display, w ui.DesktopWindow) error {
				c.Row.Result = fmt.Sprintf("asked %q to close", w.Title)
				if err := display.CloseWindow(ctx, w.ID); err != nil {
					return err
				}
				return display.Ping(ctx, w.ID)
			})
		}),
		kit.Define(decl.Signature{
			Name: "desktop.size", Effect: decl.Reads, Offer: decl.Offered, MustUse: true,
			Returns: decl.Type{Name: "(width, height)", Accepts: []string{"tuple"}},
			Doc:     "Returns the size of the screen in pixels, as (width, height).",
			Example: `width, height = desktop.size()`,
		}, screenSize),
		waitStillBuiltin(),
	)
}

func windowValue(w ui.DesktopWindow) starlark.Value {
	return windowType.New(starlark.String(w.Title), starlark.MakeInt(w.PID), kit.RectValue(w.VisibleRect()), starlark.Bool(w.Active))
}

// ordinaryWindows lists the desktop's windows, without panels and menus, once the app has handled its input.
func ordinaryWindows(c *engine.Call, display ui.Display, app *engine.App) ([]ui.DesktopWindow, error) {
	return engine.Ask(c, app, func(ctx context.Context) ([]ui.DesktopWindow, error) {
		if err := app.Settle(ctx); err != nil {
			return nil, err
		}
		windows, err := display.Windows(ctx)
		return slices.DeleteFunc(windows, func(w ui.DesktopWindow) bool { return !w.IsOrdinary() }), err
	})
}

func listWindows(c *engine.Call) (starlark.Value, error) {
	display, app, err := resources.CurrentDisplay(c)
	if err != nil {
		return nil, err
	}
	windows, err := ordinaryWindows(c, display, app)
	c.Row.Result = describeWindows(windows)
	return kit.ListOf(windows, windowValue), err
}

func describeWindows(windows []ui.DesktopWindow) string {
	if len(windows) == 0 {
		return "no window"
	}
	titles := make([]string, len(windows))
	for i, w := range windows {
		titles[i] = ui.Quote(w.Title)
	}
	return strings.Join(titles, ", ")
}

// ownsProcess reports whether a process is part of a native app.
func ownsProcess(app *engine.App, pid int) bool {
	return app.Program != nil && app.Alive() && app.Program.Owns(pid)
}

// withWindow waits until exactly one window matches title=, and calls act on it. The current app's windows take precedence.
func withWindow(c *engine.Call, act func(context.Context, ui.Display, ui.DesktopWindow) error) error {
	display, app, err := resources.CurrentDisplay(c)
	if err != nil {
		return err
	}
	title := c.Pattern("title")
	return c.Wait(engine.Goal{Wanted: "one window titled " + title.String(), Changed: display.WindowsChanged, Look: func() error {
		windows, err := ordinaryWindows(c, display, app)
		if err != nil {
			return err
		}
		matches := slices.DeleteFunc(slices.Clone(windows), func(w ui.DesktopWindow) bool { return !title.MatchesGlob(w.Title) })
		own := slices.DeleteFunc(slices.Clone(matches), func(w ui.DesktopWindow) bool { return !ownsProcess(app, w.PID) })
		if len(own) > 0 {
			matches = own
		}
		switch len(matches) {
		case 0:
			return &engine.NotYet{
				Reason: "no match", Seen: describeWindows(windows), Explain: func(e *fault.Error) { e.Code = fault.NotFound },
			}
		case 1:
			w := matches[0]
			c.SetTargetBox(w.VisibleRect())
			app.ExpectWindow(w.ID)
			return c.SendTo(app, ui.Spot{}, 0, func(ctx context.Context) error { return act(ctx, display, w) })
		}
		return &engine.NotYet{
			Reason: "several matches", Seen: describeWindows(matches), Explain: func(e *fault.Error) { e.Kind = fault.Scenario },
		}
	}})
}

func focusWindow(c *engine.Call) (starlark.Value, error) {
	return nil, withWindow(c, func(ctx context.Context, display ui.Display, w ui.DesktopWindow) error {
		c.Row.Result = fmt.Sprintf("focused %q", w.Title)
		if err := display.Raise(ctx, w.ID); err != nil {
			return err
		}
		if err := display.Activate(ctx, w.ID); err != nil {
			return err
		}
		// Make the window's app the current one. Keys go to the current app, so any other app would take the focus back.
		if current := c.Apps().Current(); current == nil || !ownsProcess(current, w.PID) {
			if i := slices.IndexFunc(c.Apps().All(), func(app *engine.App) bool { return ownsProcess(app, w.PID) }); i >= 0 {
				c.Apps().Use(c.Apps().All()[i])
			}
		}
		return display.Ping(ctx, w.ID)
	})
}

// placeWindow moves or resizes a window. An inexact result is accepted. It fails only if the window did not change and is
// not already as wanted.
func placeWindow(
	c *engine.Call, verb string, wanted func(ui.Rect) ui.Rect, place func(context.Context, ui.Display, uint32) (ui.DesktopWindow, error),
) (starlark.Value, error) {
	var after ui.DesktopWindow
	err := withWindow(c, func(ctx context.Context, display ui.Display, before ui.DesktopWindow) (err error) {
		if after, err = place(ctx, display, before.ID); err != nil {
			return err
		}
		box := after.VisibleRect()
		c.Row.Result = fmt.Sprintf("%q is %dx%d at %d,%d", after.Title, box.W, box.H, box.X, box.Y)
		if box == before.VisibleRect() && box != wanted(box) {
			return fault.New(fault.Failed, "the window could not be %s: %s", verb, c.Row.Result)
		}
		return nil
	})
	return windowValue(after), err
}

func screenSize(c *engine.Call) (starlark.Value, error) {
	display, app, err := resources.CurrentDisplay(c)
	if err == nil {
		_, err = engine.Ask(c, app, display.Windows) // this round trip delivers any pending resize event
	}
	if err != nil {
		return nil, err
	}
	width, height := display.Size()
	c.Row.Result = fmt.Sprintf("%dx%d", width, height)
	return starlark.Tuple{starlark.MakeInt(width), starlark.MakeInt(height)}, nil
}
