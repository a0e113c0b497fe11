package web

import (
	"context"
	"errors"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
)

// PageOptions apply to every tab, frame and worker of one player.
type PageOptions = driver.PageOptions

// playerState is what a player has chosen for its browser context.
type playerState struct {
	options PageOptions
	logins  logins
}

// stateOf returns a player's state. The caller holds the lock.
func (b *Browser) stateOf(player string) *playerState {
	if b.players == nil {
		b.players = map[string]*playerState{}
	}
	if b.players[player] == nil {
		b.players[player] = &playerState{logins: logins{sent: map[string]bool{}, canceled: map[string]bool{}}}
	}
	return b.players[player]
}

// SetOptions replaces a player's options, and returns once they are in force in the tabs that it already has.
func (b *Browser) SetOptions(ctx context.Context, player string, options PageOptions) error {
	browserContext, err := b.contextOf(ctx, player)
	if err != nil {
		return b.translateError(err)
	}
	b.mu.Lock()
	state := b.stateOf(player)
	if err = state.logins.checkUnchanged(state.options.Credentials, options.Credentials); err == nil {
		state.options = options
	}
	b.mu.Unlock()
	if err != nil {
		return err
	}
	return b.translateError(b.driver.SetOptions(ctx, browserContext, options))
}

// CheckTimezone fails if the browser does not know the player's time zone, as it may be newer than the browser.
func (t *Tab) CheckTimezone(ctx context.Context) error {
	zone := locked(t, func() string { return t.browser.stateOf(t.player).options.Timezone })
	if zone != "" && errors.Is(t.driver.CheckTimezone(ctx), driver.ErrTimezone) {
		return fault.New(fault.Scenario, "the browser does not know the time zone %q", zone)
	}
	return nil
}
