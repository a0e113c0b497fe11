package desktop

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/host/proc"
)

// server is an Xvfb of our own.
type server struct {
	*service
	number int
	socket os.FileInfo // nil until it listens
}

// freeDisplay picks a display number. Left to choose, Xvfb would start from 0
// and take over the socket of a host that shares /tmp/.X11-unix with its container.
func freeDisplay() int {
	const lowest, span = 1000, 50000
	for {
		number := lowest + rand.N(span)
		_, socketErr := os.Lstat(x11.SocketPath(number))
		_, lockErr := os.Lstat(fmt.Sprintf("/tmp/.X%d-lock", number))
		if socketErr != nil && lockErr != nil {
			return number
		}
	}
}

func (f *folder) display(number int) x11.Display {
	return x11.Display{Name: ":" + strconv.Itoa(number), Authority: filepath.Join(f.path, "xauth")}
}

func startServer(program string, number int, f *folder, env []string, o Options) (*server, error) {
	cookie := make([]byte, 16)
	cryptorand.Read(cookie)
	if err := f.write(map[string]string{"xauth": string(x11.Authority(number, cookie))}); err != nil {
		return nil, err
	}
	display := f.display(number)
	s, err := startService([]string{
		program, display.Name, "-displayfd", "3", "-auth", display.Authority, "-nolisten", "tcp", "-noreset", "-s", "0", "-dpi", "96",
		"-screen", "0", fmt.Sprintf("%dx%dx24", cmp.Or(o.Width, DefaultWidth), cmp.Or(o.Height, DefaultHeight)),
	}, env)
	if err != nil {
		return nil, err
	}
	return &server{service: s, number: number}, nil
}

func (s *server) await(ctx context.Context) error {
	err := s.service.await(ctx)
	if err == nil {
		s.socket, _ = os.Lstat(x11.SocketPath(s.number)) // apps can do without it
	}
	return err
}

// stop ends the server, and removes the socket that a killed one leaves.
func (s *server) stop() {
	s.ready.Close()
	s.End(proc.Grace)
	path := x11.SocketPath(s.number)
	if left, err := os.Lstat(path); err == nil && s.socket != nil && os.SameFile(left, s.socket) {
		os.Remove(path)
	}
}
