package apps

import (
	"fmt"
	"image"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

func waitStillBuiltin() engine.Builtin {
	return kit.Define(decl.Signature{
		Name: "desktop.wait_still", Effect: decl.Reads, Offer: decl.Offered,
		Doc: "Waits until the screen or the page stops changing. Use it only if the app shows nothing more specific to wait for.",
		Params: []decl.Param{
			kit.Optional("target", engine.TargetType, starlark.None,
				"Watch only this target. Use it if another part of the screen never stops changing."),
			kit.Keyword("quiet", decl.Duration, starlark.String("250ms"), "How long every pixel must stay the same."),
			engine.TimeoutParam,
		},
		Example: `desktop.wait_still()`,
	}, waitStill)
}

func waitStill(c *engine.Call) (starlark.Value, error) {
	quiet := c.Duration("quiet", 0)
	c.ResetTimeout(c.Timeout() + quiet)
	var last *image.RGBA
	var lastChange time.Time
	// A still screen sends no event, so a timer wakes the wait when the quiet period ends.
	quietOver := func() <-chan struct{} {
		over := make(chan struct{})
		if last != nil {
			time.AfterFunc(time.Until(lastChange.Add(quiet)), func() { close(over) })
		}
		return over
	}
	err := c.Wait(engine.Goal{Wanted: fmt.Sprintf("no change for %s", quiet), Pixels: true, Changed: quietOver, Look: func() error {
		began := time.Now()
		picture, err := captureWatchedArea(c)
		switch {
		case err != nil:
			return err
		case last == nil || !vision.Identical(last, picture):
			last, lastChange = picture, time.Now()
		case began.Sub(lastChange) >= quiet:
			return nil
		}
		return engine.Unmet("still changing")
	}})
	c.Row.Backend = report.ViaVision
	if err == nil {
		c.Row.Result = "still"
	}
	return nil, err
}

func captureWatchedArea(c *engine.Call) (*image.RGBA, error) {
	app, err := c.Apps().CurrentOrScreen()
	if err != nil {
		return nil, err
	}
	if !c.Has("target") {
		return c.Apps().CaptureSettled(app)
	}
	element, app, err := c.FindOne(c.Target("target"))
	if err != nil {
		return nil, err
	}
	picture, err := c.Apps().CaptureSettled(app)
	if err != nil {
		return nil, err
	}
	return vision.Crop(picture, element.Rect.Bounds()), nil
}
