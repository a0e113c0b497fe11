package apps

import (
	"context"
	"time"

	"kasmstar/backends/native"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/resources"
)

func finishNativeLaunch(c *engine.Call, app *engine.App, started *native.App, record *report.Launch) error {
	probeAccessibility(c, app, started)
	if err := handleErrorDialogs(c, app, started, record); err != nil {
		return err
	}
	if !app.Alive() {
		return nil
	}
	return resources.FinishLaunch(c, app)
}

// probeAccessibility records what the app publishes on the accessibility bus.
func probeAccessibility(c *engine.Call, app *engine.App, nativeApp *native.App) {
	if c.Env().Scenario().NoATSPI {
		c.Record().Event(report.ATSPI{Status: "skipped-by-scenario"})
		return
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Hang)
	defer cancel()
	probe := nativeApp.Probe(ctx)
	event := report.ATSPI{
		Status: report.Word(probe.Status), EnabledByAgent: probe.Enabled, AppName: probe.AppName,
		AppNodeCount: probe.Nodes, AppsSeen: probe.AppsSeen, ElapsedMS: time.Since(began).Milliseconds(),
	}
	if probe.Err != nil {
		event.Error = probe.Err.Error()
	}
	for _, control := range probe.Actionable {
		event.Actionable = append(event.Actionable, report.Actionable{Name: control.Name, Role: control.Role})
	}
	c.Record().Event(event)
	c.Record().Event(report.Connection{
		Backend: report.ViaATSPI, Connected: probe.Status == "ok", Detail: probe.Status, AtMS: c.Record().ElapsedMS(), Player: app.Player,
	})
}

// handleErrorDialogs applies on_error_dialog= to the error dialogs that are open after a launch.
func handleErrorDialogs(c *engine.Call, app *engine.App, started *native.App, record *report.Launch) error {
	dismissed, err := answerErrorDialogs(c, app, started, record, func(uint32) {})
	if !dismissed {
		return err
	}
	c.Row.Result += dismissedNote
	// The dialog may have appeared before the app's main window.
	return c.Wait(engine.Goal{Wanted: "a window after the error dialog", Look: func() error {
		if !app.Alive() {
			return app.ExitError()
		}
		windows, err := engine.Ask(c, app, app.Windows)
		if err == nil && len(windows) == 0 {
			return engine.Unmet("no window")
		}
		return err
	}})
}

const dismissedNote = "; dismissed an error dialog"

// answerErrorDialogs fails on the open error dialogs, dismisses them, or passes them to keep. It reports whether it dismissed any.
func answerErrorDialogs(
	c *engine.Call, app *engine.App, started *native.App, record *report.Launch, keep func(window uint32),
) (bool, error) {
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
		failure := c.Apps().ErrorDialogFault(app, dialog)
		record.ErrorDialogSeen, record.ErrorDialogReason = true, failure.Error()
		switch record.OnErrorDialog {
		case "fail":
			return failure
		case "continue":
			for _, open := range dialogs {
				app.ExpectWindow(open.ID)
				keep(open.ID)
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
		return false, err
	}
	record.ErrorDialogCleared = true
	return true, nil
}
