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

// groundingAnswer is the position that the model gave for a description, and its entry in the record.
type groundingAnswer struct {
	model.Location
	entry *report.Grounding
}

// Find asks the model once where something is, and returns the answer's entry in the record. A sight link whose Index is the
// entry's ID reuses this answer.
func Find(c *engine.Call, description string) (report.Grounding, error) {
	c.Row.Backend = report.ViaVision
	m, err := models.Of(c, c.Builtin.Name)
	if err != nil {
		return report.Grounding{}, err
	}
	var answer groundingAnswer
	err = c.Wait(engine.Goal{Wanted: "a screen", Look: func() error {
		app, err := c.Apps().CurrentOrScreen()
		if err == nil {
			answer, err = groundWithRecheck(c, m, app, description)
		}
		return err
	}})
	if err != nil {
		return report.Grounding{}, err
	}
	return *answer.entry, nil
}

// findBySight evaluates a sight link. A link with an Index reuses an answer from Find and does not ask the model.
func findBySight(c *engine.Call, app *engine.App, link ui.Link, within []ui.Rect) (engine.PixelMatches, error) {
	var seen engine.PixelMatches
	m, err := models.Of(c, "by.sight")
	if err != nil {
		return seen, err
	}
	var answer groundingAnswer
	if link.Index > 0 {
		answer.entry = visionCacheOf(c).groundings[link.Index-1]
		if !answer.entry.Found {
			return seen, fault.New(fault.Failed, "vision.find(%q) found nothing: %s", link.Source, answer.entry.Note)
		}
		answer.Found, answer.At = true, image.Pt(*answer.entry.X, *answer.entry.Y)
	} else if answer, err = groundWithRecheck(c, m, app, link.Source); err != nil {
		return seen, err
	}
	at := ui.Point{X: answer.At.X, Y: answer.At.Y}
	switch {
	case answer.Absent:
		seen.Miss = &engine.NotYet{Reason: answer.Note, Explain: func(*fault.Error) {}}
	case !answer.Found:
		return seen, &engine.NotYet{Reason: "no usable answer", Seen: answer.Note}
	case within != nil && !slices.ContainsFunc(within, func(scope ui.Rect) bool { return scope.Contains(at) }):
		// The scope may hold another match, so this answer does not prove absence.
		return seen, &engine.NotYet{
			Reason: "outside its scope", Seen: fmt.Sprintf("the model points at %d,%d, outside the scope", at.X, at.Y),
		}
	default:
		seen.Matches = []ui.Element{{Role: "sighting", Name: link.Source, Rect: ui.Rect{X: at.X, Y: at.Y, W: 1, H: 1}}}
		if isLocatingForAction(c) {
			answerCacheOf(c).recordOutcomeWhenDone(answer.entry)
		}
	}
	return seen, nil
}

// groundWithRecheck calls ground. It calls it a second time if the pixels around the answer changed during the model's
// request.
func groundWithRecheck(c *engine.Call, m *models.Model, app *engine.App, description string) (groundingAnswer, error) {
	const radius, tolerance = 24, 0.3
	screen, err := c.Apps().CaptureSettled(app)
	if err != nil {
		return groundingAnswer{}, err
	}
	answer, err := ground(c, m, screen, description)
	if err != nil || !answer.Found {
		return answer, err
	}
	latest, err := c.Apps().CaptureSettled(app)
	if err != nil {
		return groundingAnswer{}, err
	}
	around := image.Rectangle{answer.At, answer.At}.Inset(-radius)
	if vision.Compare(vision.Crop(latest, around), vision.Crop(screen, around), nil, tolerance).Same {
		return answer, nil
	}
	return ground(c, m, latest, description)
}

// ground asks the model where something is on screen, and records the answer. Within a call, an identical question is
// answered from the cache.
func ground(c *engine.Call, m *models.Model, screen *image.RGBA, description string) (groundingAnswer, error) {
	cache, answers := visionCacheOf(c), answerCacheOf(c)
	key := answers.key(description, screen)
	if answer, known := answers.groundings[key]; known {
		return answer, nil
	}
	m.NoteScreenSize(screen)
	location, err := m.Locate(c.Context(), screen, description)
	entry := &report.Grounding{
		ID: len(cache.groundings) + 1, Step: c.Row.N, Description: description,
		Found: location.Found, Note: location.Note, Outcome: "unavailable",
		Space: report.Word(m.Convention().Space()), Geometry: m.Geometry(), Convention: report.Word(m.Convention().Name),
	}
	if location.Found {
		entry.X, entry.Y = &location.At.X, &location.At.Y
	}
	if err != nil {
		entry.Note = err.Error()
	}
	cache.groundings = append(cache.groundings, entry)
	if c.Row.N > 0 {
		c.Record().Event(*entry)
	}
	if err != nil {
		return groundingAnswer{}, stopCauseOr(c, fault.New(fault.Environment, "%w", err))
	}
	answers.groundings[key] = groundingAnswer{location, entry}
	return answers.groundings[key], nil
}

// recordOutcomeWhenDone arranges for recordOutcome to run when the call ends, if the call has sent its input. Only the
// latest entry for each description is updated.
func (answers *answerCache) recordOutcomeWhenDone(entry *report.Grounding) {
	c, description := answers.call, entry.Description
	if answers.targeted[description] == nil {
		c.OnDone(func(error) {
			if c.Sent {
				recordOutcome(c, answers.targeted[description])
			}
		})
	}
	answers.targeted[description] = entry
}

// recordOutcome records whether the action clicked the entry's position, and whether its postconditions confirmed the
// answer.
func recordOutcome(c *engine.Call, entry *report.Grounding) {
	name, target := c.Builtin.Name, c.Row.Target
	// A position that was only an anchor for another target was not clicked.
	hit := c.Row.Rung == report.RungGrounded || name == "drag" ||
		target != nil && *target == report.Box{X: *entry.X, Y: *entry.Y, W: 1, H: 1}
	entry.Clicked = entry.Clicked || hit && name != "hover" && name != "scroll"
	outcome, detail := report.Word("unavailable"), "the step has no expect="
	for _, post := range c.Row.Post {
		if outcome, detail = "confirmed", post.Detail; post.Held {
			continue
		}
		if outcome = "contradicted"; strings.HasPrefix(post.Detail, (&engine.Unjudged{}).Error()) {
			outcome = "unavailable"
		}
		break
	}
	entry.Outcome, entry.Verified = outcome, outcome == "confirmed"
	entry.Note = strings.TrimPrefix(entry.Note+"; "+detail, "; ")
	c.Record().Event(*entry)
}
