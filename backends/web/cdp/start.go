package cdp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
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
	program, err := findProgram(options.Program)
	if err != nil {
		return nil, err
	}
	if options.Width == 0 {
		options.Width, options.Height = DefaultWidth, DefaultHeight
	}
	b, err := newBrowser()
	if err != nil {
		return nil, err
	}
	b.options = options
	transport, err := b.spawn(program)
	if err == nil {
		err = b.connect(ctx, transport)
	}
	if err != nil {
		err = b.startFailure(program, err)
		b.Close()
		return nil, err
	}
	return b, nil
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

func (b *Browser) spawn(program string) (chromedp.Transport, error) {
	profile := filepath.Join(b.folder, "profile")
	if err := os.MkdirAll(filepath.Join(profile, "Default"), 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(profile, "Default", "Preferences"), []byte(preferences), 0o600); err != nil {
		return nil, err
	}
	env, err := b.environment()
	if err != nil {
		return nil, err
	}
	commands, toBrowser, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer commands.Close()
	fromBrowser, replies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, toBrowser.Close())
	}
	defer replies.Close()
	transport := chromedp.NewPipeConn(fromBrowser, toBrowser)

	b.process, err = proc.Start(proc.Spec{
		Argv: append([]string{program}, b.options.flags(profile)...), Env: env,
		Files: []*os.File{commands, replies}, Keep: 16 << 10, DieWithParent: true,
	})
	if err != nil {
		return nil, errors.Join(err, transport.Close())
	}
	b.profile = profile
	return transport, nil
}

func (b *Browser) environment() ([]string, error) {
	env := b.options.Env
	if env == nil {
		env = os.Environ()
	}
	// Crash reports go under the configuration folder, whatever the profile is.
	env = proc.With(env, "CHROME_CONFIG_HOME="+b.folder)
	if !b.options.Headed {
		env = proc.Without(env, "DISPLAY", "WAYLAND_DISPLAY")
	}
	// The browser makes a socket in its temporary folder, and exits if the path is too long.
	if temp := proc.Getenv(env, "TMPDIR"); temp != "" && !proc.SuitsSockets(temp) {
		var err error
		if b.openFolder, err = os.Open(b.folder); err != nil {
			return nil, err
		}
		env = proc.With(env, "TMPDIR="+proc.ShortPath(b.openFolder))
	}
	return env, nil
}

// exitTimeout is how long a browser that failed to connect is given to exit.
const exitTimeout = time.Second

func (b *Browser) startFailure(program string, cause error) error {
	if b.process == nil {
		return fault.New(fault.Environment, "%s did not start: %w", program, cause)
	}
	outcome := "did not answer in time"
	select {
	case <-b.process.Done():
		outcome = b.process.Status().String()
	case <-time.After(exitTimeout):
	}
	output := b.process.Output()
	advice := "check that runner.browser names Chromium or Chrome"
	if !NeedsNoSandbox(b.options.NoSandbox) {
		advice = "in a container it may need runner.no_sandbox (KASM_RUNTIME_RUNNER_NO_SANDBOX=true)"
	}
	failure := fault.New(fault.Environment, "the browser %s %s while starting; %s", program, outcome, advice)
	failure.Seen = failureReason(output)
	return failure
}

// failureReason returns the part of a browser's output that says why it exited: the FATAL line, or else the last lines.
func failureReason(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "FATAL") }); at >= 0 {
		return ui.Normalize(lines[at])
	}
	return ui.Normalize(strings.Join(lines[max(0, len(lines)-3):], " "))
}

// removeSocketFolder removes what a killed browser leaves in the temporary folder.
func removeSocketFolder(profile string) {
	if socket, err := os.Readlink(filepath.Join(profile, "SingletonSocket")); err == nil {
		folder := filepath.Dir(socket)
		for _, path := range []string{socket, filepath.Join(folder, "SingletonCookie"), folder} {
			os.Remove(path)
		}
	}
}
