package elements

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/elements/treetext"
)

const maxTreeFileBytes = 16 << 20

// treeCheck compares the subtree of a target with a stored text.
type treeCheck struct {
	// target is nil for the current window.
	target *ui.Locator
	path   string
}

func treeCondition(c *engine.Call) engine.Condition {
	check := treeCheck{path: c.Env().VariantPath(c.Env().Resolve(c.Text("tree")))}
	if c.Has("target") {
		check.target = new(c.Target("target"))
	}
	return engine.Condition{
		Kind: "tree", Arg: check.path, Wanted: "the tree in " + check.path, Look: check.look,
		Pixels: c.Env().UpdateImages(), // the engine then takes no look of its own, which would write the file
	}
}

// look compares once. Under --update-images it writes the reference if that is missing or differs.
func (t treeCheck) look(c *engine.Call) (string, error) {
	// The agent never updates a reference, because a model must not choose which files are written.
	updating := c.Env().UpdateImages() && c.Row.Actor != "agent"
	stored, err := t.load()
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && !updating:
		return "", fault.New(fault.Scenario, "the reference %s does not exist: run with --update-images to write it", t.path)
	case err != nil && !missing:
		return "", fault.New(fault.Scenario, "the reference cannot be used: %w", err)
	case updating:
		return t.update(c, stored)
	}
	actual, err := t.read(c)
	if err != nil {
		return "", err
	}
	mismatch := treetext.Mismatch(stored, actual)
	if mismatch == "" {
		return "it has the tree in " + t.path, nil
	}
	return "", &engine.NotYet{Reason: "another tree", Seen: mismatch, Explain: func(failure *fault.Error) {
		changes := treetext.Diff(stored, actual, c.Env().Redactor().Text)
		failure.Seen = "another tree (- stored, + actual)" + saveActualTree(c, actual) + "\n" + changes
	}}
}

func (t treeCheck) load() ([]treetext.Line, error) {
	text, err := files.Read(t.path, maxTreeFileBytes)
	if err != nil {
		return nil, err
	}
	lines, err := treetext.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.path, err)
	}
	return lines, nil
}

// read returns the target's lines, with no secret in them.
func (t treeCheck) read(c *engine.Call) ([]treetext.Line, error) {
	var root *ui.Element
	app, err := c.Apps().Require()
	if err == nil && t.target != nil {
		root = new(ui.Element)
		*root, app, err = c.FindOne(*t.target)
	}
	if err != nil {
		return nil, err
	}
	c.Row.Backend = report.Backend(app.Mechanisms().Read)
	subtree, err := c.Subtree(app, root)
	if err != nil {
		return nil, err
	}
	if subtree.Partial != "" {
		return nil, &ui.Obstacle{Reason: "only a part of the tree can be read", Final: fault.New(fault.Scenario,
			"only a part of the tree can be read, so it cannot be compared: %s; give tree= a smaller target", subtree.Partial)}
	}
	return treetext.FromNodes(subtree.Nodes, c.Env().Redactor().Text), nil
}

// update writes the target's tree once it has come to rest, unless the stored lines match it.
func (t treeCheck) update(c *engine.Call, stored []treetext.Line) (string, error) {
	const stableInterval, maxReads = 250 * time.Millisecond, 8
	var actual []treetext.Line
	for reads := 1; ; reads++ {
		now, err := t.read(c)
		if err != nil {
			return "", err
		}
		same := treetext.Mismatch(actual, now) == ""
		if actual = now; same || reads == maxReads {
			break
		}
		if err := ui.Sleep(c.Context(), stableInterval); err != nil {
			return "", err
		}
	}
	if treetext.Mismatch(stored, actual) == "" {
		return "it still has the tree in " + t.path, nil
	}
	text := treetext.Format(treetext.Update(stored, actual))
	if len(text) > maxTreeFileBytes {
		return "", fault.New(fault.Scenario, "the tree has %d bytes, over the limit of %d: give tree= a smaller target",
			len(text), maxTreeFileBytes)
	}
	if err := files.Replace(t.path, []byte(text)); err != nil {
		return "", fault.New(fault.Environment, "writing the reference: %w", err)
	}
	c.Record().Note("wrote the reference " + t.path)
	return "wrote " + t.path, nil
}

// saveActualTree keeps a tree in the record, and returns a message suffix that names the file.
func saveActualTree(c *engine.Call, actual []treetext.Line) string {
	if c.Env().Out() == "" {
		return ""
	}
	file := report.File(fmt.Sprintf("trees/row-%d-actual.txt", c.Row.N))
	if err := c.Record().WriteFile(file, []byte(treetext.Format(actual))); err != nil {
		c.Record().Note(err.Error())
		return ""
	}
	return "; see " + string(file)
}
