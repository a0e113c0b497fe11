package apptest

import (
	"testing"

	"kasmstar/backends/desktop"
	"kasmstar/backends/host/proc"
)

// Start starts a private desktop, and closes it when the test ends.
func Start(tb testing.TB) *desktop.Desktop {
	tb.Helper()
	return StartWith(tb, desktop.Options{})
}

// StartWith is Start with options.
func StartWith(tb testing.TB, options desktop.Options) *desktop.Desktop {
	tb.Helper()
	d, err := desktop.Start(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(d.Close)
	return d
}

// Spawn starts a program on a desktop, and stops it when the test ends.
func Spawn(tb testing.TB, d *desktop.Desktop, argv ...string) *proc.Process {
	tb.Helper()
	p, err := proc.Start(proc.Spec{Argv: argv, Env: d.Env()})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { p.End(0) })
	return p
}

// Run runs a program on a desktop and returns its standard output. The test fails if the program does.
func Run(tb testing.TB, d *desktop.Desktop, argv ...string) string {
	tb.Helper()
	p := Spawn(tb, d, argv...)
	if status, err := p.Wait(tb.Context()); err != nil || status.Code != 0 {
		tb.Fatalf("%v %v: %s", argv, status, p.Output())
	}
	return p.Stdout()
}
