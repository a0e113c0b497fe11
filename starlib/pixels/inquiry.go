package pixels

import (
	"cmp"
	"hash/maphash"
	"image"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/model"
	"kasmstar/engine"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// answerCache is what one call has asked the model. A wait never puts the same
// question about the same pixels twice: that would cost money, and would ask
// until it got the answer that it wanted.
type answerCache struct {
	call       *engine.Call
	seed       maphash.Seed
	groundings map[question]grounded
	judgements map[question]model.Judgement
	// aimed holds the latest position that an action was given for each description.
	aimed map[string]*report.Grounding
}

type question struct {
	words  string
	pixels uint64
}

func inquiryOf(c *engine.Call) *answerCache {
	e := eyesOf(c)
	if e.inquiry == nil || e.inquiry.call != c {
		e.inquiry = &answerCache{
			call: c, seed: maphash.MakeSeed(),
			groundings: map[question]grounded{}, judgements: map[question]model.Judgement{}, aimed: map[string]*report.Grounding{},
		}
	}
	return e.inquiry
}

func (q *answerCache) about(words string, screen *image.RGBA) question {
	return question{words, maphash.Bytes(q.seed, screen.Pix)}
}

// Judge asks the model about the screen as it is now. It returns the model's
// reason, a NotYet when the sentence does not hold, or an Unjudged.
func Judge(c *engine.Call, sentence string) (string, error) { return judge(c, sentence, 0) }

// JudgeOnce is Judge for a check that does not wait. It lets the screen come to
// rest, and a sentence that does not hold is a failure.
func JudgeOnce(c *engine.Call, sentence string) (string, error) {
	const quiet = 100 * time.Millisecond
	reason, err := judge(c, sentence, quiet)
	if miss, ok := engine.AsNotYet(err); ok && miss.Reason == saysNo {
		failure := fault.New(fault.Failed, "%s", miss.Seen)
		failure.Code, failure.Wanted = Denied, sentence
		return "", failure
	} else if ok {
		return "", &engine.Unjudged{Reason: miss.Error()}
	}
	return reason, err
}

// Denied is the code of a failure because the model says no.
const Denied fault.Code = "denied"

const saysNo = "the model says no"

func judge(c *engine.Call, sentence string, quiet time.Duration) (string, error) {
	c.Row.Backend = report.ViaVision
	if !models.Configured(c) {
		return "", &engine.Unjudged{Reason: "there is no model (model.endpoint)"}
	}
	m, err := models.Of(c, c.Builtin.Name)
	if err != nil {
		return "", err
	}
	app, err := c.Apps().CurrentOrScreen()
	if err != nil {
		return "", err
	}
	screen, err := pictureOf(c, app, quiet)
	if err != nil {
		return "", err
	}
	q := inquiryOf(c)
	asked := q.about(sentence, screen)
	judgement, known := q.judgements[asked]
	if !known {
		m.Shown(screen)
		if judgement, err = m.Judge(c.Context(), screen, sentence); err != nil {
			return "", stopped(c, q.unjudged(sentence, err))
		}
		q.judgements[asked] = judgement
	}
	reason := cmp.Or(judgement.Reason, "it gave no reason")
	if !judgement.Holds {
		return "", &engine.NotYet{Reason: saysNo, Seen: saysNo + ": " + reason}
	}
	return "the model says yes: " + reason, nil
}

// unjudged is the answer when the model has none. An earlier no still stands:
// a server that breaks during a wait must not excuse the app.
func (q *answerCache) unjudged(sentence string, err error) error {
	for asked, judgement := range q.judgements {
		if asked.words == sentence && !judgement.Holds {
			return &engine.NotYet{Reason: saysNo, Seen: saysNo + ": " + judgement.Reason + "; and then " + err.Error()}
		}
	}
	return &engine.Unjudged{Reason: err.Error()}
}

// pictureOf photographs the screen, at rest if there is a quiet time.
func pictureOf(c *engine.Call, app *engine.App, quiet time.Duration) (*image.RGBA, error) {
	if quiet == 0 {
		return c.Apps().Picture(app)
	}
	return steady(c, quiet, func() (*image.RGBA, error) { return c.Apps().Picture(app) })
}
