package desktop

import (
	"cmp"
	"path/filepath"
	"strings"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/host/proc"
)

// onDisplay returns an environment in which toolkits use a display and show themselves to AT-SPI.
func onDisplay(env []string, display x11.Display) []string {
	return proc.With(proc.Without(env, "WAYLAND_DISPLAY", "NO_AT_BRIDGE", "GTK_A11Y"),
		"DISPLAY="+display.Name, "XAUTHORITY="+display.Authority,
		"XDG_SESSION_TYPE=x11", "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb",
		"QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "GNOME_ACCESSIBILITY=1", "ACCESSIBILITY_ENABLED=1")
}

// sessionVariables would tie an app to the caller's own session.
const sessionVariables = `AT_SPI_BUS_ADDRESS DBUS_SESSION_BUS_PID DBUS_STARTER_ADDRESS DBUS_STARTER_BUS_TYPE SESSION_MANAGER
	XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME XDG_CURRENT_DESKTOP XDG_SESSION_DESKTOP XDG_ACTIVATION_TOKEN
	DESKTOP_SESSION DESKTOP_STARTUP_ID KDE_FULL_SESSION GNOME_DESKTOP_SESSION_ID GNOME_TERMINAL_SERVICE GNOME_TERMINAL_SCREEN
	GTK_IM_MODULE QT_IM_MODULE XMODIFIERS GTK_USE_PORTAL`

// privateEnvironment is the caller's environment, with a home and a session of its own.
func privateEnvironment(env []string, f *folder) []string {
	env = proc.With(proc.Without(env, strings.Fields(sessionVariables)...),
		"HOME="+filepath.Join(f.path, "home"), "TMPDIR="+filepath.Join(f.short, "tmp"), "XDG_RUNTIME_DIR="+filepath.Join(f.short, "run"),
		"DBUS_SESSION_BUS_ADDRESS="+f.busAddress())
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

// privateFiles are a new home's settings. What moves by itself slows every wait for a still screen.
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
		"home/.config/openbox/rc.xml":            openboxSettings,
	}
}

// openboxSettings leave out the usual shortcuts, which would take keys from the
// app, and the other workspaces, to which a turn of the wheel would switch.
const openboxSettings = `<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <desktops><number>1</number></desktops>
  <theme><animateIconify>no</animateIconify></theme>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <resize><popupShow>Never</popupShow></resize>
  <keyboard>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
  </keyboard>
  <mouse>
    <context name="Client">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Middle" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Right Bottom Left TRCorner BRCorner BLCorner TLCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
    <context name="Maximize"><mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind></context>
    <context name="Iconify"><mousebind button="Left" action="Click"><action name="Iconify"/></mousebind></context>
  </mouse>
</openbox_config>
`
