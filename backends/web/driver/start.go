package driver

import (
	"context"
	"os"
)

// Options says how to start a browser.
type Options struct {
	// Program is the browser to run. If it is empty, the usual names of Chromium are looked up on PATH.
	Program string
	// Env is the browser's whole environment. For a headed browser it selects the desktop.
	Env    []string
	Headed bool
	// Platform is the ui.Display.Platform of a headed browser's display.
	Platform  string
	NoSandbox bool
	// Width and Height are the viewport of a headless browser, or the window of a headed one.
	Width, Height int
	// ColorScheme is that of the first page, for a browser that has one for all its pages.
	ColorScheme string
}

// PageOptions apply to every tab, frame and worker of one browser context. A zero field leaves the browser's own behaviour.
type PageOptions struct {
	Locale, Timezone, ColorScheme string
	Width, Height                 int
	PixelRatio                    float64
	// Permissions holds names of the Permissions API.
	Permissions []string
	// Credentials holds the answer to an HTTP challenge for each origin that may have one.
	Credentials             map[string]Credentials
	Headers                 map[string]string
	IgnoreCertificateErrors bool
}

// Credentials answer a challenge for HTTP authentication.
type Credentials struct{ User, Password string }

// Family is the browsers that share a protocol, and how to start one.
type Family struct {
	// Protocol names the protocol, as the run's record spells it.
	Protocol string
	// Package is the Debian package that has such a browser.
	Package string
	// UsesPipes is set if the browser reads commands from descriptor 3, and replies on 4.
	UsesPipes bool
	// FixesColorScheme is set if it needs Options.ColorScheme.
	FixesColorScheme bool
	// Prepare fills an empty folder with a fresh profile. It returns the browser's arguments, and what to add to its environment.
	Prepare func(folder string, options Options) (args, env []string, err error)
	// Connect waits until a browser that was started answers.
	Connect func(ctx context.Context, link Link, client Client) (Browser, error)
	// RemoveLeftovers removes what a killed browser has left outside its folder.
	RemoveLeftovers func(folder string)
	// Advice says what to try for a browser that printed this output and did not start.
	Advice func(output string) string
}

// Link leads to a browser that was started. The connection closes the pipes.
type Link struct {
	PID               int
	Folder            string
	Commands, Replies *os.File
	Options           Options
	// IsBorrowed is set if others have used the browser, or will.
	IsBorrowed bool
}

// Client is what a connection needs from package web.
type Client struct {
	Listener Listener
	// Downloads is the folder for downloaded files.
	Downloads string
	Network   Network
}
