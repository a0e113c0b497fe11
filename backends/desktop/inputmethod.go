package desktop

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/host/bus"
	"kasmstar/backends/host/proc"
)

// noInputMethod holds the variables that choose an input method, each with the value that chooses none.
// To leave them unset is not enough, because a toolkit then asks the desktop.
var noInputMethod = []string{"GTK_IM_MODULE=gtk-im-context-simple", "QT_IM_MODULE=compose", "QT_IM_MODULES=compose", "XMODIFIERS=@im=none"}

// inputMethodTimeout is how long an input method gets to say which engine is active.
const inputMethodTimeout = time.Second

// SetsInputMethod reports whether an environment has a variable that chooses an input method.
func SetsInputMethod(env []string) bool {
	return slices.ContainsFunc(noInputMethod, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return proc.Getenv(env, name) != ""
	})
}

// BypassInputMethod returns the variables that make a new app ignore an attached desktop's input method.
// It returns none if own, the variables that were given for the app, choose one.
func (d *Desktop) BypassInputMethod(own []string) []string {
	// Qt's on-screen keyboard is a part of the app, and passes real keys on.
	if d.private || SetsInputMethod(own) || proc.Getenv(d.env, "QT_IM_MODULE") == "qtvirtualkeyboard" {
		return nil
	}
	return noInputMethod
}

// InputMethodOf names the input method that composes a process's keys now, such as "hangul (IBus)".
// It returns "" if there is none, or only a keyboard layout.
func (d *Desktop) InputMethodOf(ctx context.Context, pid int) string {
	env := proc.Environ(pid)
	ctx, cancel := context.WithTimeout(ctx, inputMethodTimeout)
	defer cancel()
	switch module := inputModule(pid, env); {
	case strings.Contains(module, "ibus"):
		if engine := ibusEngine(ctx, env); engine != "" && !strings.HasPrefix(engine, "xkb:") {
			return engine + " (IBus)"
		}
	case strings.Contains(module, "fcitx") && d.session != nil:
		var engine string
		err := d.session.Object("org.fcitx.Fcitx5", "/controller").
			CallWithContext(ctx, "org.fcitx.Fcitx.Controller1.CurrentInputMethod", dbus.FlagNoAutoStart).Store(&engine)
		if err == nil && engine != "" && !strings.HasPrefix(engine, "keyboard-") {
			return engine + " (Fcitx)"
		}
	}
	return ""
}

// inputModule returns the value of the variable that decides a process's input method.
func inputModule(pid int, env []string) string {
	gtk, qt, xim := proc.Getenv(env, "GTK_IM_MODULE"), proc.Getenv(env, "QT_IM_MODULE"), proc.Getenv(env, "XMODIFIERS")
	if all := gtk + qt + xim; !strings.Contains(all, "ibus") && !strings.Contains(all, "fcitx") {
		return ""
	}
	libraries := proc.Maps(pid)
	switch {
	case strings.Contains(libraries, "XcbQpa.so"):
		return qt
	case !strings.Contains(libraries, "/libgtk-"), gtk == "xim":
		return xim
	}
	return cmp.Or(gtk, xim)
}

// ibusEngine returns the name of IBus's active engine, or "" if IBus does not answer.
func ibusEngine(ctx context.Context, env []string) string {
	for _, address := range ibusAddresses(env) {
		conn, err := bus.Dial(ctx, address)
		if err != nil {
			continue
		}
		var engine dbus.Variant
		err = conn.Object("org.freedesktop.IBus", "/org/freedesktop/IBus").
			CallWithContext(ctx, "org.freedesktop.IBus.GetGlobalEngine", 0).Store(&engine)
		conn.Close()
		// The description of an engine starts with its type, its attachments and its name.
		if fields, _ := engine.Value().([]any); err == nil && len(fields) > 2 {
			name, _ := fields[2].(string)
			return name
		}
	}
	return ""
}

// ibusAddresses lists where IBus may listen. It writes its address to a file that is named after the machine and the display.
func ibusAddresses(env []string) []string {
	if address := proc.Getenv(env, "IBUS_ADDRESS"); address != "" {
		return []string{address}
	}
	_, display, _ := strings.Cut(proc.Getenv(env, "DISPLAY"), ":")
	number, _, _ := strings.Cut(display, ".")
	folder := filepath.Join(cmp.Or(proc.Getenv(env, "XDG_CONFIG_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".config")), "ibus", "bus")
	files, _ := os.ReadDir(folder)
	var addresses []string
	for _, file := range files {
		if strings.HasSuffix(file.Name(), "-"+number) {
			content, _ := os.ReadFile(filepath.Join(folder, file.Name()))
			if address := proc.Getenv(strings.Split(string(content), "\n"), "IBUS_ADDRESS"); strings.HasPrefix(address, "unix:") {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}
