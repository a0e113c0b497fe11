package cdp

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// Options says how to start a browser.
type Options struct {
	// Program is the browser to run. If it is empty, the usual names are looked up on PATH.
	Program string
	// Env is the browser's whole environment. For a headed browser it selects the desktop.
	Env    []string
	Headed bool
	// Platform is the ui.Display.Platform of a headed browser's display.
	Platform  string
	NoSandbox bool
	// Width and Height are the viewport of a headless browser, or the window of a headed one.
	Width, Height int
}

// The size of a page when Options gives none.
const (
	DefaultWidth  = 1280
	DefaultHeight = 720
)

var programNames = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"}

// quietFlags turn off the browser's own network traffic, prompts and background work.
var quietFlags = []string{
	"--no-first-run", "--no-default-browser-check", "--disable-background-networking", "--disable-component-update",
	"--disable-sync", "--disable-default-apps", "--disable-breakpad", "--disable-client-side-phishing-detection",
	"--disable-component-extensions-with-background-pages", "--disable-domain-reliability", "--no-pings",
	"--disable-field-trial-config", "--disable-search-engine-choice-screen", "--no-service-autorun",
	"--metrics-recording-only", "--password-store=basic", "--disable-hang-monitor", "--disable-prompt-on-repost",
	"--disable-popup-blocking", "--disable-dev-shm-usage", "--disable-back-forward-cache",
	// A page is not throttled in the background, and accepts input before its first paint.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding", "--disable-ipc-flooding-protection", "--allow-pre-commit-input",
	// Screenshots are the same from run to run.
	"--force-color-profile=srgb", "--force-device-scale-factor=1", "--disable-smooth-scrolling",
	// This saves starting one process.
	"--enable-features=NetworkServiceInProcess2",
	"--disable-features=" + strings.Join([]string{
		"Translate", "MediaRouter", "DialMediaRouteProvider", "GlobalMediaControls", "OptimizationHints", "LensOverlay",
		"AutofillServerCommunication", "NetworkTimeServiceQuerying", "HttpsUpgrades", "PaintHolding",
		"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "SpareRendererForSitePerProcess",
	}, ","),
}

var headlessFlags = []string{
	"--headless", "--hide-scrollbars", "--mute-audio", "--disable-extensions",
	// Without this a page detects no mouse, and shows its touch layout.
	"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
}

// preferences turns off the password manager, whose bubbles would take the keyboard from a headed page, and printing,
// whose preview would freeze the page.
const preferences = `{"credentials_enable_service":false,"profile":{"password_manager_leak_detection":false},` +
	`"autofill":{"profile_enabled":false,"credit_card_enabled":false},"printing":{"enabled":false}}`

// Start starts a browser with a fresh profile, and connects to it over a pipe.
func Start(ctx context.Context, options Options) (*Browser, error) {
	options = options.withSize()
	started, err := spawn(options)
	if err != nil {
		return nil, err
	}
	b, err := newBrowser()
	if err != nil {
		started.end()
		return nil, err
	}
	b.options, b.process = options, started
	if err := b.connect(ctx, chromedp.NewPipeConn(started.replies, started.commands)); err != nil {
		err = started.startFailure(options)
		b.Close()
		return nil, err
	}
	return b, nil
}

func (o Options) withSize() Options {
	if o.Width == 0 {
		o.Width, o.Height = DefaultWidth, DefaultHeight
	}
	return o
}

func findProgram(given string) (string, error) {
	if given != "" {
		return proc.Find(given, "chromium", "runner.browser")
	}
	for _, name := range programNames {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fault.MissingProgram("Chromium or Chrome", "chromium", "runner.browser")
}

// NeedsNoSandbox reports whether a browser must be started with --no-sandbox.
// That is so if the setting is on, and for root, since Chromium otherwise refuses to run as root.
func NeedsNoSandbox(setting bool) bool { return setting || os.Geteuid() == 0 }

func (o Options) flags(profile string) []string {
	flags := slices.Concat(quietFlags, []string{
		"--remote-debugging-pipe", "--no-startup-window", "--user-data-dir=" + profile,
		fmt.Sprintf("--window-size=%d,%d", o.Width, o.Height),
	})
	if NeedsNoSandbox(o.NoSandbox) {
		flags = append(flags, "--no-sandbox")
	}
	if !o.Headed {
		return append(flags, headlessFlags...)
	}
	// --test-type hides the bars that warn about flags, which would move the page as they slide in.
	// Chromium keeps GTK 3 dialogs off the accessibility bus, so GTK 4 is requested. It falls back to GTK 3 if that is missing.
	return append(flags, "--ozone-platform="+o.Platform, "--window-position=0,0", "--test-type", "--gtk-version=4")
}
