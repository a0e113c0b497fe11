// Package doctor tries out what scenarios need on this machine. It starts each
// part as a run would, since a program that is there may still not work.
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
	"kasmstar/backends/video"
	"kasmstar/backends/vision"
	"kasmstar/backends/web/cdp"
	"kasmstar/engine/config"
	"kasmstar/engine/models"
	"kasmstar/starlib/resources"
)

// State is how a part was found.
type State string

// The states.
const (
	OK      State = "ok"
	Problem State = "PROBLEM"
	// Note is for what works with a limit, or is not set up and need not be.
	Note State = "note"
)

// Finding is one line of the examination.
type Finding struct {
	Subject string
	State   State
	Detail  string
}

// Health says what kinds of scenario can run.
type Health struct{ Settings, Native, Web bool }

// CanRun reports whether any scenario that drives an app could run.
func (h Health) CanRun() bool { return h.Settings && (h.Native || h.Web) }

// Summary says so in a sentence.
func (h Health) Summary() string {
	switch {
	case !h.CanRun():
		return "No scenario can run until the problems above are mended."
	case h.Native && h.Web:
		return "Scenarios can drive desktop apps and web pages."
	case h.Native:
		return "Scenarios can drive desktop apps, and no web pages."
	}
	return "Scenarios can drive web pages, and no desktop apps."
}

type examination struct {
	ctx      context.Context
	settings *config.Config
	report   func(Finding)
}

// Examine reports each finding as it is made. The mistake is the one in the settings, if any.
func Examine(ctx context.Context, loaded config.Loaded, mistake error, report func(Finding)) Health {
	e := examination{ctx, &loaded.Config, report}
	health := Health{Settings: e.found("settings", cmp.Or(loaded.Config.File, "the defaults, with no "+config.FileName), mistake)}
	for _, note := range loaded.Notes {
		report(Finding{"settings", Note, note})
	}
	options := resources.DesktopOptions(e.settings)
	attaches := desktop.Available(options)
	attached := e.display(options)
	private := e.privateDesktop(options)
	health.Native = attaches && attached || !attaches && private
	// A page shows on the desktop, where there is one.
	health.Web = e.browser() && (!attaches || attached || e.settings.Runner.CDP != "")
	e.tesseract()
	e.ffmpeg()
	e.model()
	return health
}

// found reports a part as working, or its problem, and says which.
func (e examination) found(subject, detail string, problem error) bool {
	if problem != nil {
		e.report(Finding{subject, Problem, problem.Error()})
	} else {
		e.report(Finding{subject, OK, detail})
	}
	return problem == nil
}

func (e examination) display(options desktop.Options) bool {
	const patience = 3 * time.Second
	if !desktop.Available(options) {
		why := "DISPLAY is not set"
		if os.Getenv("DISPLAY") != "" {
			why = "DISPLAY is not used under Wayland, with several jobs or with --desktop private"
		}
		e.report(Finding{"display", Note, why + ", so apps get a private desktop and pages are headless"})
		return false
	}
	options.Boot = min(options.Boot, patience)
	d, err := desktop.Attach(e.ctx, options)
	if err != nil {
		return e.found("display", "", err)
	}
	defer d.Close()
	detail := d.String()
	if manager, _ := d.Display.Manager(e.ctx); manager != nil {
		detail += ", managed by " + cmp.Or(manager.Name, "a window manager with no name")
	}
	_, err = d.Display.Capture(e.ctx)
	works := e.found("display", detail, err)
	if d.SessionBus() != "" {
		e.found("session bus", d.SessionBus(), nil)
	}
	if d.AccessibilityBus() != "" {
		e.found("accessibility bus", d.AccessibilityBus(), nil)
	}
	for _, note := range d.Notes() {
		e.report(Finding{"display", Note, note})
	}
	return works
}

func (e examination) privateDesktop(options desktop.Options) bool {
	complete := true
	for _, program := range desktop.Programs(options) {
		complete = e.found(program.Role, strings.Join(program.Command, " "), program.Missing) && complete
	}
	if !complete {
		return false
	}
	began := time.Now()
	d, err := desktop.Start(e.ctx, options)
	if err == nil {
		defer d.Close()
	}
	return e.found("private desktop", fmt.Sprintf("up in %d ms, with its session and accessibility buses", time.Since(began).Milliseconds()), err)
}

func (e examination) browser() bool {
	runner := e.settings.Runner
	ctx, cancel := context.WithTimeout(e.ctx, e.settings.Timing.Launch)
	defer cancel()
	var browser *cdp.Browser
	var err error
	if runner.CDP != "" {
		browser, err = cdp.Attach(ctx, runner.CDP, e.settings.Transport.CDPAllowRemote)
	} else {
		browser, err = cdp.Start(ctx, cdp.Options{Program: runner.Browser, NoSandbox: runner.NoSandbox})
	}
	if err != nil {
		return e.found("browser", "", err)
	}
	defer browser.Close()
	return e.found("browser", browser.Product(), nil)
}

// sample is a small picture with a mark on it.
func sample() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 64, 64))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for x := 20; x < 44; x += 6 {
		draw.Draw(picture, image.Rect(x, 26, x+2, 38), image.Black, image.Point{}, draw.Src)
	}
	return picture
}

func (e examination) tesseract() {
	runner := e.settings.Runner
	path, err := proc.Find(runner.Tesseract, "tesseract-ocr", "runner.tesseract")
	if err == nil {
		ctx, cancel := context.WithTimeout(e.ctx, e.settings.Timing.Launch)
		defer cancel()
		_, err = vision.NewReader(runner.Tesseract, runner.OCRLanguage).Read(ctx, sample())
	}
	e.found("tesseract", path+", reading "+runner.OCRLanguage, neededFor("by.ocr and vision.read_text", err))
}

func (e examination) ffmpeg() {
	var ffmpeg video.FFmpeg
	path, err := video.Find(e.settings.Runner.FFmpeg)
	if err == nil {
		ffmpeg, err = video.Probe(e.ctx, path)
	}
	e.found("ffmpeg", path+", with "+ffmpeg.Codec, neededFor("--video", err))
}

func (e examination) model() {
	chosen := e.settings.Model
	if chosen.Endpoint == "" {
		e.report(Finding{"model", Note, "none is set; by.sight, screen= and agent.run need model.endpoint and model.name"})
		return
	}
	settings := models.Settings(e.settings)
	settings.Retries, settings.Redact = 0, func(text string) string { return text }
	settings.OnCall, settings.OnGiveUp = func(time.Duration, model.Usage) {}, func(string) {}
	client, err := model.New(settings)
	if err == nil {
		_, err = client.Chat(e.ctx, model.Request{MaxTokens: 16, Messages: []model.Message{
			{Role: model.User, Text: "What colour is this picture's background? One word.", Images: []model.Image{model.NewImage(sample())}},
		}})
	}
	if err != nil {
		err = errors.Join(err, errors.New("(see model.endpoint, model.name and model.api_key)"))
	}
	e.found("model", chosen.Name+" at "+config.PublicURL(chosen.Endpoint)+" answers about a picture", err)
}

func neededFor(what string, problem error) error {
	if problem == nil {
		return nil
	}
	return fmt.Errorf("%w (needed only for %s)", problem, what)
}
