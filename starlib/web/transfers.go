package web

import (
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/shell"
	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/elements"
	"kasmstar/starlib/host"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

func pageTransferBuiltins() []engine.Builtin {
	return []engine.Builtin{
		kit.Define(decl.Signature{
			Name: "web.upload", Alias: "cdp.upload", Effect: decl.Acts, Offer: decl.Restricted,
			Doc: "Uploads files through a file input, even a hidden one. " +
				"For any other target, it clicks the target and answers the file dialog that opens.",
			Params: []decl.Param{
				kit.TargetParam("The file input, or the element that opens the file dialog."),
				kit.Rest("paths", decl.String, "The paths of the files to upload."),
			},
			Example: "browse(\"data:text/html,<input type=file aria-label=Photo>\")\nfiles.write(files.scratch(\"a.txt\"), \"hi\")\n" +
				`web.upload(by.label("Photo"), files.scratch("a.txt"))`,
		}, upload),
		{Timeout: kit.LaunchTimeout, Run: download, Signature: decl.Signature{
			Name: "web.download", Alias: "cdp.download", Effect: decl.Acts, Offer: decl.Offered, Returns: decl.String,
			Doc: "Downloads a file: it clicks a target, waits for the download, and returns the file's path. " +
				"It also downloads a file that the browser would display, such as a PDF. " +
				"The file has the name that the page gave it, and is deleted when the scenario ends. To keep it, call files.get.",
			Params: []decl.Param{kit.TargetParam("The link or button that starts the download.")},
			Example: "browse(\"data:text/html,<a download=a.txt href='data:,hello'>Get</a>\")\n" +
				"expect(file = web.download(\"Get\"), contains = \"hello\")",
		}},
	}
}

// describeFile returns a file's size and digest, which the record holds in place of its content.
func describeFile(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fault.New(fault.Scenario, "there is no file %s", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fault.New(fault.Scenario, "%w", err)
	}
	defer file.Close()
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	return shell.Copied{Bytes: size, SHA256: digest.Sum(nil)}.String(), err
}

// startTransfer records the call as a file transfer. The transfer counts as successful only if the caller calls done.
func startTransfer(c *engine.Call) (done func(result string)) {
	finished := false
	// The click that starts a transfer sets Sent, but the transfer may still fail.
	c.OnDone(func(error) { c.Sent = finished })
	host.RecordTransfer(c)
	return func(result string) { finished, c.Row.Result = true, result }
}

func upload(c *engine.Call) (starlark.Value, error) {
	if len(c.Rest) == 0 {
		return nil, fault.New(fault.Scenario, "web.upload needs the path of at least one file")
	}
	done := startTransfer(c)
	var paths, digests []string
	for _, given := range c.Rest {
		path, _ := filepath.Abs(decl.TextOf(given)) // if this fails, describeFile reports the file as missing
		digest, err := describeFile(path)
		if err != nil {
			return nil, err
		}
		paths, digests = append(paths, path), append(digests, digest)
	}
	app, tab, err := resources.CurrentTab(c)
	if err != nil {
		return nil, err
	}
	target := c.Target("target")
	var element ui.Element
	var check web.UploadCheck
	err = c.Wait(engine.Goal{Wanted: "one match for " + target.String(), Look: func() (err error) {
		element, _, err = c.FindOne(target)
		if _, missing := engine.AsNotYet(err); missing {
			element, err = findHiddenFileInput(c, target, err)
		}
		if err != nil || element.Ref == "" {
			return err
		}
		return c.Send(app, 0, func(ctx context.Context) (err error) {
			check, err = tab.SetFiles(ctx, element, paths)
			return err
		})
	}})
	if err == nil && check == nil {
		ctx, cancel := kit.CallContext(c)
		defer cancel()
		openDialog := func() error { return elements.ClickTarget(c, target, elements.SingleClick) }
		check, err = tab.ChooseFiles(ctx, element, paths, openDialog)
	}
	if err != nil {
		return nil, resources.ObstacleToFailure(err)
	}
	done(strings.Join(digests, "; "))
	return nil, elements.AwaitReadBack(c, "the input to hold the files", func() error { return elements.AskReadBack(c, app, check) })
}

// findHiddenFileInput repeats a search with hidden elements included, because most styled file inputs are hidden. It returns
// miss unless the only match is a file input.
func findHiddenFileInput(c *engine.Call, target ui.Locator, miss error) (ui.Element, error) {
	if target.Uses(ui.LinkKind.IsPixelLink) {
		return ui.Element{}, miss
	}
	target.IncludeHidden = true
	matches, err := c.Find(target, 1)
	if err != nil || matches.Count != 1 || !strings.EqualFold(matches.Elements[0].Attrs["type"], "file") {
		return ui.Element{}, miss
	}
	return matches.Elements[0], nil
}

func download(c *engine.Call) (starlark.Value, error) {
	done := startTransfer(c)
	_, tab, err := resources.CurrentTab(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	path, err := tab.Download(ctx, func() error { return elements.ClickTarget(c, c.Target("target"), elements.SingleClick) })
	if err != nil {
		return nil, err
	}
	digest, err := describeFile(path)
	if err == nil {
		done(digest)
	}
	return starlark.String(path), err
}
