package wayland

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// FindCompositor returns the path of sway, or of the program that the setting names instead.
func FindCompositor(setting string) (string, error) {
	return proc.Find(cmp.Or(setting, "sway"), "sway", "runner.sway")
}

// FindXwayland returns the path of Xwayland, which only X11 apps need.
func FindXwayland() (string, error) { return proc.Find("Xwayland", "xwayland", "") }

// ServerOptions says how to run a private compositor.
type ServerOptions struct {
	// Sway and Xwayland are the programs' paths. Xwayland may be "".
	Sway, Xwayland string
	// Folder is the desktop's folder, in which the caller writes Files. SocketFolder is a path to it that suits a socket.
	Folder, SocketFolder string
	Width, Height        int
}

// Server is a private sway.
type Server struct {
	options ServerOptions
	sway    *proc.Service // nil until Start
	// lifeline is the pipe that watchScript reads.
	lifeline *os.File
	// x names Xwayland's display once sway has chosen one.
	x               x11.Display
	releaseDisplays func()
	// isRoot is set if sway had to be started as root.
	isRoot bool
}

// NewServer starts nothing.
func NewServer(options ServerOptions) *Server {
	return &Server{options: options, x: x11.Display{Authority: filepath.Join(options.Folder, "xauth")}, releaseDisplays: func() {}}
}

func (s *Server) appSocket() string { return filepath.Join(s.options.SocketFolder, "run", "wayland-0") }

// Environ returns an environment in which toolkits use this compositor. After Connect it also names Xwayland's display, which a
// toolkit uses only if it cannot be a Wayland client.
func (s *Server) Environ(env []string) []string {
	env = proc.With(proc.Without(env, "DISPLAY", "XAUTHORITY", "WAYLAND_SOCKET", "SWAYSOCK", "I3SOCK"),
		"WAYLAND_DISPLAY="+s.appSocket(), "XDG_SESSION_TYPE=wayland", "GDK_BACKEND=wayland,x11", "QT_QPA_PLATFORM=wayland;xcb",
		"MOZ_ENABLE_WAYLAND=1", "ELECTRON_OZONE_PLATFORM_HINT=wayland")
	if s.x.Name == "" {
		return env
	}
	// Without the last, Java waits for a frame that sway never gives a window.
	return proc.With(env, "DISPLAY="+s.x.Name, "XAUTHORITY="+s.x.Authority, "_JAVA_AWT_WM_NONREPARENTING=1")
}

// swaySettings makes every window float, as on a usual desktop. Keys do not repeat, because the number of repeats would depend on
// the machine's speed.
const swaySettings = `xwayland %s
swaybg_command -
swaynag_command -
output HEADLESS-1 mode %dx%d
default_border none
default_floating_border none
floating_minimum_size 1 x 1
focus_follows_mouse no
focus_on_window_activation focus
popup_during_fullscreen leave_fullscreen
mouse_warping none
for_window [shell=".*"] floating enable
input * repeat_rate 0
bindsym Mod1+F4 kill
bindsym Mod1+Tab focus next
exec sh /proc/self/fd/4/watch
`

// watchScript says that sway is ready, and ends it when the pipe from this process closes. sway handles each signal only once, and
// the kernel would send its signal for a dead parent once for each thread. That kills sway before it has removed its X socket.
const watchScript = `echo $WAYLAND_DISPLAY $DISPLAY >&3
read -r sway <&5
read -r _ <&5
kill -INT "$sway"
`

// Files returns sway's settings, by their paths in the desktop's folder.
func (s *Server) Files() map[string]string {
	xwayland := "enable"
	if s.options.Xwayland == "" {
		xwayland = "disable"
	}
	return map[string]string{
		"run/": "", "xauth": x11.NewAuthority(),
		"sway/config":   fmt.Sprintf(swaySettings, xwayland, s.options.Width, s.options.Height),
		"sway/watch":    watchScript,
		"sway/Xwayland": xwaylandWrapper(s.options.Xwayland, s.x.Authority),
		// A headless sway draws the cursor into every screenshot, unless it is empty.
		"sway/default/cursors/left_ptr": emptyCursor(), "sway/default/cursors/default": emptyCursor(),
	}
}

