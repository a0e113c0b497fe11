package native

import (
	"context"
	"errors"
	"slices"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// maxProbedControls limits the controls that a probe lists.
const maxProbedControls = 100

// Probe describes what the accessibility bus exposes of an app after launch.
type Probe struct {
	// Status is ok, no-session-bus, no-a11y-bus, bus-alive-app-absent or error.
	Status string
	// Enabled is set when accessibility had to be switched on.
	Enabled    bool
	AppName    string
	Nodes      int
	Actionable []ui.Element
	AppsSeen   []string // the other programs on the bus
	Err        error
}

// Probe takes one look at the app, without waiting.
func (a *App) Probe(ctx context.Context) Probe {
	switch err := a.desktop.busErr; {
	case errors.Is(err, atspi.ErrNoSessionBus):
		return Probe{Status: "no-session-bus", Err: err}
	case err != nil:
		return Probe{Status: "no-a11y-bus", Err: err}
	}
	probe := Probe{Status: "ok", Enabled: a.desktop.bus.SwitchedOn()}
	if probe.Err = a.translateBusError(ctx, a.probe(ctx, &probe)); probe.Err != nil {
		probe.Status = "error"
	}
	return probe
}

func (a *App) probe(ctx context.Context, probe *Probe) error {
	l, err := a.takeLook(ctx, atspi.Scope{NoCells: true})
	if err != nil {
		return err
	}
	peers, err := a.desktop.bus.Peers(ctx)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(peers, func(peer atspi.Peer) bool {
		return slices.ContainsFunc(a.readers, func(reader *atspi.App) bool { return reader.Peer == peer })
	})
	nameCtx, cancel := context.WithTimeout(ctx, peerNameTimeout/4)
	defer cancel()
	probe.AppsSeen = slices.DeleteFunc(a.desktop.bus.Names(nameCtx, others), func(name string) bool { return name == "" })
	if len(a.readers) == 0 {
		probe.Status = "bus-alive-app-absent"
		return nil
	}
	probe.AppName, probe.Nodes = a.readers[0].Name, len(l.Nodes)
	controls := tree.Keep(l.Nodes, func(n *tree.Node) bool { return !n.Hidden && !n.IsPart() && n.IsControl() })
	controls, err = l.Visible(ctx, controls[:min(len(controls), maxProbedControls)])
	for _, n := range controls {
		probe.Actionable = append(probe.Actionable, l.Summary(n))
	}
	return err
}
