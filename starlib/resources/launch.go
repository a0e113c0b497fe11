package resources

import (
	"time"

	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/pixels"
)

// FinishLaunch keeps and examines the first sight of an app that has come up.
func FinishLaunch(c *engine.Call, app *engine.App) error {
	if err := startVideo(c, app.Player, nil); err != nil {
		return err
	}
	_, picture, err := c.Screenshot("launch")
	if err != nil {
		return err
	}
	return pixels.AfterLaunch(c, app, picture)
}

// TimeLaunch starts the launch's own time, which a desktop's boot is no part
// of, and returns what records it.
func TimeLaunch(c *engine.Call) func() {
	began := time.Now()
	c.Allow(c.Timeout())
	return func() { c.Record().Event(report.Timings{Launch: time.Since(began).Seconds()}) }
}
