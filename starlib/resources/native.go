package resources

import (
	"context"

	"kasmstar/backends/native"
	"kasmstar/engine"
)

// NativeDesktop is a desktop with a connection to its accessibility bus.
type NativeDesktop struct{ *native.Desktop }

// Close restores the accessibility setting and disconnects from the bus. The session calls it when the scenario ends.
func (d *NativeDesktop) Close() error {
	d.Desktop.Close()
	return nil
}

// NativeDesktopFor returns a player's desktop, and connects to its accessibility bus on first use.
func NativeDesktopFor(c *engine.Call, player string) (*NativeDesktop, error) {
	opened, err := desktopFor(c, player)
	if err != nil {
		return nil, err
	}
	state := engine.State[*NativeDesktop]{Label: "accessibility on " + desktopState(player).Label}
	return state.Open(c, func() (*NativeDesktop, error) {
		ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Boot)
		defer cancel()
		connected, err := native.New(ctx, opened.Desktop)
		if err != nil {
			return nil, err
		}
		c.Apps().DependOn(connected)
		return &NativeDesktop{connected}, nil
	})
}
