package run

import (
	"crypto/rand"
	"net"

	"kasmstar/engine/run/worker"
)

// keepBrowsers starts the worker that keeps browsers between scenarios, and returns the function that ends it. It is a worker
// so that its browsers and their files go even if this process is killed. If it cannot start, each scenario starts a browser.
func (r *Runner) keepBrowsers(scenarios int) (end func()) {
	if scenarios < 2 {
		return func() {}
	}
	address := "@kasmstar-" + rand.Text() // an abstract address has no file, and so no limit on its path
	pool, err := startPool(address)
	if err != nil {
		return func() {}
	}
	request := newRequest(r.settings(), "", "", nil)
	request.KeepBrowsers = true
	_ = worker.Send(pool, request) // cannot fail: the settings are plain data
	r.mu.Lock()
	defer r.mu.Unlock()
	r.options.Settings.BrowserPool = address
	return pool.Close
}

func startPool(address string) (*worker.Worker, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return worker.Start(worker.Spec{Conn: socket})
}

// keepBrowsers lends browsers until the parent closes its connection. A signal does not end it, because a scenario that is
// stopped still runs its deferred functions.
func (s *server) keepBrowsers() {
	socket := s.parent.Conn()
	listener, err := net.FileListener(socket)
	socket.Close()
	if err != nil {
		return
	}
	go func() {
		defer listener.Close()
		worker.Receive(s.parent, &request{})
	}()
	s.KeepBrowsers(listener.(*net.UnixListener), s.settings.Config.Runner.Jobs)
}
