// Package pixels implements the screen operations behind the builtins: image search, OCR, comparison with a reference, and
// questions to the vision model. It declares no builtins.
package pixels

import (
	"cmp"
	"context"

	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/report"
)

// visionCache is the state that a session keeps between looks.
type visionCache struct {
	ocr       *vision.Reader
	templates map[string]cachedTemplate
	// groundings holds every position that the model was asked for. An entry's ID is its index plus 1.
	groundings []*report.Grounding
	// answers holds the model's answers during the current call.
	answers *answerCache
	// mismatchRows is the set of rows that have saved mismatch pictures.
	mismatchRows  map[int]bool
	launchChecked bool
}

func (*visionCache) Close() error { return nil }

func visionCacheOf(c *engine.Call) *visionCache {
	return engine.State[*visionCache]{Label: "sight"}.Ensure(c, func() *visionCache {
		runner := c.Env().Config().Runner
		return &visionCache{
			ocr:       vision.NewReader(runner.Tesseract, runner.OCRLanguage),
			templates: map[string]cachedTemplate{}, mismatchRows: map[int]bool{},
		}
	})
}

// stopCauseOr returns the reason why the run was stopped, if it was, because that is what caused err. Otherwise it returns err.
func stopCauseOr(c *engine.Call, err error) error { return cmp.Or(context.Cause(c.Context()), err) }
