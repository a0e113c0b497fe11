package cdp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"

	"kasmstar/backends/web/driver"
)

// Family describes Chromium and the browsers that are built on it.
var Family = driver.Family{
	Protocol: "cdp", Package: "chromium", UsesPipes: true, Prepare: prepareProfile, RemoveLeftovers: removeSocket, Advice: advice,
	Connect: func(ctx context.Context, link driver.Link, client driver.Client) (driver.Browser, error) {
		return connect(ctx, chromedp.NewPipeConn(link.Replies, link.Commands), &link, client)
	},
}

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

// NeedsNoSandbox reports whether a browser must be started with --no-sandbox.
// That is so if the setting is on, and for root, since Chromium otherwise refuses to run as root.
func NeedsNoSandbox(setting bool) bool { return setting || os.Geteuid() == 0 }

func flagsOf(o driver.Options, profile string) []string {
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

func profileIn(folder string) string { return filepath.Join(folder, "profile") }

func prepareProfile(folder string, options driver.Options) (args, env []string, err error) {
	user := filepath.Join(profileIn(folder), "Default")
	if err := os.MkdirAll(user, 0o700); err != nil {
		return nil, nil, err
	}
	// Crash reports go under the configuration folder, whatever the profile is.
	env = []string{"CHROME_CONFIG_HOME=" + folder}
	return flagsOf(options, profileIn(folder)), env, os.WriteFile(filepath.Join(user, "Preferences"), []byte(preferences), 0o600)
}

func removeSocket(folder string) {
	if socket, err := os.Readlink(filepath.Join(profileIn(folder), "SingletonSocket")); err == nil {
		parent := filepath.Dir(socket)
		for _, path := range []string{socket, filepath.Join(parent, "SingletonCookie"), parent} {
			os.Remove(path)
		}
	}
}

func advice(output string) string {
	switch {
	case strings.Contains(output, "requires the chromium snap"):
		return "it is only Ubuntu's launcher for a snap that is not installed: install Google Chrome, or set runner.browser"
	case regexp.MustCompile(`No usable sandbox|SUID sandbox helper|Failed to move to new namespace`).MatchString(output):
		return "its sandbox is not available. On Ubuntu 23.10 or later, AppArmor blocks the sandbox of a downloaded Chromium: " +
			"install Google Chrome. On Debian, install chromium-sandbox. In a container, or as a last resort, " +
			"set runner.no_sandbox (KASM_RUNTIME_RUNNER_NO_SANDBOX=true)"
	}
	return "check that it runs from a terminal, or set runner.browser to Chromium, Chrome or Firefox"
}
