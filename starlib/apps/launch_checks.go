package apps

import (
	"context"
	"time"

	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/resources"
)

func finishNativeLaunch(c *engine.Call, app *engine.App, started *native.App, record *report.Launch) error {
	probeAccessibility(c, app, started)
	if err := meetErrorDialogs(c, app, started, record); err != nil {
		return err
	}
	if !app.Alive() {
		return nil
	}
	return resources.FinishLaunch(c, app)
}

func probeAccessibility(c *engine.Call, app *engine.App, of *native.App) {
	if c.Env().Scenario().NoATSPI {
		c.Record().Event(report.ATSPI{Status: "skipped-by-scenario"})
		return
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Hang)
	defer cancel()
	probe := of.Probe(ctx)
	found := report.ATSPI{
		Status: report.Word(probe.Status), EnabledByAgent: probe.Enabled, AppName: probe.AppName,
		AppNodeCount: probe.Nodes, AppsSeen: probe.AppsSeen, ElapsedMS: time.Since(began).Milliseconds(),
	}
	if probe.Err != nil {
		found.Error = probe.Err.Error()
	}
	for _, control := range probe.Actionable {
		found.Actionable = append(found.Actionable, report.Actionable{Name: control.Name, Role: control.Role})
	}
	c.Record().Event(found)
	c.Record().Event(report.Connection{
		Backend: report.ViaATSPI, Connected: probe.Status == "ok", Detail: probe.Status, AtMS: c.Record().ElapsedMS(), Player: app.Player,
	})
}

// meetErrorDialogs does what on_error_dialog= says about those that are up at the start.
func meetErrorDialogs(c *engine.Call, app *engine.App, started *native.App, record *report.Launch) error {
	var dismissed []uint32
	err := c.Wait(engine.Goal{Wanted: "the error dialog to close", Look: func() error {
		dialogs, err := engine.Ask(c, app, app.ErrorDialogs)
		if !app.Alive() {
			return app.ExitError()
		}
		if err != nil || len(dialogs) == 0 {
			return err
		}
		dialog := dialogs[0]
		shown := c.Apps().ErrorDialogFault(app, dialog)
		record.ErrorDialogSeen, record.ErrorDialogReason = true, shown.Error()
		switch record.OnErrorDialog {
		case "fail":
			return shown
		case "continue":
			for _, up := range dialogs {
				app.ExpectWindow(up.ID)
			}
			return nil
		}
		if len(dismissed) == 0 || dismissed[len(dismissed)-1] != dialog.ID {
			dismissed = append(dismissed, dialog.ID)
			if err := c.Send(app, 0, func(ctx context.Context) error { return started.Dismiss(ctx, dialog.Window) }); err != nil {
				return err
			}
		}
		return engine.Unmet("%q is still up", dialog.Title)
	}})
	if err != nil || len(dismissed) == 0 {
		return err
	}
	record.ErrorDialogCleared = true
	c.Row.Result += "; dismissed an error dialog"
	// The dialog may have come before the app's real window.
	return c.Wait(engine.Goal{Wanted: "a window after the error dialog", Look: func() error {
		if !app.Alive() {
			return app.ExitError()
		}
		var windows []ui.Window
		if windows, err = engine.Ask(c, app, app.Windows); err == nil && len(windows) == 0 {
			return engine.Unmet("no window")
		}
		return err
	}})
}
