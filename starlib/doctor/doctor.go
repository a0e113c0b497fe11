// Package doctor checks that this machine has what scenarios need. It starts each component as a run would, because a
// program that is installed may still not work.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"os"
	"strings"
	"time"

	"kasmstar/backends/desktop"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/model"
	"kasmstar/backends/native/bridge"
	"kasmstar/backends/native/crash"
	"kasmstar/backends/video"
	"kasmstar/backends/vision"
	"kasmstar/backends/web"
	"kasmstar/engine/config"
	"kasmstar/engine/models"
	"kasmstar/starlib/resources"
)

// State is the outcome of checking one component.
type State string

// The states of a Finding.
const (
	OK      State = "ok"
	Problem State = "PROBLEM"
	// Note marks a component that works with a limitation, or an optional one that is not set up.
	Note State = "note"
)

// Finding is one line of the doctor's output.
type Finding struct {
	Subject string
	State   State
	Detail  string
}

// Health reports whether the settings are valid, and which kinds of scenario can run.
type Health struct{ SettingsOK, NativeOK, WebOK bool }

// CanRun reports whether any scenario that drives an app could run.
func (h Health) CanRun() bool { return h.SettingsOK && (h.NativeOK || h.WebOK) }

// Summary describes h in one sentence.
func (h Health) Summary() string {
	switch {
	case !h.CanRun():
		return "No scenario can run until the problems above are fixed."
	case h.NativeOK && h.WebOK:
		return "Scenarios can drive desktop apps and web pages."
	case h.NativeOK:
		return "Scenarios can drive desktop apps, but not web pages."
	}
	return "Scenarios can drive web pages, but not desktop apps."
}

type checker struct {
	ctx      context.Context
	settings *config.Config
	report   func(Finding)
}

// Check checks every component, and calls report with each finding as soon as it is known. settingsErr is the error from
// loading the settings, if any.
func Check(ctx context.Context, loaded config.Loaded, settingsErr error, report func(Finding)) Health {
	c := checker{ctx, &loaded.Config, report}
	source := cmp.Or(loaded.Config.File, "the defaults, because there is no "+config.FileName)
	health := Health{SettingsOK: c.reportResult("settings", source, settingsErr)}
	for _, note := range loaded.Notes {
		report(Finding{"settings", Note, note})
	}
	options := resources.DesktopOptions(c.settings)
	hasDisplay := desktop.WouldAttach(options)
	displayOK := c.checkDisplay(options)
	privateOK := c.checkPrivateDesktop(options)
	health.NativeOK = hasDisplay && displayOK || !hasDisplay && privateOK
	// If there is a display, the browser opens its window there, so that display must work too.
	health.WebOK = c.checkBrowser() && (!hasDisplay || displayOK || c.settings.Runner.CDP != "")
	c.checkBridges()
	c.checkDebugger()
	c.checkTesseract()
	c.checkFFmpeg()
	c.checkModel()
	return health
}

// reportResult reports problem, or detail if problem is nil. It returns whether the component works.
func (c checker) reportResult(subject, detail string, problem error) bool {
	if problem != nil {
		c.report(Finding{subject, Problem, problem.Error()})
	} else {
		c.report(Finding{subject, OK, detail})
	}
	return problem == nil
}

func (c checker) checkDisplay(options desktop.Options) bool {
	const maxAttachTimeout = 3 * time.Second
	if !desktop.WouldAttach(options) {
		reason := "DISPLAY is not set"
		if os.Getenv("DISPLAY") != "" {
			reason = "DISPLAY is not used under Wayland, with several jobs, with --display wayland or with --desktop private"
		}
		c.report(Finding{"display", Note, reason + ", so apps get a private desktop and pages are headless"})
		return false
	}
	options.BootTimeout = min(options.BootTimeout, maxAttachTimeout)
	d, err := desktop.Attach(c.ctx, options)
	if err != nil {
		return c.reportResult("display", "", err)
	}
	defer d.Close()
	detail := d.String()
	if manager, _ := d.Display.Manager(c.ctx); manager != nil {
		detail += ", managed by " + cmp.Or(manager.Name, "a window manager with no name")
	}
	_, err = d.Display.Capture(c.ctx)
	works := c.reportResult("display", detail, err)
	if d.SessionBus() != "" {
		c.reportResult("session bus", d.SessionBus(), nil)
	}
	if d.AccessibilityBus() != "" {
		c.reportResult("accessibility bus", d.AccessibilityBus(), nil)
	}
	for _, note := range d.Notes() {
		c.report(Finding{"display", Note, note})
	}
	return works
}

