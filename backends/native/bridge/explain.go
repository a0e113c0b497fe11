package bridge

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/host/proc"
)

// Cause is why a program publishes no elements. The zero Cause is an unknown one.
type Cause struct {
	// Text gives the cause, and the remedy if there is one.
	Text string
	// Lasting is set if waiting will not help.
	Lasting bool
}

// evidence is what /proc shows of a process.
type evidence struct {
	files       string // the paths of the files that it has mapped
	argv, env   []string
	hasChildren bool
}

// Explain says why a process that has a window publishes no elements.
func Explain(pid int) Cause {
	return evidence{proc.Maps(pid), proc.Argv(pid), proc.Environ(pid), len(proc.Descendants(pid)) > 0}.cause()
}

func (e evidence) loads(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(e.files, "/"+name) })
}

func lasting(format string, args ...any) Cause { return Cause{fmt.Sprintf(format, args...), true} }

// cause tries the toolkits that load others first: nearly all of them load GTK, for its themes and dialogs.
func (e evidence) cause() Cause {
	switch {
	case e.loads("resources.pak", "chrome_100_percent.pak"):
		return e.chromiumCause()
	case e.loads("libvclplug_gen") && !e.loads("libvclplug_gtk", "libvclplug_qt", "libvclplug_kf"):
		return office.notLoaded("SAL_USE_VCLPLUGIN=gtk3")
	case e.loads("libglass.so", "libglassgtk"):
		return e.unsupported("JavaFX")
	case e.loads("libawt_xawt.so") && !e.loads("libswt-"):
		return e.javaCause()
	case e.loads("libQt5Gui", "libQt6Gui"):
		return e.qtCause()
	case e.loads("libgtk-4.so", "libgtk-3.so", "libgtk-x11-2.0.so"):
		return e.gtkCause()
	case e.loads("libtk8", "libtk9", "libtcl9tk", "_tkinter"):
		return e.unsupported("Tk")
	case e.loads("libfltk"):
		return e.unsupported("FLTK")
	case e.loads("libXt.so"):
		return e.unsupported("plain X")
	case e.loads("libX11.so", "libxcb.so") && !e.loads("libatk-", "libatspi"):
		// It may have a bridge of its own built in.
		return Cause{Text: "it seems to draw with plain X, which has no accessibility"}
	}
	return Cause{}
}

// unsupported is not lasting for a program with children. A terminal or a launcher may be about to show another app's window.
func (e evidence) unsupported(toolkit string) Cause {
	return Cause{"it uses " + toolkit + ", which has no accessibility on Linux", !e.hasChildren}
}

func (b Bridge) notLoaded(setting string) Cause {
	if b.Find() == nil {
		return lasting("%s needs an accessibility bridge: install %s (Debian)", b.Apps, b.Packages)
	}
	return lasting("it started without the accessibility bridge of %s: start it with %s", b.Apps, setting)
}

func (e evidence) chromiumCause() Cause {
	const flag = "--force-renderer-accessibility"
	if strings.Contains(strings.Join(e.argv, " "), flag) {
		return e.switchedOff()
	}
	return lasting("it is built on Chromium: launch it with cdp = True to drive its page, or add %s to its command", flag)
}

func (e evidence) javaCause() Cause {
	if e.loads("libatk-wrapper.so") {
		return Cause{}
	}
	if strings.Contains(proc.Getenv(e.env, javaVariable), javaLoaderName) {
		return lasting("its Java runtime did not load the accessibility bridge: use one that has the module java.management")
	}
	return java.notLoaded(fmt.Sprintf("%s=%q", javaVariable, strings.Join(javaOptions("org.GNOME.Accessibility.AtkWrapper"), " ")))
}

func (e evidence) qtCause() Cause {
	const variable = "QT_LINUX_ACCESSIBILITY_ALWAYS_ON"
	if isSet(e.env, variable) && e.loads("libQt5WaylandClient") {
		return Cause{Text: "some builds of Qt 5 have no accessibility on Wayland: run it with --display x11"}
	}
	if isSet(e.env, variable) {
		return Cause{}
	}
	return lasting("it is a Qt app that started while accessibility was off: start it again with %s=1, or with launch", variable)
}

func (e evidence) gtkCause() Cause {
	backend := proc.Getenv(e.env, "GTK_A11Y")
	switch off := e.switchedOff(); {
	case e.loads("libgtk-4.so") && backend != "" && backend != "atspi":
		return lasting("GTK_A11Y=%s switches its accessibility off: start it without that variable", backend)
	case e.loads("libgtk-4.so"):
		return Cause{}
	case off.Lasting:
		return off
	case e.loads("libxul.so") && proc.Getenv(e.env, "GNOME_ACCESSIBILITY") != "1":
		return lasting("it is built on Firefox, and started while accessibility was off: start it again with GNOME_ACCESSIBILITY=1")
	case e.loads("libgtk-x11-2.0.so") && (!e.loads("libgail.so") || !e.loads("libatk-bridge.so")):
		return gtk2.notLoaded("GTK2_MODULES=gail:atk-bridge")
	}
	return Cause{}
}

// switchedOff checks the variable that every bridge that is built on ATK obeys.
func (e evidence) switchedOff() Cause {
	if proc.Getenv(e.env, "NO_AT_BRIDGE") == "1" {
		return lasting("NO_AT_BRIDGE=1 switches its accessibility off: start it without that variable")
	}
	return Cause{}
}
