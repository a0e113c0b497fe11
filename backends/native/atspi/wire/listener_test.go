package wire

import (
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/apptest"
)

func TestListenerHandlesEverySignalBeforeALaterReply(t *testing.T) {
	address := apptest.Start(t).SessionBus()
	app, err := dbus.Connect(address)
	if err != nil {
		t.Fatal(err)
	}
	defer app.Close()
	const daemon = "org.freedesktop.DBus"
	addMatch := func(rule string) []Call {
		return []Call{{Destination: daemon, Path: "/", Interface: daemon, Member: "AddMatch", Args: []Arg{String(rule)}}}
	}
	var received atomic.Int64
	listener, err := Listen(t.Context(), address, addMatch("interface='a.b'"), func(s Signal) {
		if string(s.Sender) == app.Names()[0] && string(s.Path) == "/c" && string(s.Member) == "D" &&
			s.Body.Text() == strconv.FormatInt(received.Load(), 10) {
			received.Add(1)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	const signals = 500
	for n := range signals {
		if err := app.Emit(dbus.ObjectPath("/c"), "a.b.D", strconv.Itoa(n)); err != nil {
			t.Fatal(err)
		}
	}
	ping := Call{Destination: app.Names()[0], Path: "/", Interface: daemon + ".Peer", Member: "Ping"}
	if returned := <-listener.Sync(ping); !returned || received.Load() != signals {
		t.Errorf("the call returned: %v, after %d of %d signals", returned, received.Load(), signals)
	}
	if <-listener.Sync(Call{Destination: "no.body", Path: "/", Interface: "a.b", Member: "C"}) {
		t.Error("a call to nobody returned")
	}
	if listener.Close(); <-listener.Sync(ping) {
		t.Error("a call returned on a closed connection")
	}
	if _, err := Listen(t.Context(), address, addMatch("nonsense"), func(Signal) {}); err == nil {
		t.Error("a refused request went unreported")
	}
}
