package pixels

import (
	"fmt"
	"image"

	"kasmstar/engine"
	"kasmstar/report"
)

// saveMismatch writes the pictures of a failed comparison and attaches them to the failure. It returns a suffix for the
// failure's message that names the files.
func saveMismatch(c *engine.Call, reference, actual, difference *image.RGBA) (hint string) {
	const maxRows = 50
	cache := visionCacheOf(c)
	if c.Env().Out() == "" || len(cache.mismatchRows) >= maxRows && !cache.mismatchRows[c.Row.N] {
		return ""
	}
	cache.mismatchRows[c.Row.N] = true
	save := func(name string, picture *image.RGBA) report.File {
		file := report.File(fmt.Sprintf("images/row-%d-%s.png", c.Row.N, name))
		if err := c.Record().WritePNG(file, picture); err != nil {
			c.Record().Note(err.Error())
			return ""
		}
		return file
	}
	c.ShowMismatch(report.Mismatch{
		Reference: save("reference", reference), Actual: save("actual", actual), Difference: save("difference", difference),
	})
	return fmt.Sprintf("; see images/row-%d-*.png", c.Row.N)
}
