package elements

import (
	"fmt"
	"os"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/backends/host/shell"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// mostFileBytes bounds the file whose content a condition reads at every look.
const mostFileBytes = 64 << 20

func fileCondition(c *engine.Call) engine.Condition {
	path, absent, traits := c.Text("file"), c.Bool("absent"), traitsOf(c)
	_, listed := c.Value("text").(starlark.Iterable)
	wanted := fmt.Sprintf("the file %s%s", path, with(traits))
	if absent {
		wanted = "no file " + path
	}
	return engine.Condition{Kind: "file", Arg: path, Wanted: wanted, Unannounced: true, Look: func(c *engine.Call) (string, error) {
		if listed {
			return "", fault.New(fault.Scenario, "a file has one text, and text= is a list")
		}
		if c.Row.Backend == report.ViaNone {
			c.Row.Backend = report.ViaShell
		}
		// A file that the last click is about to write is not yet absent.
		if app := c.Apps().Current(); absent && app != nil && app.Alive() {
			if err := c.Send(app, 0, app.Settle); err != nil && app.Alive() {
				return "", err
			}
		}
		return lookAtFile(path, absent, traits)
	}}
}

func lookAtFile(path string, absent bool, traits []trait) (string, error) {
	info, err := os.Stat(path)
	switch {
	case shell.Absent(err) && absent:
		return "no such file", nil
	case shell.Absent(err):
		return "", engine.Unmet("no such file")
	case err != nil:
		return "", fault.New(fault.Environment, "%w", err)
	case absent:
		return "", engine.Unmet("it is there")
	case len(traits) == 0:
		return "it is there", nil
	case !info.Mode().IsRegular():
		return "", engine.Unmet("it is no regular file")
	case info.Size() > mostFileBytes:
		return "", fault.New(fault.Scenario, "%s has over %d MiB, which is too much to compare", path, mostFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", engine.Unmet("%v", err)
	}
	text, err := files.Decode(content)
	if err != nil {
		text = strings.ToValidUTF8(string(content), "\ufffd")
	}
	// The record never holds the content of a file that agrees.
	_, err = judge(ui.Element{Role: "it", Text: text}, traits)
	return fmt.Sprintf("it agrees, with %s", kit.Counted(len(content), "byte", "bytes")), err
}
