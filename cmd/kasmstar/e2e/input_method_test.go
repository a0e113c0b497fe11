//go:build apps

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

func TestAppsTypeWithAnInputMethod(t *testing.T) {
	w := newWorld(t)
	w.Desktop()
	w.Env["GTK_IM_MODULE"], w.Env["XMODIFIERS"], w.Env["GSETTINGS_BACKEND"] = "ibus", "@im=ibus", "keyfile"
	w.Env["XDG_CONFIG_HOME"] = w.Path("config")
	w.Write("config/glib-2.0/settings/keyfile", "[org/freedesktop/ibus/engine/hangul]\ninitial-input-mode='hangul'\n")
	w.Spawn(w.Command("ibus-daemon", "--panel=disable", "--config=/usr/libexec/ibus-memconf", "--emoji-extension=disable"))
	choose := func(engine string) {
		w.Await("the engine "+engine, func() bool {
			_ = w.Command("ibus", "engine", engine).Run() // it also fails when only its keyboard layout could not be set
			active, _ := w.Command("ibus", "engine").Output()
			return string(active) == engine+"\n"
		})
	}
	choose("hangul")
	const typing = "click(\"Note\")\ntype_text(\"hello\")\nclick(\"Save\")\n"
	r := w.Run(report.Pass, launchValues(w, apptest.GTK3, false)+typing)
	same(t, "what a launched app received", w.Events(), []string{"Note=hello"})
	same(t, "its row", r.Row("type_text").Result, "typed")

	w.Spawn(w.Command(apptest.Python(apptest.GTK3), testdataPath("native", "values.py"), "gtk3", w.Names["LOG"]))
	const attach = "attach(window = \"Values\")\n"
	r = w.Run(report.AppFailed, attach+typing+`fill("Note", "hello", timeout = 1)`)
	has(t, r.Row("type_text").Result, "the keys went through the input method hangul (IBus)")
	has(t, r.Why(), "input method hangul")
	if len(r.Warnings) == 0 || r.Warnings[0].Code != report.InputMethod {
		t.Errorf("the warnings are %v", r.Warnings)
	}

	choose("xkb:us::eng")
	r = w.Run(report.Pass, attach+`fill("Note", "")`+"\n"+typing)
	same(t, "the warnings with a plain layout", len(r.Warnings), 0)
	same(t, "the row with a plain layout", r.Row("type_text").Result, "typed")
}

func TestAppsRunAsAUserWithNoName(t *testing.T) {
	for _, display := range []string{"x11", "wayland"} {
		t.Run(display, func(t *testing.T) { runAsAUserWithNoName(t, display) })
	}
}

func runAsAUserWithNoName(t *testing.T, display string) {
	const stranger = 54321
	w := newWorld(t)
	w.Env[displaySetting] = display
	binary, err := os.ReadFile(w.Binary)
	must(t, err)
	must(t, os.Chmod(w.WriteBytes("kasmstar", binary), 0o755))
	w.nameShop(apptest.GTK3)
	scenario := w.Write("case.star", "launch($SHOP)\nclick(\"Add\", expect = \"Items: 1\")")
	cmd := w.Command(w.Path("kasmstar"), "run", scenario, "--out", w.Out)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		must(t, filepath.WalkDir(filepath.Dir(w.Dir), func(path string, _ fs.DirEntry, _ error) error {
			return os.Lchown(path, stranger, stranger)
		}))
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: stranger, Gid: stranger}
	} else { // an ordinary user can take another id only in a user namespace
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: stranger, HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: stranger, HostID: os.Getegid(), Size: 1}}
	}
	run := w.Spawn(cmd)
	run.Out = w.Out
	run.Finish(report.Pass)
}
