package x11

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// ServerOptions says how to run a private X server.
type ServerOptions struct {
	// Xvfb and Manager are what FindServer and FindManager returned.
	Xvfb    string
	Manager []string
	// Folder is the desktop's folder, in which the caller writes Files.
	Folder        string
	Width, Height int
}

// Server is a private Xvfb with a window manager.
type Server struct {
	Xvfb    *proc.Service // nil until Start
	options ServerOptions
	display Display
	number  int
	socket  os.FileInfo // nil until it listens
	manager *proc.Process
	conn    *Conn
}

// ErrDisplayTaken means that another server chose the same number at the same moment.
var ErrDisplayTaken = errors.New("the display number is taken")

// NewServer chooses a display number. It starts nothing.
func NewServer(options ServerOptions) *Server {
	number := freeDisplay()
	display := Display{Name: ":" + strconv.Itoa(number), Authority: filepath.Join(options.Folder, "xauth")}
	return &Server{options: options, display: display, number: number}
}

// freeDisplay picks an unused display number. Xvfb itself would start from 0, and in a
// container that shares /tmp/.X11-unix it would take over the host's socket.
func freeDisplay() int {
	const lowest, span = 1000, 50000
	for {
		number := lowest + rand.N(span)
		_, socketErr := os.Lstat(SocketPath(number))
		_, lockErr := os.Lstat(fmt.Sprintf("/tmp/.X%d-lock", number))
		if socketErr != nil && lockErr != nil {
			return number
		}
	}
}

// Environ returns an environment in which toolkits use this display.
func (d Display) Environ(env []string) []string {
	return proc.With(proc.Without(env, "WAYLAND_DISPLAY"),
		"DISPLAY="+d.Name, "XAUTHORITY="+d.Authority, "XDG_SESSION_TYPE=x11", "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb")
}

// Environ returns an environment in which toolkits use this server.
func (s *Server) Environ(env []string) []string { return s.display.Environ(env) }

// Files returns a new cookie and the window manager's settings, by their paths in the desktop's folder.
func (s *Server) Files() map[string]string {
	return map[string]string{"xauth": NewAuthority(), "home/.config/openbox/rc.xml": openboxSettings}
}

// Start starts Xvfb, and does not wait for it.
func (s *Server) Start(env []string) (err error) {
	s.Xvfb, err = proc.StartService(proc.Spec{Env: env, DieWithParent: true, Argv: []string{
		s.options.Xvfb, s.display.Name, "-displayfd", "3", "-auth", s.display.Authority,
		"-nolisten", "tcp", "-noreset", "-s", "0", "-dpi", "96",
		"-screen", "0", fmt.Sprintf("%dx%dx24", s.options.Width, s.options.Height),
	}})
	return err
}

// Connect waits for Xvfb, starts the window manager and connects.
func (s *Server) Connect(ctx context.Context, env []string) (_ ui.Display, err error) {
	if err := s.Xvfb.AwaitReady(ctx); err != nil {
		if _, statErr := os.Lstat(SocketPath(s.number)); statErr == nil && !s.Xvfb.Alive() && s.Xvfb.Status().Signal == 0 {
			return nil, fmt.Errorf("%w: %w", ErrDisplayTaken, err)
		}
		return nil, err
	}
	s.socket, _ = os.Lstat(SocketPath(s.number)) // apps can do without it

	// Openbox would parse the compose table again at each keymap change, and delay clicks meanwhile.
	env = proc.With(env, "XCOMPOSEFILE="+os.DevNull)
	spec := proc.Spec{Argv: s.options.Manager, Env: env, Keep: proc.ServiceLogBytes, DieWithParent: true}
	if s.manager, err = proc.Start(spec); err != nil {
		return nil, fmt.Errorf("cannot start the window manager: %w", err)
	}
	if s.conn, err = Connect(ctx, s.display); err != nil {
		return nil, err
	}
	return s.conn, nil
}

// Manager returns the window manager's process, or nil if Connect has not started it.
func (s *Server) Manager() *proc.Process { return s.manager }

// PublishAccessibilityBus puts a bus address where apps look for it.
func (s *Server) PublishAccessibilityBus(ctx context.Context, address string) error {
	return s.conn.PublishAccessibilityBus(ctx, address)
}

// AwaitReady waits until the window manager handles requests, or has exited.
func (s *Server) AwaitReady(ctx context.Context) error {
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = s.manager.Wait(waiting)
		cancel()
	}()
	err := s.conn.AwaitManager(waiting)
	if waiting.Err() != nil {
		return s.manager.StartFailure(ctx, filepath.Base(s.options.Manager[0]))
	}
	return err
}

// Stop ends Xvfb, and removes the socket that a killed one leaves.
func (s *Server) Stop() {
	if s.Xvfb == nil {
		return
	}
	s.Xvfb.Stop()
	path := SocketPath(s.number)
	if left, err := os.Lstat(path); err == nil && s.socket != nil && os.SameFile(left, s.socket) {
		os.Remove(path)
	}
}
