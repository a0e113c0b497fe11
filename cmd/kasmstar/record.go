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
		Usage:     "record your actions in an app or a web page as a scenario",
		ArgsUsage: appUsage,
		Description: "To add an assertion, point at an element and press the hot key.\n" +
			"To finish, close the app or press Ctrl-C in this terminal.\n" +
			"An app that record starts gets a new home folder, as it does on a private desktop. To use your own\n" +
			"home folder, add --desktop attach.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write the scenario to `FILE`", DefaultText: "standard output"},
			boolFlag("force", "overwrite the file if it exists"),
			&cli.StringFlag{Name: "hot-key", Value: "F9", Usage: "use this `KEY` to add an assertion"},
		}, appFlags(), desktopFlags()),
		Action: record,
	}
}

func record(c *cli.Context) error {
	_, options, configErr := loadSettings(c)
	opening, appErr := openingStatement(c)
	hotKey, keyErr := ui.ParseChord(c.String("hot-key"))
	if err := cmp.Or(configErr, appErr, keyErr); err != nil {
		return err
	}
	settings, freshHome := &options.Settings.Config, false
	if !c.IsSet("display") {
		settings.Runner.Display = "x11" // what is recorded there runs on either
	}
	if settings.Runner.Desktop != desktop.ModeAttach && settings.Runner.CDP == "" && os.Getenv("DISPLAY") != "" {
		// A person cannot see a private desktop, so the app gets only its home.
		settings.Runner.Desktop, freshHome = desktop.ModeAttach, c.NArg() > 0
	}
	switch _, character := hotKey.Key.Rune(); {
	case opening == "":
		return errors.New("name what to record, as in kasmstar record -- COMMAND, or kasmstar record URL")
	case hotKey.Key.IsModifier() || character && !slices.ContainsFunc(hotKey.Modifiers, func(key ui.Key) bool { return key != ui.Shift }):
		return errors.New("the hot key must be one that types nothing, such as F9 or ctrl+alt+e")
	case !desktop.WouldAttach(resources.DesktopOptions(settings)) && settings.Runner.CDP == "":
		return errors.New("recording needs an X desktop that you can see: set DISPLAY")
	}
	out := destination{path: c.String("out"), fallback: c.App.Writer, playCommand: "kasmstar run"}
	if err := out.checkWritable(c.Bool("force")); err != nil {
		return err
	}
	_ = proc.Subreap() // if this fails, a daemon is still found by the mark in its environment

	// A signal cancels the session only while the app is opening. After that it just ends the recording.
	sessionCtx, cancelSession := context.WithCancel(c.Context)
	defer cancelSession()
	recordingCtx, finish := context.WithCancel(c.Context)
	defer finish()
	worker.OnSignal(func(*worker.Stop) { finish() })
	keepOpen := context.AfterFunc(recordingCtx, cancelSession)
	settings.Timing.Scenario = 24 * time.Hour
	stopServices, err := startServicesToAuthor(sessionCtx, c.App.ErrWriter, &options.Settings)
	if err != nil {
		return err
	}
	defer stopServices()
	session := openScratchSession(sessionCtx, &options.Settings, "record")
	defer session.Close(nil)
	if freshHome {
		resources.UseFreshHome(session)
		out.playCommand += " --desktop private"
		fmt.Fprintln(c.App.ErrWriter, "The app starts with a fresh home. To use your own, add --desktop attach.")
	}
	app, err := openToRecord(session, opening)
	if keepOpen(); err != nil {
		return err
	}

	scenario, printer := recorder.New(opening), statementPrinter{out: c.App.ErrWriter, redact: session.Env().Redactor().Text}
	save := func() error { return out.save(printer.redact(scenario.Source())) }
	err = app.Recorder.Record(recordingCtx, hotKey, func(g ui.Gesture) {
		if g.Kind == ui.Ready {
			fmt.Fprintf(printer.out, "Recording. %s adds an assertion for the element under the pointer. "+
				"Close the app or press Ctrl-C to finish.\n",
				c.String("hot-key"))
		}
		scenario.Add(g)
		printer.show(scenario.Statements(), 1)
		_ = save() // so that a kill loses nothing; the last save reports a failure
	})
	if app.Program != nil && !app.Alive() {
		if crash := app.Exit().Crash; crash != "" {
			fmt.Fprintf(printer.out, "%s crashed (%s), so the recorded scenario will fail there too.\n", app.Name(), crash)
		} else {
			scenario.Exited()
		}
	}
	printer.show(scenario.Statements(), 0)
	return errors.Join(err, out.finish(printer.redact(scenario.Source()), printer.out))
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

// statementPrinter prints statements as they are recorded.
type statementPrinter struct {
	out    io.Writer
	redact func(string) string
	shown  int
}

// show prints the new statements except the last heldBack, which the next gesture may still change.
func (p *statementPrinter) show(statements []string, heldBack int) {
	for p.shown = min(p.shown, len(statements)); p.shown < len(statements)-heldBack; p.shown++ {
		fmt.Fprintln(p.out, "  "+format.Printable(p.redact(statements[p.shown])))
	}
}

// destination is a file, or standard output.
type destination struct {
	path     string
	fallback io.Writer
	// playCommand is the command that plays the file under the conditions of the recording.
	playCommand string
}

// checkWritable checks that the file can be written, so that the user finds out before recording.
func (d destination) checkWritable(replace bool) error {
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

// finish saves the scenario. If that fails it writes to standard output, so that a full disk does not lose the recording.
func (d destination) finish(source string, messages io.Writer) error {
	err := d.save(source)
	if d.path != "" && err == nil {
		fmt.Fprintf(messages, "Wrote %s. To play it: %s %[1]s\n", d.path, d.playCommand)
		return nil
	}
	_, fallbackErr := io.WriteString(d.fallback, source)
	return errors.Join(err, fallbackErr)
}
