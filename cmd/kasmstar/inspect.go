package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/desktop"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/author/inspect"
	"kasmstar/engine/author/repl"
	"kasmstar/report/format"
	"kasmstar/starlib/resources"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "list an app's elements, each with a unique locator",
		ArgsUsage: appUsage,
		Description: "Give a command to start, a URL to open, or a flag that names a running app. Without any of these,\n" +
			"inspect lists the desktop's windows. With only --pointer, it inspects the app under the mouse\n" +
			"pointer.",
		Flags: slices.Concat(appFlags(), []cli.Flag{
			&cli.StringFlag{Name: "filter", Usage: "list only the elements whose locator or text contains `TEXT`"},
			&cli.StringFlag{Name: "role", Usage: "list only the elements with this `ROLE`"},
			boolFlag("all", "also list hidden elements and containers that have no name"),
			boolFlag("pointer", "list only the element under the mouse pointer"),
			&cli.StringFlag{Name: "at", Usage: "list only the element at `X,Y`, in screenshot pixels"},
			&cli.StringSliceFlag{Name: "do", Usage: "run this `STATEMENT` first, for example to open a dialog", KeepSpace: true},
			&cli.GenericFlag{
				Name: "wait", Value: new(duration), DefaultText: "none",
				Usage: "wait for this `DURATION` first, so that you can move the pointer or open a menu",
			},
			boolFlag("json", "print the list as JSON"),
			&cli.StringFlag{Name: "screenshot", Usage: "save a screenshot with the elements numbered to this PNG `FILE`"},
		}, sessionFlags()),
		Action: runInWorker(inspectApp),
	}
}

func inspectApp(c *cli.Context) error {
	_, options, configErr := loadSettings(c)
	opening, appErr := openingStatement(c)
	query, queryErr := inspectQuery(c)
	if err := cmp.Or(configErr, appErr, queryErr); err != nil {
		return err
	}
	if opening == "" && !c.Bool("pointer") && !c.IsSet("do") {
		return listWindows(c, resources.DesktopOptions(&options.Settings.Config))
	}
	if c.NArg() > 0 || c.IsSet("do") { // an app that is already running needs none
		stopServices, err := startServicesToAuthor(c.Context, c.App.ErrWriter, &options.Settings)
		if err != nil {
			return err
		}
		defer stopServices()
	}
	session := openScratchSession(c.Context, &options.Settings, "inspect")
	defer session.Close(nil)

	listing, err := inspectListing(c, session, opening, query)
	if err != nil {
		return errors.New(repl.Explain(session, err))
	}
	if query.Picture {
		var encoded bytes.Buffer
		err := cmp.Or(png.Encode(&encoded, listing.AnnotatedPicture()), os.WriteFile(c.String("screenshot"), encoded.Bytes(), 0o666))
		if err != nil {
			return err
		}
	}
	if c.Bool("json") {
		return printJSON(c.App.Writer, listing.Document())
	}
	_, err = io.WriteString(c.App.Writer, format.Printable(listing.Text(query.Picture)))
	return err
}

func inspectQuery(c *cli.Context) (inspect.Query, error) {
	query := inspect.Query{Text: c.String("filter"), All: c.Bool("all"), Picture: c.IsSet("screenshot")}
	if c.IsSet("role") {
		var known bool
		if query.Role, known = ui.CanonicalRole(c.String("role")); !known {
			return query, fmt.Errorf("unknown role %q%s", c.String("role"), fault.DidYouMean(c.String("role"), ui.RoleNames()))
		}
	}
	if c.IsSet("at") {
		query.At = new(ui.Point)
		if _, err := fmt.Sscanf(c.String("at")+"\n", "%d,%d\n", &query.At.X, &query.At.Y); err != nil {
			return query, fmt.Errorf("--at takes X,Y and got %q", c.String("at"))
		}
	}
	return query, nil
}

func inspectListing(c *cli.Context, session *engine.Session, opening string, query inspect.Query) (inspect.Listing, error) {
	run := statementRunner(session)
	for _, statement := range append([]string{opening}, c.StringSlice("do")...) {
		if err := run(statement); err != nil {
			return inspect.Listing{}, err
		}
	}
	select {
	case <-time.After(time.Duration(*c.Generic("wait").(*duration))):
	case <-session.Context().Done():
	}

	app := session.Current()
	if app != nil {
		query.Hovered = app.Page != nil && c.Bool("pointer")
	}
	if c.Bool("pointer") && !query.Hovered {
		at, pid, err := underPointer(c.Context, resources.DesktopOptions(session.Env().Config()))
		if query.At = &at; err == nil && app == nil {
			err = run(fmt.Sprintf("attach(pid = %d)", pid))
		}
		if err != nil {
			return inspect.Listing{}, err
		}
	}
	return inspect.List(session, query)
}

// attachDesktop attaches to the user's own desktop.
func attachDesktop(ctx context.Context, options desktop.Options) (*desktop.Desktop, error) {
	if !desktop.WouldAttach(options) {
		return nil, errors.New("there is no X desktop to inspect: name the app to start, as in kasmstar inspect -- COMMAND, " +
			"without --pointer")
	}
	return desktop.Open(ctx, options)
}

func underPointer(ctx context.Context, options desktop.Options) (at ui.Point, pid int, err error) {
	attached, err := attachDesktop(ctx, options)
	if err != nil {
		return at, 0, err
	}
	defer attached.Close()
	if at, err = attached.Display.PointerPosition(ctx); err != nil {
		return at, 0, err
	}
	window, err := attached.Display.WindowAt(ctx, at)
	if err != nil || window == nil || window.PID == 0 {
		return at, 0, cmp.Or(err, fmt.Errorf("the pointer is at %d,%d, which is not over any app's window", at.X, at.Y))
	}
	return at, window.PID, nil
}

type windowList struct {
	Windows []listedWindow `json:"windows"`
}

type listedWindow struct {
	Title string `json:"title"`
	PID   int    `json:"pid"`
}

func listWindows(c *cli.Context, options desktop.Options) error {
	attached, err := attachDesktop(c.Context, options)
	if err != nil {
		return err
	}
	defer attached.Close()
	windows, err := attached.VisibleWindows(c.Context)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		all := windowList{Windows: []listedWindow{}}
		for _, w := range windows {
			all.Windows = append(all.Windows, listedWindow{w.Title, w.PID})
		}
		return printJSON(c.App.Writer, all)
	}
	fmt.Fprintf(c.App.Writer, "# %s on the desktop\n", countNoun(len(windows), "window"))
	for _, w := range windows {
		fmt.Fprintf(c.App.Writer, "kasmstar inspect --pid %d  # %q\n", w.PID, w.Title)
	}
	return nil
}
