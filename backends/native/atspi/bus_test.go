package atspi

import (
	"errors"
	"testing"

	"kasmstar/backends/apptest"
)

func TestAccessibilityIsSwitchedOnAndPutBack(t *testing.T) {
	at := Addresses{Session: apptest.Start(t).SessionBus(), Direct: "unix:path=" + t.TempDir() + "/stale"}
	connect := func() *Bus {
		bus, err := Connect(t.Context(), at)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(bus.Close)
		return bus
	}
	if err := connect().setEnabled(t.Context(), false); err != nil {
		t.Fatal(err)
	}
	first := connect()
	if !first.SwitchedOn() || connect().SwitchedOn() {
		t.Error("only the connection that found it off should have switched it on")
	}
	first.Close()
	if first.Check(t.Context()) == nil {
		t.Error("a closed connection passed its check")
	}
	if !connect().SwitchedOn() {
		t.Error("it was left on")
	}
}

func TestNoSessionBus(t *testing.T) {
	for _, session := range []string{"", "unix:path=" + t.TempDir() + "/none"} {
		if _, err := Connect(t.Context(), Addresses{Session: session}); !errors.Is(err, ErrNoSessionBus) {
			t.Errorf("the address %q gave %v", session, err)
		}
	}
}
