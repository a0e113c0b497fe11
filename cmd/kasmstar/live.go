package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
	"kasmstar/engine/run"
	"kasmstar/engine/run/live"
	"kasmstar/engine/run/worker"
	liveview "kasmstar/report/web/live"
)

func liveFlag() cli.Flag {
	return &cli.StringFlag{Name: "live", Usage: "serve a web page that shows the run live, on `ADDR`: a port, or host:port"}
}

// liveView is the live view of a run. With no address set, it does nothing.
type liveView struct{ hub *liveview.Hub }

// startLive serves the live view if the settings ask for one, and tells the workers where to connect.
func startLive(c *cli.Context, options *run.Options) (liveView, error) {
	transport := options.Settings.Config.Transport
	if transport.Live == "" {
		return liveView{}, nil
	}
	hub, err := liveview.Start(transport.Live, transport.ListenPolicy(), liveview.Options{
		Input: transport.ObserveInput, Functions: pageFunctions(),
	})
	if err != nil {
		return liveView{}, configError(fmt.Errorf("cannot serve the live view: %w", err))
	}
	options.Settings.Live = hub.Address()
	whenFinished(options, hub.Finished)
	fmt.Fprintln(c.App.ErrWriter, "Live view:", browserAddress(hub.Listener()))
	return liveView{hub}, nil
}

// offerStopAll lets a person stop a run of several scenarios as a whole.
func (v liveView) offerStopAll(r *run.Runner, scenarios int) {
	if v.hub == nil || scenarios < 2 {
		return
	}
	v.hub.OfferStopAll(func() {
		r.Interrupt(&worker.Stop{
			Kind: fault.Interrupted, Message: "stopped by " + live.Operator + " from the live view", By: live.Operator,
		})
	})
}

func (v liveView) close() {
	if v.hub != nil {
		v.hub.Close()
	}
}
