//go:build apps

package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// containerStart starts the parts of a desktop one by one, as a Kasm image's start-up
// script does, and relaunches the app whenever it ends. No port is opened.
const containerStart = `
export TMPDIR="$HOME"
xauth -q add "$DISPLAY" . "$(mcookie)"
Xtigervnc "$DISPLAY" -auth "$HOME/.Xauthority" -nolisten tcp -localhost -rfbport -1 -rfbunixpath "$HOME/vnc" \
	-SecurityTypes None -geometry 1280x900 -depth "$DEPTH" &
until xdpyinfo >/dev/null 2>&1; do sleep 0.1; done
sleep 0.5
exec dbus-run-session -- sh -c '
	sleep 0.5
	xfwm4 &
	until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q window; do sleep 0.1; done
	while :; do "$@"; sleep 1; done' sh "$@"
`

// unprivileged starts a program as a user who is not root.
func unprivileged(w *world, program string, args ...string) *child {
	const nobody = 65534
	cmd := w.Command(program, args...)
	if os.Geteuid() == 0 {
		must(w.t, filepath.WalkDir(filepath.Dir(w.Dir), func(path string, _ fs.DirEntry, _ error) error {
			_ = os.Lchown(path, nobody, nobody) // a running app's files come and go
			return nil
		}))
		if cmd.SysProcAttr == nil {
			cmd.SysProcAttr = &syscall.SysProcAttr{}
		}
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return w.Spawn(cmd)
}

func TestAsInAKasmContainer(t *testing.T) {
	for toolkit, depth := range map[apptest.Toolkit]string{apptest.GTK3: "24", apptest.GTK4: "24", apptest.Qt5: "16"} {
		t.Run(string(toolkit), func(t *testing.T) {
			w := newWorld(t)
			binary, err := os.ReadFile(w.Binary)
			must(t, err)
			must(t, os.Chmod(w.WriteBytes("kasmstar", binary), 0o755))
			run := func(script string, flags ...string) *child {
				c := unprivileged(w, w.Path("kasmstar"), append([]string{"run", w.Write("case.star", script), "--out", w.Out}, flags...)...)
				c.Out = w.Out
				return c
			}
			w.Env["DISPLAY"], w.Env["DEPTH"], w.Env["GSK_RENDERER"] = fmt.Sprint(":", 52000+rand.N(7000)), depth, "cairo"
			argv := w.nameShop(toolkit)

			first := run(`
				attach(window = "Shop")
				for i in range(1, 21):
				    click("Add", expect = "Items: %d" % i)
				click(by.label("Name"))
				press_key("ctrl+a")
				type_text("Zoë @€ 中😀")
				expect(by.label("Name"), value = "Zoë @€ 中😀")
				set_checked("Agree")
				select(by.label("Size"), "Large")
				click_menu("File", "Export", "As CSV...")
				click("Ask")
				click(by.window("Question").role("button", "Yes"))
				moved = desktop.move_window("Shop", 60, 80).rect
				expect_equal((moved.x, moved.y), (60, 80))
				shell.run("xrandr -s 1024x768")
				expect_equal(desktop.size(), (1024, 768))
				screenshot("smaller")
				click("Add", expect = "Items: 21")

				clipboard.set("from the board")
				editor = launch("mousepad")
				press_key("ctrl+v", expect = until(by.role("textbox"), text = "from the board"))
				expect_equal(desktop.resize_window("*Mousepad", 500, 400).rect.w, 500)
				editor.close()
			`, "--video")
			unprivileged(w, "sh", append([]string{"-c", containerStart, "sh"}, argv...)...)
			r := first.Finish(report.Pass)
			same(t, "notes", r.Notes, nil)
			same(t, "videos, one for each size of the screen", len(r.Videos), 2)

			has(t, run(`
				attach(window = "Shop")
				click("Crash")
				expect("Items: 0", timeout = 30)
			`).Finish(report.AppFailed).Why(), "crashed")
			run(`
				launch($SHOP)
				click("Add", expect = "Items: 1")
			`, "--desktop", "private").Finish(report.Pass)
		})
	}
}
