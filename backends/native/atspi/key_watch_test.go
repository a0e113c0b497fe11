package atspi

import (
	"context"
	"sync"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/native/atspi/wire"
)

// The registry stands in for the app, since each ping to it is a call that the watch receives.
func TestAKeyWatchEndsWhileCallsStillArrive(t *testing.T) {
	bus, err := Connect(t.Context(), Addresses{Session: apptest.Start(t).SessionBus()})
	if err != nil {
		t.Fatal(err)
	}
	defer bus.Close()
	registry := func() *App { return &App{Peer: Peer{BusName: registryName}, bus: bus, viaBus: wire.ToBus(bus.address)} }
	var callers sync.WaitGroup
	defer callers.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for range 4 {
		callers.Go(func() {
			for caller := registry(); ctx.Err() == nil; {
				_ = caller.Ping(ctx) // the last one is cancelled
			}
		})
	}
	for app, i := registry(), 0; i < 300; i++ {
		if received, err := app.ReceivesKey(ctx, func() error { return nil }); received || err != nil {
			t.Fatalf("with no key pressed, got %v, %v", received, err)
		}
	}
}
