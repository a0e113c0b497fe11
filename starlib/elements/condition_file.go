package elements

import (
	"fmt"
	"os"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/backends/host/shell"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// maxFileBytes limits the size of a file whose content is checked, because the file is read at every look.
const maxFileBytes = 64 << 20

func fileCondition(c *engine.Call) engine.Condition {
	path, absent, matchers := c.Text("file"), c.Bool("absent"), matchersOf(c)
	hasTexts := hasTextList(c)
	wanted := fmt.Sprintf("the file %s%s", path, describeMatchers(matchers))
	if absent {
		wanted = "no file " + path
	}
	condition := engine.Condition{Kind: "file", Arg: path, Wanted: wanted, FastPoll: true, Absent: absent}
	condition.Look = func(c *engine.Call) (string, error) {
		if hasTexts {
			return "", fault.New(fault.Scenario, "text= is a list, but a file has only one text: pass a string")
		}
		if c.Row.Backend == report.ViaNone {
			c.Row.Backend = report.ViaShell
		}
		// Let the app handle its input first. The last click may be about to create the file.
		if app := c.Apps().Current(); absent && app != nil && app.Alive() {
			if err := c.Send(app, 0, app.Settle); err != nil && app.Alive() {
				return "", err
			}
		}
		if info, err := os.Stat(path); err == nil {
			c.NoteEvidence(fmt.Sprint(info.ModTime(), info.Size()))
		}
		return lookAtFile(path, absent, matchers)
	}
	return condition
}

func lookAtFile(path string, absent bool, matchers []matcher) (string, error) {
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
	case len(matchers) == 0:
		return "it is there", nil
	case !info.Mode().IsRegular():
		return "", engine.Unmet("it is not a regular file")
	case info.Size() > maxFileBytes:
		return "", fault.New(fault.Scenario, "%s has over %d MiB, which is too much to compare", path, maxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", engine.Unmet("%v", err)
	}
	text, err := files.Decode(content)
	if err != nil {
		text = strings.ToValidUTF8(string(content), "\ufffd")
	}
	// When the file matches, the record gets only its size, never its content.
	_, err = matchElement(ui.Element{Role: "it", Text: text}, matchers)
	return fmt.Sprintf("it matches, with %s", kit.Pluralize(len(content), "byte", "bytes")), err
}
