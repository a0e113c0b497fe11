package bidi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// Family describes Firefox.
var Family = driver.Family{
	Protocol: "bidi", Package: "firefox-esr", FixesColorScheme: true, Prepare: prepareProfile, Connect: connect,
	RemoveLeftovers: func(string) {}, Advice: advice,
}

func advice(output string) string {
	if strings.Contains(output, "requires the firefox snap") {
		return "it is only Ubuntu's launcher for a snap that is not installed: install Mozilla's Firefox package, or set runner.browser"
	}
	return "if it is a snap, it cannot read its profile in /tmp: set TMPDIR to a folder in your home"
}

// maxScriptBytes is how much of a script IsFirefox reads.
const maxScriptBytes = 64 << 10

// IsFirefox reports whether a program is a Firefox, or a script that starts one. It never runs the program.
func IsFirefox(program string) bool {
	name := strings.ToLower(filepath.Base(program))
	if program == "" || strings.Contains(name, "chrom") || strings.Contains(name, "firefox") {
		return strings.Contains(name, "firefox")
	}
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return false
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), "libxul.so")); err == nil {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxScriptBytes)) // what could be read is enough
	return bytes.HasPrefix(text, []byte("#!")) && startsFirefox.Match(text)
}

// startsFirefox matches the name outside a comment.
var startsFirefox = regexp.MustCompile(`(?im)^[^#\n]*firefox`)

func profileIn(folder string) string { return filepath.Join(folder, "profile") }

// toolbarHeight is more than a window has above its page.
const toolbarHeight = 200

func prepareProfile(folder string, o driver.Options) (args, env []string, err error) {
	profile := profileIn(folder)
	args = []string{"--no-remote", "--profile", profile, "--remote-debugging-port", "0"}
	env = []string{
		"MOZ_CRASHREPORTER_DISABLE=1", "MOZ_APP_DATA=" + folder, "MOZ_LOCAL_APP_DATA=" + folder,
		"MOZ_REMOTE_SETTINGS_DEVTOOLS=1", // without it a release ignores services.settings.server
	}
	// Firefox exits if the home folder is another user's, as in many containers.
	var home unix.Stat_t
	if unix.Stat(cmp.Or(proc.Getenv(o.Env, "HOME"), os.Getenv("HOME")), &home) != nil || int(home.Uid) != os.Geteuid() {
		env = append(env, "HOME="+folder)
	}
	// The browser would make a folder for downloads in the user's home.
	preferences := quietPreferences + drivingPreferences +
		fmt.Sprintf("user_pref('browser.download.folderList', 2);\nuser_pref('browser.download.dir', %q);\n", folder)
	switch {
	case !o.Headed:
		args, preferences = append(args, "--headless"), preferences+headlessPreferences
		env = append(env, fmt.Sprint("MOZ_HEADLESS_WIDTH=", o.Width), fmt.Sprint("MOZ_HEADLESS_HEIGHT=", o.Height+toolbarHeight))
	default:
		args = append(args, "--width", strconv.Itoa(o.Width), "--height", strconv.Itoa(o.Height))
		env = append(env, "GDK_BACKEND="+o.Platform)
	}
	if o.NoSandbox {
		env = append(env, "MOZ_DISABLE_CONTENT_SANDBOX=1")
	}
	if err := os.Mkdir(profile, 0o700); err != nil {
		return nil, nil, err
	}
	preferences += colorSchemePreferences[colorSchemeOf(o)]
	return append(args, driver.BlankPage), env, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600)
}

// colorSchemeOf returns the scheme of a browser's pages, or "" for the desktop's.
func colorSchemeOf(o driver.Options) string {
	if o.Headed {
		return o.ColorScheme
	}
	return cmp.Or(o.ColorScheme, "light")
}

// awaitAddress waits until a browser has written where it listens.
func awaitAddress(ctx context.Context, link driver.Link) (string, error) {
	const interval = 10 * time.Millisecond
	for {
		var server struct {
			Host string `json:"ws_host"`
			Port int    `json:"ws_port"`
		}
		text, err := os.ReadFile(filepath.Join(profileIn(link.Folder), "WebDriverBiDiServer.json"))
		if err == nil && wire.Decode(text, &server) == nil {
			return "ws://" + net.JoinHostPort(server.Host, strconv.Itoa(server.Port)) + "/session", nil
		}
		if _, running := proc.Inspect(link.PID); !running {
			return "", wire.ErrGone
		}
		if err := ui.Sleep(ctx, interval); err != nil {
			return "", err
		}
	}
}
