package resources

import (
	"time"

	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/pixels"
)

// FinishLaunch runs once an app is up. It starts the player's video, takes the launch screenshot and checks that screenshot.
func FinishLaunch(c *engine.Call, app *engine.App) error {
	if err := startVideo(c, app.Player, nil); err != nil {
		return err
	}
	_, picture, err := c.ScreenshotAtOnce(app, "launch")
	if err != nil {
		return err
	}
	return pixels.CheckLaunchScreen(c, app, picture)
}

// StartLaunchTimer restarts the call's timeout, so that an earlier desktop boot does not count against the launch. It
// returns a function that records how long the launch took.
func StartLaunchTimer(c *engine.Call) func() {
	began := time.Now()
	c.ResetTimeout(c.Timeout())
	return func() { c.Record().Event(report.Timings{Launch: time.Since(began).Seconds()}) }
}
