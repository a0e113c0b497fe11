package resources

import (
	"context"

	"kasmstar/backends/native"
	"kasmstar/engine"
)

type NativeDesktop struct{ *native.Desktop }

func (d *NativeDesktop) Close() error {
	d.Desktop.Close()
	return nil
}

// NativeDesktopFor returns a player's desktop with its accessibility bus connected.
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
