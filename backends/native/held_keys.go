package native

import (
	"cmp"
	"context"
	"slices"

	"kasmstar/backends/ui"
)

// holdKeys implements ui.Abilities.HoldKeys.
func (a *App) holdKeys(ctx context.Context, keys []ui.Key) error {
	if !slices.ContainsFunc(keys, func(key ui.Key) bool { return !slices.Contains(a.heldKeys, key) }) {
		return a.releaseKeys(ctx, keys)
	}
	if err := a.ensureKeyboardFocus(ctx); err != nil {
		return err
	}
	return a.failAfterInput(ctx, cmp.Or(a.setHeldKeys(ctx, keys), a.Settle(ctx)), "holding the keys")
}

func (a *App) setHeldKeys(ctx context.Context, keys []ui.Key) error {
	a.heldKeys = keys
	a.markKeysSent()
	return a.display.HoldKeys(ctx, keys)
}

// releaseKeys releases the held keys apart from some, whatever state the app is in. If another app has taken the focus, this
// one gets it for that moment, so that it sees the keys come up.
func (a *App) releaseKeys(ctx context.Context, except []ui.Key) error {
	// An app may ask which keys are down while it handles a click. The next step reports an app that does not answer.
	own, _ := a.settledWindows(ctx)
	all, _ := a.display.Windows(ctx)
	active := slices.IndexFunc(all, func(w ui.DesktopWindow) bool { return w.Active })
	window := currentWindow(own)
	if window == nil || !window.Mapped || active < 0 || len(a.FilterWindows(all[active:active+1])) > 0 {
		return a.setHeldKeys(ctx, except)
	}
	activated := a.activate(ctx, *window)
	if err := a.setHeldKeys(ctx, except); err != nil || activated != nil {
		return err
	}
	_ = a.Settle(ctx)
	return a.display.Activate(ctx, all[active].ID)
}

// withoutHeldKeys lifts the held keys for input that the scenario did not ask for. With Control down, for example, the wheel
// would zoom, and not scroll to the target.
func (a *App) withoutHeldKeys(ctx context.Context, send func() error) error {
	held := a.heldKeys
	if len(held) == 0 {
		return send()
	}
	if err := a.setHeldKeys(ctx, nil); err != nil {
		return err
	}
	return cmp.Or(send(), a.setHeldKeys(context.WithoutCancel(ctx), held))
}
