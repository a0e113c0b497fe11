package pixels

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/model"
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// grounded is an answer to "where is it", and its entry in the record.
type grounded struct {
	model.Location
	entry *report.Grounding
}

// Find asks once where something is. It returns the entry in the record, whose
// ID lets a sight link stand for this answer.
func Find(c *engine.Call, description string) (report.Grounding, error) {
	c.Row.Backend = report.ViaVision
	m, err := models.Of(c, c.Builtin.Name)
	if err != nil {
		return report.Grounding{}, err
	}
	var answer grounded
	err = c.Wait(engine.Goal{Wanted: "a screen", Look: func() error {
		app, err := c.Apps().CurrentOrScreen()
		if err == nil {
			answer, err = groundSteadily(c, m, app, description)
		}
		return err
	}})
	if err != nil {
		return report.Grounding{}, err
	}
	return *answer.entry, nil
}

// findBySight answers a sight link. One with an Index stands for what Find gave.
func findBySight(c *engine.Call, app *engine.App, link ui.Link, within []ui.Rect) (engine.Sighted, error) {
	var seen engine.Sighted
	m, err := models.Of(c, "by.sight")
	if err != nil {
		return seen, err
	}
	var answer grounded
	if link.Index > 0 {
		answer.entry = eyesOf(c).groundings[link.Index-1]
		if !answer.entry.Found {
			return seen, fault.New(fault.Failed, "vision.find(%q) found nothing: %s", link.Source, answer.entry.Note)
		}
		answer.Found, answer.At = true, image.Pt(*answer.entry.X, *answer.entry.Y)
	} else if answer, err = groundSteadily(c, m, app, link.Source); err != nil {
		return seen, err
	}
	at := ui.Point{X: answer.At.X, Y: answer.At.Y}
	switch {
	case answer.Absent:
		seen.Miss = &engine.NotYet{Reason: answer.Note, Explain: func(*fault.Error) {}}
	case !answer.Found:
		return seen, &engine.NotYet{Reason: "no usable answer", Seen: answer.Note}
	case within != nil && !slices.ContainsFunc(within, func(scope ui.Rect) bool { return scope.Contains(at) }):
		// There may be another inside the scope, so this is no proof of absence.
		return seen, &engine.NotYet{Reason: "outside its scope", Seen: fmt.Sprintf("the model points at %d,%d, outside the scope", at.X, at.Y)}
	default:
		seen.Matches = []ui.Element{{Role: "sighting", Name: link.Source, Rect: ui.Rect{X: at.X, Y: at.Y, W: 1, H: 1}}}
		if aiming(c) {
			inquiryOf(c).aim(answer.entry)
		}
	}
	return seen, nil
}

// groundSteadily asks once more when the screen has changed at the answer while
// the model was thinking.
func groundSteadily(c *engine.Call, m *models.Model, app *engine.App, description string) (grounded, error) {
	const reach, tolerance = 24, 0.3
	screen, err := c.Apps().Picture(app)
	if err != nil {
		return grounded{}, err
	}
	answer, err := ground(c, m, screen, description)
	if err != nil || !answer.Found {
		return answer, err
	}
	now, err := c.Apps().Picture(app)
	if err != nil {
		return grounded{}, err
	}
	around := image.Rectangle{answer.At, answer.At}.Inset(-reach)
	if vision.Compare(vision.Crop(now, around), vision.Crop(screen, around), nil, tolerance).Same {
		return answer, nil
	}
	return ground(c, m, now, description)
}

func ground(c *engine.Call, m *models.Model, screen *image.RGBA, description string) (grounded, error) {
	e, q := eyesOf(c), inquiryOf(c)
	asked := q.about(description, screen)
	if answer, known := q.groundings[asked]; known {
		return answer, nil
	}
	m.Shown(screen)
	location, err := m.Locate(c.Context(), screen, description)
	entry := &report.Grounding{
		ID: len(e.groundings) + 1, Step: c.Row.N, Description: description, Found: location.Found, Note: location.Note, Outcome: "unavailable",
		Space: report.Word(m.Convention().Space()), Geometry: m.Geometry(), Convention: report.Word(m.Convention().Name),
	}
	if location.Found {
		entry.X, entry.Y = &location.At.X, &location.At.Y
	}
	if err != nil {
		entry.Note = err.Error()
	}
	e.groundings = append(e.groundings, entry)
	if c.Row.N > 0 {
		c.Record().Event(*entry)
	}
	if err != nil {
		return grounded{}, stopped(c, fault.New(fault.Environment, "%w", err))
	}
	q.groundings[asked] = grounded{location, entry}
	return q.groundings[asked], nil
}

// aim has an entry completed with what came of the action that was given it.
func (q *answerCache) aim(entry *report.Grounding) {
	c, description := q.call, entry.Description
	if q.aimed[description] == nil {
		c.OnDone(func(error) {
			if c.Sent {
				conclude(c, q.aimed[description])
			}
		})
	}
	q.aimed[description] = entry
}

func conclude(c *engine.Call, entry *report.Grounding) {
	name, target := c.Builtin.Name, c.Row.Target
	// A position that was only an anchor for another target was not clicked.
	hit := c.Row.Rung == report.RungGrounded || name == "drag" || target != nil && *target == report.Box{X: *entry.X, Y: *entry.Y, W: 1, H: 1}
	entry.Clicked = entry.Clicked || hit && name != "hover" && name != "scroll"
	outcome, account := report.Word("unavailable"), "the step has no expect="
	for _, post := range c.Row.Post {
		if outcome, account = "confirmed", post.Detail; post.Held {
			continue
		}
		if outcome = "contradicted"; strings.HasPrefix(post.Detail, (&engine.Unjudged{}).Error()) {
			outcome = "unavailable"
		}
		break
	}
	entry.Outcome, entry.Verified = outcome, outcome == "confirmed"
	entry.Note = strings.TrimPrefix(entry.Note+"; "+account, "; ")
	c.Record().Event(*entry)
}
