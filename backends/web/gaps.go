package web

import (
	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
)

// checkGaps fails if the browser has left out what the scenario relies on, so that the app is not blamed for what follows.
func (t *Tab) checkGaps() error {
	return locked(t, func() error {
		if t.missedFileDialog {
			t.missedFileDialog = false
			return driver.Unsupported(t.browser.name(), "show the file dialog that the page asked for; use web.upload")
		}
		if hidden := t.browser.trafficOf(t.player).hidden; hidden != "" && len(t.browser.rules.Routes) > 0 {
			return fault.New(fault.Scenario, "web.route cannot work here: %s; serve the app without that worker", hidden)
		}
		return nil
	})
}
