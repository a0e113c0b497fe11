package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/desktop"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/author/recorder"
	"kasmstar/engine/author/repl"
	"kasmstar/engine/run/worker"
	"kasmstar/report/format"
	"kasmstar/starlib/resources"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:      "record",
		Usage:     "watch you use an app or a page, and write the scenario",
		ArgsUsage: subjectUsage,
		Description: "Press the hot key with the pointer on an element to add a check of it.\n" +
			"To finish, close the app or press Ctrl-C here.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write the scenario to `FILE`", DefaultText: "standard output"},
			switchFlag("force", "replace the file if it exists"),
			&cli.StringFlag{Name: "hot-key", Value: "F9", Usage: "add a check with this `KEY`"},
		}, subjectFlags(), desktopFlags()),
		Action: record,
	}
}

func record(c *cli.Context) error {
	_, options, wrong := loadSettings(c)
	opening, badSubject := openingStatement(c)
	hotKey, badKey := ui.ParseChord(c.String("hot-key"))
	if err := cmp.Or(wrong, badSubject, badKey); err != nil {
		return err
	}
	settings := &options.Settings.Config
	switch _, character := hotKey.Key.Rune(); {
	case opening == "":
		return errors.New("name what to record, as in kasmstar record -- COMMAND, or kasmstar record URL")
	case hotKey.Key.IsModifier() || character && !slices.ContainsFunc(hotKey.Modifiers, func(key ui.Key) bool { return key != ui.Shift }):
		return errors.New("the hot key must be one that types nothing, such as F9 or ctrl+alt+e")
	case !desktop.Available(resources.DesktopOptions(settings)) && settings.Runner.CDP == "":
		return errors.New("recording needs an X desktop that you can see: set DISPLAY, and under Wayland add --desktop attach")
	}
	out := destination{path: c.String("out"), fallback: c.App.Writer}
	if err := out.claim(c.Bool("force")); err != nil {
		return err
	}
	_ = proc.Subreap() // without it, a daemon is still known by its mark

	// A signal ends the recording, and only before that the session.
	opened, abandon := context.WithCancel(c.Context)
	defer abandon()
	recording, finish := context.WithCancel(c.Context)
	defer finish()
	worker.OnSignal(func(*worker.Stop) { finish() })
	keepOpen := context.AfterFunc(recording, abandon)
	settings.Timing.Scenario = 24 * time.Hour
	session := openScratchSession(opened, &options.Settings, "record")
	defer session.Close(nil)
	app, err := openToRecord(session, opening)
	if keepOpen(); err != nil {
		return err
	}

	scenario, echo := recorder.New(opening), echo{to: c.App.ErrWriter, clean: session.Env().Redactor().Text}
	save := func() error { return out.save(echo.clean(scenario.Source())) }
	err = app.Recorder.Record(recording, hotKey, func(g ui.Gesture) {
		if g.Kind == ui.Ready {
			fmt.Fprintf(echo.to, "Recording. %s checks what is under the pointer. Close the app or press Ctrl-C to finish.\n", c.String("hot-key"))
		}
		scenario.Add(g)
		echo.show(scenario.Statements(), 1)
		_ = save() // so that a kill loses nothing; the last save reports a failure
	})
	if app.Program != nil && !app.Alive() {
		if crash := app.Exit().Crash; crash != "" {
			fmt.Fprintf(echo.to, "%s crashed (%s), and so will the scenario.\n", app.Name(), crash)
		} else {
			scenario.Exited()
		}
	}
	echo.show(scenario.Statements(), 0)
	return errors.Join(err, out.finish(echo.clean(scenario.Source()), echo.to))
}

func openToRecord(session *engine.Session, opening string) (*engine.App, error) {
	if err := statementRunner(session)(opening); err != nil {
		return nil, errors.New(repl.Explain(session, err))
	}
	app := session.Current()
	if app.Recorder == nil {
		return nil, fmt.Errorf("%s cannot be recorded", app.Name())
	}
	return app, nil
}

// echo shows statements as they come.
type echo struct {
	to    io.Writer
	clean func(string) string
	shown int
}

// show holds back the last few, which the next gesture may yet change.
func (e *echo) show(statements []string, heldBack int) {
	for e.shown = min(e.shown, len(statements)); e.shown < len(statements)-heldBack; e.shown++ {
		fmt.Fprintln(e.to, "  "+format.Printable(e.clean(statements[e.shown])))
	}
}

// destination is a file, or standard output.
type destination struct {
	path     string
	fallback io.Writer
}

// claim finds out now, and not after the work, that the file cannot be written.
func (d destination) claim(replace bool) error {
	if d.path == "" {
		return nil
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		return errors.Join(file.Close(), os.Remove(d.path))
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !replace {
		return fmt.Errorf("%s exists: name another file, or add --force", d.path)
	}
	if file, err = os.OpenFile(d.path, os.O_WRONLY, 0); err != nil {
		return err
	}
	return file.Close()
}

func (d destination) save(source string) error {
	if d.path == "" {
		return nil
	}
	return os.WriteFile(d.path, []byte(source), 0o666)
}

// finish falls back on standard output, so that a full disk does not cost the recording.
func (d destination) finish(source string, messages io.Writer) error {
	err := d.save(source)
	if d.path != "" && err == nil {
		fmt.Fprintf(messages, "Wrote %s. To play it: kasmstar run %[1]s\n", d.path)
		return nil
	}
	_, unwritten := io.WriteString(d.fallback, source)
	return errors.Join(err, unwritten)
}
