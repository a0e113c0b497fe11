package pixels

import (
	"cmp"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// Judge asks the model whether a sentence is true of the current screen. If it is, Judge returns the model's reason.
// Otherwise the error is an engine.NotYet, or an engine.Unjudged if the model gave no answer.
func Judge(c *engine.Call, sentence string) (string, error) { return judge(c, sentence, 0) }

// JudgeOnce is Judge for a check that does not retry. It first waits for the screen to be stable. If the sentence is false,
// it returns a failure with CodeDenied.
func JudgeOnce(c *engine.Call, sentence string) (string, error) {
	const stableInterval = 100 * time.Millisecond
	reason, err := judge(c, sentence, stableInterval)
	if miss, ok := engine.AsNotYet(err); ok && miss.Reason == deniedReason {
		failure := fault.New(fault.Failed, "%s", miss.Seen)
		failure.Code, failure.Wanted = CodeDenied, sentence
		return "", failure
	} else if ok {
		return "", &engine.Unjudged{Reason: miss.Error()}
	}
	return reason, err
}

// CodeDenied is the code of a failure that the model's "no" caused.
const CodeDenied fault.Code = "denied"

const deniedReason = "the model says no"

func judge(c *engine.Call, sentence string, stableInterval time.Duration) (string, error) {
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
	screen, err := captureScreen(c, app, stableInterval)
	if err != nil {
		return "", err
	}
	answers := answerCacheOf(c)
	key := answers.key(sentence, screen)
	judgement, known := answers.judgements[key]
	if !known {
		m.NoteScreenSize(screen)
		if judgement, err = m.Judge(c.Context(), screen, sentence); err != nil {
			return "", stopCauseOr(c, answers.errorAfterModelFailure(sentence, err))
		}
		answers.judgements[key] = judgement
	}
	reason := cmp.Or(judgement.Reason, "it gave no reason")
	if !judgement.Holds {
		return "", &engine.NotYet{Reason: deniedReason, Seen: deniedReason + ": " + reason}
	}
	return "the model says yes: " + reason, nil
}

// errorAfterModelFailure returns the error for a sentence that the model failed to judge. An earlier "no" in the same call
// still counts, because a server that breaks during a wait must not hide the app's failure.
func (answers *answerCache) errorAfterModelFailure(sentence string, err error) error {
	for key, judgement := range answers.judgements {
		if key.prompt == sentence && !judgement.Holds {
			return &engine.NotYet{Reason: deniedReason, Seen: deniedReason + ": " + judgement.Reason + "; and then " + err.Error()}
		}
	}
	return &engine.Unjudged{Reason: err.Error()}
}
