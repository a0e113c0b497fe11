package pixels

import (
	"hash/maphash"
	"image"

	"kasmstar/backends/model"
	"kasmstar/engine"
	"kasmstar/report"
)

// answerCache holds the model's answers during one call, so that a wait never asks the same question about the same pixels
// twice. Repeating it would cost money, and the wait would in effect keep asking until it got the answer that it wanted.
type answerCache struct {
	call       *engine.Call
	seed       maphash.Seed
	groundings map[answerKey]groundingAnswer
	judgements map[answerKey]model.Judgement
	// targeted holds, for each description, the latest position that was given to the call's action.
	targeted map[string]*report.Grounding
}

// answerKey identifies a question about one screenshot.
type answerKey struct {
	prompt     string
	screenHash uint64
}

// answerCacheOf returns the call's cache. It discards the cache of any other call.
func answerCacheOf(c *engine.Call) *answerCache {
	cache := visionCacheOf(c)
	if cache.answers == nil || cache.answers.call != c {
		cache.answers = &answerCache{
			call: c, seed: maphash.MakeSeed(),
			groundings: map[answerKey]groundingAnswer{}, judgements: map[answerKey]model.Judgement{},
			targeted: map[string]*report.Grounding{},
		}
	}
	return cache.answers
}

func (answers *answerCache) key(prompt string, screen *image.RGBA) answerKey {
	return answerKey{prompt, maphash.Bytes(answers.seed, screen.Pix)}
}
