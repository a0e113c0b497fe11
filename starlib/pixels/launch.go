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

// CheckLaunchScreen records the screen's brightness, its distance from the baseline, and the model's description of it. It
// does so only for the scenario's first app.
func CheckLaunchScreen(c *engine.Call, app *engine.App, screen *image.RGBA) error {
	cache, cfg := visionCacheOf(c), c.Env().Config()
	if cache.launchChecked {
		return nil
	}
	cache.launchChecked = true
	readsLaunch := models.Configured(c) && cfg.Model.ReadLaunch
	if cfg.Baseline.Dir == "" && !readsLaunch {
		c.Record().InBackground(func() { recordVisual(c, vision.Summarize(screen), noBaseline) })
		return nil
	}
	const stableInterval = 150 * time.Millisecond
	// If the app exits or navigates meanwhile, the first picture is used.
	if settled, err := captureStable(c, stableInterval, func() (*image.RGBA, error) { return c.Apps().CaptureSettled(app) }); err == nil {
		screen = settled
	}
	summary := vision.Summarize(screen)
	baseline, err := compareWithBaseline(c, screen, summary.Hash)
	recordVisual(c, summary, baseline)
	if err != nil || !readsLaunch {
		return err
	}
	return describeLaunchWithModel(c, screen)
}

func recordVisual(c *engine.Call, summary vision.Summary, baseline report.Baseline) {
	c.Record().UpdateVisual(func(v *report.Visual) {
		v.Luminance = report.Luminance{Mean: roundToTenth(summary.Mean), StdDev: roundToTenth(summary.StdDev)}
		v.Render, v.Rendered, v.Baseline = report.Word(summary.Render), summary.Render == vision.Rendered, baseline
	})
}

var noBaseline = report.Baseline{Assessment: "nothing was compared: baseline.dir is not set"}

func roundToTenth(n float64) float64 { return math.Round(n*10) / 10 }

// compareWithBaseline compares the screen with the nearest baseline image, and records a concern unless they are similar. If
// there is no baseline image, it saves the screen as a candidate.
func compareWithBaseline(c *engine.Call, screen *image.RGBA, hash vision.Hash) (report.Baseline, error) {
	settings := c.Env().Config().Baseline
	if settings.Dir == "" {
		return noBaseline, nil
	}
	var good []string
	if name := c.Env().Scenario().Name; filepath.IsLocal(name) {
		good = baselineImages(filepath.Join(settings.Dir, name))
	}
	if len(good) == 0 {
		good = baselineImages(settings.Dir)
	}
	if len(good) == 0 {
		candidate := report.File("baseline-candidate/candidate-" + time.Now().Format(time.DateOnly) + ".png")
		assessment := fmt.Sprintf("nothing was compared: %s has no good-* image; you can use %s as one", settings.Dir, candidate)
		return report.Baseline{Assessment: assessment}, c.Record().WritePNG(candidate, screen)
	}
	minDistance, nearest := math.MaxInt, ""
	for _, path := range good {
		picture, err := vision.Load(path)
		if err != nil {
			return report.Baseline{Assessment: "nothing was compared: " + err.Error()}, err
		}
		if distance := hash.Distance(vision.Summarize(picture).Hash); distance < minDistance {
			minDistance, nearest = distance, path
		}
	}
	similarity := "very-different"
	if minDistance <= settings.Similar {
		similarity = "similar"
	} else if minDistance <= settings.Drifted {
		similarity = "drifted"
	}
	nearest, _ = filepath.Rel(settings.Dir, nearest) // cannot fail: the path is under Dir
	assessment := fmt.Sprintf("%s (distance %d from %s)", similarity, minDistance, nearest)
	baseline := report.Baseline{Compared: true, Distance: &minDistance, Assessment: assessment}
	if similarity != "similar" {
		c.Record().Event(report.Concern{Text: "baseline drift: the screen after launch is " + baseline.Assessment})
	}
	return baseline, nil
}

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"}

// baselineImages returns the paths of the good-* images in dir.
func baselineImages(dir string) []string {
	entries, _ := os.ReadDir(dir) // a missing folder has no images
	var paths []string
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if strings.HasPrefix(entry.Name(), "good-") && slices.Contains(imageExtensions, extension) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// describeLaunchWithModel records the model's description of the screen. The probes decide whether the app launched, so the
// description can raise a concern but never a failure.
func describeLaunchWithModel(c *engine.Call, screen *image.RGBA) error {
	m, err := models.Of(c, c.Builtin.Name)
	if err != nil {
		return err
	}
	m.NoteScreenSize(screen)
	reading, err := m.Describe(c.Context(), screen)
	if err != nil {
		c.Record().UpdateVisual(func(v *report.Visual) { v.Description = "not judged: " + err.Error() })
		return stopCauseOr(c, nil)
	}
	var alreadyReported bool
	c.Record().UpdateVisual(func(v *report.Visual) {
		alreadyReported = v.ErrorDialogTitle != ""
		v.Rendered, v.Description, v.ErrorDialog = reading.Rendered, reading.Description, alreadyReported || reading.ErrorDialog
		if reading.ErrorDialog {
			v.ErrorDialogText = reading.Description
		}
	})
	tolerated := alreadyReported || c.Text("on_error_dialog") == "continue"
	if reading.ErrorDialog && !tolerated {
		c.Record().Event(report.Concern{Text: "the model sees an error dialog after launch: " + reading.Description})
	} else if !reading.Rendered {
		c.Record().Event(report.Concern{Text: "the model sees nothing rendered after launch: " + reading.Description})
	}
	return nil
}