// emptyCursor returns an Xcursor file with one transparent pixel.
func emptyCursor() string {
	const version, imageChunk, size = 0x10000, 0xfffd0002, 24
	file := []byte("Xcur")
	for _, word := range []uint32{
		16, version, 1, // the header's length, and the number of entries
		imageChunk, size, 28, // the entry, with its offset
		36, imageChunk, size, 1, 1, 1, 0, 0, 0, // the image's header: its length, version, size, hot spot and delay
		0,
	} {
		file = binary.LittleEndian.AppendUint32(file, word)
	}
	return string(file)
}

// Start starts sway, and does not wait for it.
func (s *Server) Start(env []string) error {
	path := filepath.Join(s.options.Folder, "sway")
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	// sway may run as another user, and tests these without the access to files that it is given.
	if err := cmp.Or(folder.Chmod(0o755), os.Chmod(filepath.Join(path, "Xwayland"), 0o755)); err != nil {
		return err
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	s.lifeline = lifeline
	const inherited = "/proc/self/fd/4" // short enough for a socket's address
	spec := proc.Spec{
		Argv: []string{s.options.Sway, "--unsupported-gpu", "--config", filepath.Join(path, "config")}, Files: []*os.File{folder, watched},
		Env: proc.With(proc.Without(env, "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XCURSOR_THEME"),
			"XDG_RUNTIME_DIR="+inherited, "SWAYSOCK="+inherited+"/ipc", "XCURSOR_PATH="+inherited, "WLR_XWAYLAND="+inherited+"/Xwayland",
			"WLR_BACKENDS=headless", "WLR_HEADLESS_OUTPUTS=1", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"),
		NotAsRoot: true, // sway before 1.8 refuses root
	}
	if s.options.Xwayland != "" {
		s.releaseDisplays = reserveForeignDisplays()
	}
	if s.sway, err = proc.StartService(spec); errors.Is(err, os.ErrPermission) && os.Getuid() == 0 {
		spec.NotAsRoot, s.isRoot = false, true
		s.sway, err = proc.StartService(spec)
	}
	if err == nil {
		_, err = fmt.Fprintln(lifeline, s.sway.PID())
	}
	return err
}

// Connect waits for sway, and connects.
func (s *Server) Connect(ctx context.Context, _ []string) (ui.Display, error) {
	err := s.sway.AwaitReady(ctx)
	s.releaseDisplays()
	if err != nil && s.isRoot {
		err = fmt.Errorf("%w; run as another user than root, or let root start it as nobody: that user must be able to run it, "+
			"and root needs the capabilities SETUID, SETGID and DAC_OVERRIDE", err)
	}
	if err != nil {
		return nil, err
	}
	socket, display, _ := strings.Cut(s.sway.ReadyLine, " ")
	s.x.Name = display
	conn := &Conn{pid: s.sway.PID(), size: image.Pt(s.options.Width, s.options.Height), xwayland: xwayland{display: s.x}}
	folder := filepath.Join(s.options.SocketFolder, "sway")
	err = conn.connect(ctx, sockets{compositor: filepath.Join(folder, socket), ipc: filepath.Join(folder, "ipc"), apps: s.appSocket()})
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("cannot connect to sway: %w", err)
	}
	return conn, nil
}

// Manager returns nil: the compositor is the window manager.
func (s *Server) Manager() *proc.Process { return nil }

// PublishAccessibilityBus does nothing. Apps ask the session bus for the address.
func (s *Server) PublishAccessibilityBus(context.Context, string) error { return nil }

// AwaitReady does nothing. An app can show a window once Connect has returned.
func (s *Server) AwaitReady(context.Context) error { return nil }

// Stop ends sway, and removes what a killed one leaves outside the desktop's folder.
func (s *Server) Stop() {
	s.releaseDisplays()
	if s.lifeline != nil {
		s.lifeline.Close()
	}
	if s.sway != nil {
		s.sway.Stop()
		removeXFiles(s.x, s.sway.PID())
	}
}
