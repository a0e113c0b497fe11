package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"go.starlark.net/syntax"

	"kasmstar/engine"
	"kasmstar/engine/run"
)

// appUsage and appFlags are the arguments that tell an authoring command which app to open.
const appUsage = "[URL | -- COMMAND...]"

func appFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "app", Usage: "attach to the running app with this `NAME`"},
		&cli.StringFlag{
			Name:  "window",
			Usage: "attach to the running app whose window matches this `TITLE`, a glob; with --cdp, to the tab with that title",
		},
		&cli.IntFlag{Name: "pid", Usage: "attach to the running app with this process `ID`", DefaultText: "none"},
	}
}

// openingStatement returns the call that opens the command's app, or "" if it names none.
func openingStatement(c *cli.Context) (string, error) {
	var attach []string
	for _, flag := range []string{"app", "window"} {
		if c.IsSet(flag) {
			attach = append(attach, flag+" = "+syntax.Quote(c.String(flag), false))
		}
	}
	if c.IsSet("pid") {
		attach = append(attach, "pid = "+strconv.Itoa(c.Int("pid")))
	}
	words := c.Args().Slice()
	switch {
	case attach != nil && len(words) > 0:
		return "", errors.New("name a running app, or one to start, but not both")
	case len(attach) == 1 && c.IsSet("window") && c.IsSet("cdp"):
		return "web.switch_tab(title = " + syntax.Quote(c.String("window"), false) + ")", nil
	case attach != nil:
		return "attach(" + strings.Join(attach, ", ") + ")", nil
	case len(words) == 0:
		return "", nil
	}
	if address := pageAddress(words[0]); address != "" && len(words) == 1 {
		return fmt.Sprintf("browse(%s)", syntax.Quote(address, false)), nil
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = syntax.Quote(word, false)
	}
	// launch splits a single string into words, which is right unless the string is a file's name.
	if info, _ := os.Stat(words[0]); len(words) == 1 && info == nil {
		return "launch(" + quoted[0] + ")", nil
	}
	return "launch([" + strings.Join(quoted, ", ") + "])", nil
}

// pageAddress returns the URL that a word stands for, or "".
func pageAddress(word string) string {
	if scheme, _, found := strings.Cut(word, ":"); found && slices.Contains([]string{"http", "https", "file", "data", "about"}, scheme) {
		return word
	}
	if path, err := filepath.Abs(word); err == nil && (strings.HasSuffix(word, ".html") || strings.HasSuffix(word, ".htm")) {
		return (&url.URL{Scheme: "file", Path: path}).String()
	}
	return ""
}

// openScratchSession opens a session that keeps no record.
func openScratchSession(ctx context.Context, settings *run.Settings, name string) *engine.Session {
	return engine.Open(ctx, workerRuntime().Options(settings), engine.ScenarioOf(name))
}

// statementRunner returns a function that runs statements. Each statement sees the names that earlier ones set.
func statementRunner(session *engine.Session) func(statement string) error {
	prompt := session.Env().Loader().Prompt(session.Thread(), session.Predeclared(), nil)
	return func(statement string) error {
		entry, err := prompt.Read(statement)
		if err == nil {
			_, err = entry.Run()
		}
		return err
	}
}
