package pixels

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/model"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// AuditOptions configures Audit.
type AuditOptions struct {
	// Style is the name under which Describe is recorded.
	Style string
	// Describe returns the description of a control to send to the model. An empty description skips the control.
	Describe func(ui.Element) (string, error)
	// Limit is the maximum number of controls to ask about.
	Limit int
}

var auditedRoles = []string{
	"button", "checkbox", "radio", "switch", "link", "tab", "menuitem",
	"combobox", "textbox", "searchbox", "slider", "spinbutton", "columnheader",
}

// Audit asks the model to locate controls whose positions the app publishes, and records how accurate the answers are. It
// clicks nothing.
func Audit(c *engine.Call, options AuditOptions) (report.GroundingAudit, error) {
	var audit report.GroundingAudit
	c.Row.Backend = report.ViaVision
	m, err := models.Of(c, c.Builtin.Name)
	if err != nil {
		return audit, err
	}
	app, err := c.Apps().Require()
	if err != nil {
		return audit, err
	}
	var screen *image.RGBA
	err = c.Wait(engine.Goal{Wanted: "the app's controls", Look: func() (err error) {
		if screen, err = captureScreen(c, app, 100*time.Millisecond); err == nil {
			audit.Samples, audit.Skipped, err = pickSamples(c, app, screen, options)
		}
		return err
	}})
	if err != nil {
		return audit, err
	}
	if len(audit.Samples) == 0 {
		return audit, fault.New(fault.Scenario,
			"vision.audit needs visible controls that each have a unique description, and %s has none", app.Name())
	}
	m.NoteScreenSize(screen)
	settings := c.Env().Config().Model
	audit.Model, audit.Endpoint = settings.Name, config.PublicURL(settings.Endpoint)
	audit.App, audit.Describe = app.Name(), report.Word(options.Style)
	audit.Geometry, audit.Convention = m.Geometry(), report.Word(settings.AnswerConvention)
	audit.Screen = report.Word(fmt.Sprintf("%dx%d", screen.Rect.Dx(), screen.Rect.Dy()))
	err = locateSamples(c, m, screen, &audit)
	summarizeAudit(&audit, screen.Rect.Size(), m.Convention())
	c.Record().Event(audit)
	return audit, err
}

// locateSamples asks the model for each sample's position. If it has to stop early, it counts the remaining samples as
// skipped.
func locateSamples(c *engine.Call, m *models.Model, screen *image.RGBA, audit *report.GroundingAudit) error {
	for i := range audit.Samples {
		sample, began := &audit.Samples[i], time.Now()
		location, err := m.Locate(c.Context(), screen, sample.Described)
		if errors.Is(err, model.ErrGivenUp) || c.Context().Err() != nil {
			audit.Samples, audit.Skipped = audit.Samples[:i], audit.Skipped+len(audit.Samples)-i
			return stopCauseOr(c, fault.New(fault.Environment, "%w", err))
		}
		sample.LatencyMS = time.Since(began).Milliseconds()
		sample.Found, sample.PredX, sample.PredY, sample.Note = location.Found, location.At.X, location.At.Y, location.Note
		if err != nil {
			sample.Note = err.Error()
		}
	}
	return nil
}

// pickSamples picks visible controls that have a unique description, spread evenly over the app's tree.
func pickSamples(
	c *engine.Call, app *engine.App, screen *image.RGBA, options AuditOptions,
) (samples []report.AuditSample, skipped int, err error) {
	tree, err := engine.Ask(c, app, app.Elements.Tree)
	if err != nil {
		return nil, 0, err
	}
	descriptionCounts := map[string]int{}
	for _, node := range tree {
		if node.Hidden || !slices.Contains(auditedRoles, node.Role) {
			continue
		}
		skipped++
		described, err := describeIfVisible(c, app, screen, node.Element, options)
		if err != nil {
			return nil, 0, err
		}
		if r := node.Rect; described != "" {
			descriptionCounts[described]++
			samples = append(samples, report.AuditSample{
				Element: node.Name, Role: node.Role, Described: described, Box: report.Box{X: r.X, Y: r.Y, W: r.W, H: r.H},
			})
		}
	}
	samples = slices.DeleteFunc(samples, func(s report.AuditSample) bool { return descriptionCounts[s.Described] > 1 })
	count := min(len(samples), options.Limit)
	for i := range count {
		samples[i] = samples[i*len(samples)/count]
	}
	return samples[:count], skipped - count, nil
}

// describeIfVisible returns a control's description, or "" if the control is covered or scrolled out of view.
func describeIfVisible(c *engine.Call, app *engine.App, screen *image.RGBA, control ui.Element, options AuditOptions) (string, error) {
	if control.Rect.Empty() || !control.Rect.Bounds().In(screen.Rect) {
		return "", nil
	}
	top, err := engine.Ask(c, app, func(ctx context.Context) (*ui.Element, error) {
		return app.Elements.ElementAt(ctx, control.Rect.Center())
	})
	if err != nil || top == nil {
		return "", err
	}
	if top.Ref != control.Ref && (!top.Rect.Bounds().In(control.Rect.Bounds()) || !strings.Contains(control.Name+control.Value, top.Name)) {
		return "", nil
	}
	return options.Describe(control)
}