func (c checker) checkPrivateDesktop(options desktop.Options) bool {
	complete := true
	for _, program := range desktop.Programs(options) {
		if program.Err != nil && program.OnlyFor != "" {
			c.report(Finding{program.Role, Note, withNeededFor(program.OnlyFor, program.Err).Error()})
			continue
		}
		complete = c.reportResult(program.Role, strings.Join(program.Command, " "), program.Err) && complete
	}
	if !complete {
		return false
	}
	began := time.Now()
	d, err := desktop.Start(c.ctx, options)
	if err == nil {
		defer d.Close()
	}
	detail := fmt.Sprintf("up in %d ms, with its session and accessibility buses", time.Since(began).Milliseconds())
	return c.reportResult("private desktop", detail, err)
}

func (c checker) checkBridges() {
	for _, b := range bridge.All() {
		if files := b.Find(); files != nil {
			c.report(Finding{b.Apps + " bridge", OK, strings.Join(files, ", ")})
		} else {
			c.report(Finding{b.Apps + " bridge", Note, fmt.Sprintf("install %s (needed only for %s)", b.Packages, b.Apps)})
		}
	}
}

func (c checker) checkDebugger() {
	if path, err := crash.Check(); err != nil {
		c.report(Finding{"debugger", Note, withNeededFor("the backtrace of a crash", err).Error()})
	} else {
		c.report(Finding{"debugger", OK, path + ", for the backtrace of a crash"})
	}
}

func (c checker) checkBrowser() bool {
	runner := c.settings.Runner
	ctx, cancel := context.WithTimeout(c.ctx, c.settings.Timing.Launch)
	defer cancel()
	var browser *web.Browser
	var err error
	if runner.CDP != "" {
		browser, err = web.Attach(ctx, runner.CDP, c.settings.Transport.CDPAllowRemote)
	} else {
		browser, err = web.Start(ctx, web.Options{Program: runner.Browser, NoSandbox: runner.NoSandbox})
	}
	if err != nil {
		return c.reportResult("browser", "", err)
	}
	defer browser.Close()
	if runner.CDP == "" {
		err = loadBlankPage(ctx, browser)
	}
	return c.reportResult("browser", browser.Product(), err)
}

// loadBlankPage shows that a browser can start a page's process, which its sandbox may prevent.
func loadBlankPage(ctx context.Context, browser *web.Browser) error {
	tab, err := browser.Open(ctx, "")
	if err == nil {
		_, err = tab.Navigate(ctx, "data:text/html,", web.Loaded)
	}
	if err != nil {
		return fmt.Errorf("%s starts, but cannot show a page (%w); if its sandbox is blocked, as in many containers, set runner.no_sandbox",
			browser.Product(), err)
	}
	return nil
}

// sampleImage returns a small white picture with a few black bars.
func sampleImage() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 64, 64))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for x := 20; x < 44; x += 6 {
		draw.Draw(picture, image.Rect(x, 26, x+2, 38), image.Black, image.Point{}, draw.Src)
	}
	return picture
}

func (c checker) checkTesseract() {
	runner := c.settings.Runner
	path, err := proc.Find(runner.Tesseract, "tesseract-ocr", "runner.tesseract")
	if err == nil {
		ctx, cancel := context.WithTimeout(c.ctx, c.settings.Timing.Launch)
		defer cancel()
		_, err = vision.NewReader(runner.Tesseract, runner.OCRLanguage).Read(ctx, sampleImage())
	}
	c.reportResult("tesseract", path+", reading "+runner.OCRLanguage, withNeededFor("by.ocr and vision.read_text", err))
}

func (c checker) checkFFmpeg() {
	var ffmpeg video.FFmpeg
	path, err := video.Find(c.settings.Runner.FFmpeg)
	if err == nil {
		ffmpeg, err = video.Probe(c.ctx, path)
	}
	c.reportResult("ffmpeg", path+", with "+ffmpeg.Codec, withNeededFor("--video", err))
}

func (c checker) checkModel() {
	chosen := c.settings.Model
	if chosen.Endpoint == "" {
		c.report(Finding{"model", Note, "none is set; by.sight, screen= and agent.run need model.endpoint and model.name"})
		return
	}
	settings := models.Settings(c.settings)
	settings.Retries, settings.Redact = 0, func(text string) string { return text }
	settings.OnCall, settings.OnGiveUp = func(time.Duration, model.Usage) {}, func(string) {}
	client, err := model.New(settings)
	if err == nil {
		_, err = client.Chat(c.ctx, model.Request{MaxTokens: 16, Messages: []model.Message{{
			Role: model.User, Text: "What colour is this picture's background? One word.",
			Images: []model.Image{model.NewImage(sampleImage())},
		}}})
	}
	if err != nil {
		err = errors.Join(err, errors.New("(see model.endpoint, model.name and model.api_key)"))
	}
	c.reportResult("model", chosen.Name+" at "+config.PublicURL(chosen.Endpoint)+" accepts images", err)
}

// withNeededFor adds to an optional component's error the features that need the component.
func withNeededFor(what string, problem error) error {
	if problem == nil {
		return nil
	}
	return fmt.Errorf("%w (needed only for %s)", problem, what)
}
