package e2e

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestRecordingStartsFromAFreshHome(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Desktop()
	w.Write("home/.config/welcomed", "")
	w.Env["HOME"], w.Env["XDG_CONFIG_HOME"], w.Env["GSETTINGS_BACKEND"] = w.Path("home"), w.Path("home/.config"), "dconf"
	delete(w.Env, "XAUTHORITY")
	record := func(flags ...string) (seen, console string) {
		const app = `(env; ls "${XDG_CONFIG_HOME:-$HOME/.config}") > seen; exec xterm`
		recorder := startRecorder(w, append(flags, "--force", "-o", "recorded.star", "--", "sh", "-c", app)...)
		recorder.Signal(syscall.SIGINT)
		same(t, "the recorder's exit code", recorder.Wait(), 0)
		recorder.LeftNothing()
		seen = "\n" + w.Read("seen")
		for _, name := range []string{"DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"} {
			has(t, seen, "\n"+name+"="+w.Env[name]+"\n")
		}
		has(t, seen, "\nXAUTHORITY="+filepath.Join(w.Env["HOME"], ".Xauthority")+"\n")
		return seen, recorder.Console.String()
	}

	seen, console := record()
	has(t, seen, "\ngtk-3.0\n", "\nGSETTINGS_BACKEND=keyfile\n")
	lacks(t, seen, "\nwelcomed\n", "\nHOME="+w.Env["HOME"]+"\n")
	has(t, console, "fresh home", "kasmstar run --desktop private recorded.star")

	seen, console = record("--desktop", "attach")
	has(t, seen, "\nwelcomed\n", "\nHOME="+w.Env["HOME"]+"\n")
	lacks(t, console, "fresh home", "--desktop private")
}
