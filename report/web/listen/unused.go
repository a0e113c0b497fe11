package listen

import (
	"net"
	"net/http"
	"sync"
)

// trackUnused returns a function that closes the connections on which no
// request has come. Browsers open spare ones, and Shutdown would wait for them.
func trackUnused(server *http.Server) (closeAll func()) {
	var unused sync.Map
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(conn, nil)
		} else {
			unused.Delete(conn)
		}
	}
	return func() {
		for conn := range unused.Range {
			conn.(net.Conn).Close()
		}
	}
}
