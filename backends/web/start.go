package web

import (
	"context"
	"errors"
	"fmt"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/bidi"
	"kasmstar/backends/web/cdp"
	"kasmstar/backends/web/driver"
)

// Options says how to start a browser.
type Options = driver.Options

// The size of a page when Options gives none.
const (
	DefaultWidth  = 1280
	DefaultHeight = 720
)

// NeedsNoSandbox reports whether Chromium, or an app that is built on it, must be started with --no-sandbox.
func NeedsNoSandbox(setting bool) bool { return cdp.NeedsNoSandbox(setting) }

// Start starts a browser with a fresh profile, and connects to it. With no Options.Program it tries each Chromium on PATH,
// because the first may be unable to run on this machine.
func Start(ctx context.Context, options Options) (*Browser, error) {
	options = complete(options)
	programs, err := findPrograms(options.Program)
	if err != nil {
		return nil, err
	}
	var first error
	for _, program := range programs {
		b, err := startProgram(ctx, program, options)
		if err == nil {
			return b, nil
		}
		if first == nil {
			first = err
		} else if failure, ok := errors.AsType[*fault.Error](first); ok {
			failure.Err = fmt.Errorf("%w; %s did not start either", failure.Err, program)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil, first
}

func startProgram(ctx context.Context, program string, options Options) (*Browser, error) {
	started, err := spawn(program, options)
	if err != nil {
		return nil, err
	}
	b, err := newBrowser(started.family)
	if err != nil {
		started.end()
		return nil, err
	}
	b.options, b.process, b.contexts[""] = options, started, ""
	link := driver.Link{PID: started.PID(), Folder: started.folder, Commands: started.commands, Replies: started.replies, Options: options}
	if b.driver, err = started.family.Connect(ctx, link, b.client()); err != nil {
		if _, isExplained := errors.AsType[*fault.Error](err); !isExplained {
			err = started.startFailure()
		}
		b.Close()
		return nil, err
	}
	return b, nil
}

// Attach connects to a running browser at the address of its DevTools. Closing the Browser leaves it running.
func Attach(ctx context.Context, address string, allowRemote bool) (*Browser, error) {
	b, err := newBrowser(cdp.Family)
	if err != nil {
		return nil, err
	}
	b.contexts[""] = ""
	if b.driver, b.endpoint, err = cdp.Attach(ctx, address, allowRemote, b.client()); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// complete fills in the default size, and drops what the browser does not need, so that more scenarios can share one.
func complete(o Options) Options {
	if o.Width == 0 {
		o.Width, o.Height = DefaultWidth, DefaultHeight
	}
	if !familyOf(o.Program).FixesColorScheme {
		o.ColorScheme = ""
	}
	return o
}

func familyOf(program string) driver.Family {
	if bidi.IsFirefox(program) {
		return bidi.Family
	}
	return cdp.Family
}

// ProtocolOf names the protocol that would drive an Options.Program.
func ProtocolOf(program string) string { return familyOf(program).Protocol }
