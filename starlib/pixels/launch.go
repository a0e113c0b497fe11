package pixels

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// AfterLaunch examines the screen once a scenario's first app has come up: how
// bright it is, how near to the baseline, and what the model makes of it.
func AfterLaunch(c *engine.Call, app *engine.App, screen *image.RGBA) error {
	e, cfg := eyesOf(c), c.Env().Config()
	if e.launched {
		return nil
	}
	e.launched = true
	readsLaunch := models.Configured(c) && cfg.Model.ReadLaunch
	if cfg.Baseline.Dir == "" && !readsLaunch {
		c.Record().InBackground(func() { describe(c, vision.Summarize(screen), noBaseline) })
		return nil
	}
	const quiet = 150 * time.Millisecond
	// An app that ends or navigates meanwhile is judged by its first picture.
	if settled, err := steady(c, quiet, func() (*image.RGBA, error) { return c.Apps().Picture(app) }); err == nil {
		screen = settled
	}
	summary := vision.Summarize(screen)
	baseline, err := compareWithBaseline(c, screen, summary.Hash)
	describe(c, summary, baseline)
	if err != nil || !readsLaunch {
		return err
	}
	return readLaunch(c, screen)
}

func describe(c *engine.Call, summary vision.Summary, baseline report.Baseline) {
	c.Record().UpdateVisual(func(v *report.Visual) {
		v.Luminance = report.Luminance{Mean: rounded(summary.Mean), StdDev: rounded(summary.StdDev)}
		v.Render, v.Rendered, v.Baseline = report.Word(summary.Render), summary.Render == vision.Rendered, baseline
	})
}

var noBaseline = report.Baseline{Assessment: "nothing was compared: baseline.dir is not set"}

func rounded(n float64) float64 { return math.Round(n*10) / 10 }

func compareWithBaseline(c *engine.Call, screen *image.RGBA, hash vision.Hash) (report.Baseline, error) {
	settings := c.Env().Config().Baseline
	if settings.Dir == "" {
		return noBaseline, nil
	}
	var good []string
	if name := c.Env().Scenario().Name; filepath.IsLocal(name) {
		good = goodImages(filepath.Join(settings.Dir, name))
	}
	if len(good) == 0 {
		good = goodImages(settings.Dir)
	}
	if len(good) == 0 {
		candidate := report.File("baseline-candidate/candidate-" + time.Now().Format(time.DateOnly) + ".png")
		assessment := fmt.Sprintf("nothing was compared: %s has no good-* image; %s could become one", settings.Dir, candidate)
		return report.Baseline{Assessment: assessment}, c.Record().WritePNG(candidate, screen)
	}
	least, nearest := math.MaxInt, ""
	for _, path := range good {
		picture, err := vision.Load(path)
		if err != nil {
			return report.Baseline{Assessment: "nothing was compared: " + err.Error()}, err
		}
		if distance := hash.Distance(vision.Summarize(picture).Hash); distance < least {
			least, nearest = distance, path
		}
	}
	word := "very-different"
	if least <= settings.Similar {
		word = "similar"
	} else if least <= settings.Drifted {
		word = "drifted"
	}
	nearest, _ = filepath.Rel(settings.Dir, nearest) // it was made from Dir
	baseline := report.Baseline{Compared: true, Distance: &least, Assessment: fmt.Sprintf("%s (distance %d from %s)", word, least, nearest)}
	if word != "similar" {
		c.Record().Event(report.Concern{Text: "baseline drift: the screen after launch is " + baseline.Assessment})
	}
	return baseline, nil
}

func goodImages(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that is not there holds none
	var paths []string
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if strings.HasPrefix(entry.Name(), "good-") && slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"}, extension) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// readLaunch records the model's reading. The probes decide whether the app
// launched, so the most that a reading can raise is a concern.
func readLaunch(c *engine.Call, screen *image.RGBA) error {
	m, err := models.Of(c, c.Builtin.Name)
	if err != nil {
		return err
	}
	m.Shown(screen)
	reading, err := m.Describe(c.Context(), screen)
	if err != nil {
		c.Record().UpdateVisual(func(v *report.Visual) { v.Description = "not judged: " + err.Error() })
		return stopped(c, nil)
	}
	var known bool
	c.Record().UpdateVisual(func(v *report.Visual) {
		known = v.ErrorDialogTitle != ""
		v.Rendered, v.Description, v.ErrorDialog = reading.Rendered, reading.Description, known || reading.ErrorDialog
		if reading.ErrorDialog {
			v.ErrorDialogText = reading.Description
		}
	})
	tolerated := known || c.Text("on_error_dialog") == "continue"
	if reading.ErrorDialog && !tolerated {
		c.Record().Event(report.Concern{Text: "the model sees an error dialog after launch: " + reading.Description})
	} else if !reading.Rendered {
		c.Record().Event(report.Concern{Text: "the model sees nothing rendered after launch: " + reading.Description})
	}
	return nil
}
