package desktop

import (
	"cmp"
	"path/filepath"
	"strings"

	"kasmstar/backends/host/proc"
)

// withAccessibility returns an environment in which toolkits publish their elements on AT-SPI.
func withAccessibility(env []string) []string {
	return proc.With(proc.Without(env, "NO_AT_BRIDGE", "GTK_A11Y"),
		"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "GNOME_ACCESSIBILITY=1", "ACCESSIBILITY_ENABLED=1")
}

// sessionVariables lists the variables that would tie an app to the caller's own session.
const sessionVariables = `AT_SPI_BUS_ADDRESS DBUS_SESSION_BUS_PID DBUS_STARTER_ADDRESS DBUS_STARTER_BUS_TYPE SESSION_MANAGER
	XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_CURRENT_DESKTOP XDG_SESSION_DESKTOP XDG_ACTIVATION_TOKEN
	DESKTOP_SESSION DESKTOP_STARTUP_ID KDE_FULL_SESSION GNOME_DESKTOP_SESSION_ID GNOME_TERMINAL_SERVICE GNOME_TERMINAL_SCREEN
	GTK_IM_MODULE QT_IM_MODULE XMODIFIERS GTK_USE_PORTAL`

// privateEnvironment is the caller's environment, with a home and a session of its own.
func privateEnvironment(env []string, f *folder) []string {
	env = proc.With(proc.Without(env, strings.Fields(sessionVariables)...),
		"HOME="+filepath.Join(f.path, "home"), "TMPDIR="+filepath.Join(f.shortPath, "tmp"),
		"XDG_RUNTIME_DIR="+filepath.Join(f.shortPath, "run"), "DBUS_SESSION_BUS_ADDRESS="+f.busAddress())
	for name, value := range map[string]string{
		"GSETTINGS_BACKEND": "keyfile", // kept in the home, with no daemon
		"GIO_USE_VFS":       "local",
		"GSK_RENDERER":      "cairo", // there is no GPU, and software GL takes seconds to start
		"LANG":              "C.UTF-8",
	} {
		env = proc.With(env, name+"="+cmp.Or(proc.Getenv(env, name), value))
	}
	return env
}

// freshHomeEnvironment is privateEnvironment for an attached desktop, whose buses and sockets the apps must still reach.
// XAUTHORITY is set by then, so the display's cookie is not looked for in the new home.
func freshHomeEnvironment(env []string, f *folder) []string {
	// dconf would write through the session bus to the user's own settings.
	if proc.Getenv(env, "GSETTINGS_BACKEND") == "dconf" {
		env = proc.Without(env, "GSETTINGS_BACKEND")
	}
	fresh := privateEnvironment(env, f)
	for _, name := range []string{"DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS", "XDG_RUNTIME_DIR"} {
		fresh = proc.Without(fresh, name)
		if value := proc.Getenv(env, name); value != "" {
			fresh = proc.With(fresh, name+"="+value)
		}
	}
	return fresh
}

// privateFiles returns the settings files of a new home. They turn off animations and cursor
// blinking, which slow every wait for a stable screen.
func privateFiles() map[string]string {
	const gtk = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
	return map[string]string{
		"tmp/":                                   "",
		"home/.local/share/":                     "",
		"home/.config/gtk-3.0/settings.ini":      gtk,
		"home/.config/gtk-4.0/settings.ini":      gtk,
		"home/.gtkrc-2.0":                        "gtk-enable-animations=0\ngtk-cursor-blink=0\n",
		"home/.config/kdeglobals":                "[KDE]\nAnimationDurationFactor=0\nCursorBlinkRate=0\n",
		"home/.config/glib-2.0/settings/keyfile": "[org/gnome/desktop/interface]\nenable-animations=false\ncursor-blink=false\n",
	}
}
