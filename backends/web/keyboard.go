package web

import (
	"context"
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// keyboard makes key events, and tracks the modifiers that one action holds.
type keyboard struct {
	tab  *Tab
	held []ui.Key
}

// modifiers lists those that are down, whether for this action or between actions.
func (k *keyboard) modifiers() []ui.Key {
	return slices.DeleteFunc(slices.Concat(k.held, k.tab.heldKeys), func(key ui.Key) bool { return !key.IsModifier() })
}

func (k *keyboard) event(kind driver.InputKind, key ui.Key) driver.Input {
	return driver.Input{Kind: kind, Key: key, Modifiers: k.modifiers()}
}

func (k *keyboard) hold(modifiers []ui.Key) (events []driver.Input) {
	for _, modifier := range modifiers {
		if !slices.Contains(k.tab.heldKeys, modifier) {
			k.held = append(k.held, modifier)
			events = append(events, k.event(driver.KeyDown, modifier))
		}
	}
	return events
}

func (k *keyboard) release() (events []driver.Input) {
	for i, modifier := range slices.Backward(k.held) {
		k.held = k.held[:i]
		events = append(events, k.event(driver.KeyUp, modifier))
	}
	return events
}

func (k *keyboard) tap(name ui.Key) []driver.Input {
	if slices.Contains(k.tab.heldKeys, name) { // it must come up before it can go down again
		return []driver.Input{k.lift(name), k.keep(name)}
	}
	return []driver.Input{k.event(driver.KeyDown, name), k.event(driver.KeyUp, name)}
}

// keep presses a key that stays down between actions, and lift releases it.
func (k *keyboard) keep(name ui.Key) driver.Input {
	k.tab.heldKeys = append(k.tab.heldKeys, name)
	return k.event(driver.KeyDown, name)
}

func (k *keyboard) lift(name ui.Key) driver.Input {
	k.tab.heldKeys = slices.DeleteFunc(k.tab.heldKeys, func(held ui.Key) bool { return held == name })
	return k.event(driver.KeyUp, name)
}

// holdKeys implements ui.Abilities.HoldKeys.
func (t *Tab) holdKeys(ctx context.Context, keys []ui.Key) error {
	k := keyboard{tab: t}
	var events []driver.Input
	_ = t.awaitCommit(ctx) // a page that is being replaced would drop the keys; the next step reports one that does not load
	for _, key := range slices.Backward(slices.Clone(t.heldKeys)) {
		if !slices.Contains(keys, key) {
			events = append(events, k.lift(key))
		}
	}
	for _, key := range keys {
		if !slices.Contains(t.heldKeys, key) {
			events = append(events, k.keep(key))
		}
	}
	return t.awaitInput(ctx, events...)
}

// Press implements ui.App.
func (t *Tab) Press(ctx context.Context, chord ui.Chord) error {
	if err := t.Settle(ctx); err != nil {
		return err
	}
	k := keyboard{tab: t}
	if chord.Key.IsModifier() && !slices.Contains(t.heldKeys, chord.Key) {
		return t.awaitInput(ctx, slices.Concat(k.hold(chord.Modifiers), k.hold([]ui.Key{chord.Key}), k.release())...)
	}
	return t.awaitInput(ctx, slices.Concat(k.hold(chord.Modifiers), k.tap(chord.Key), k.release())...)
}

// Type implements ui.App. It waits for each key to be handled, because a key may move the focus to another process.
func (t *Tab) Type(ctx context.Context, text string) error {
	if err := t.Settle(ctx); err != nil {
		return err
	}
	k := keyboard{tab: t}
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		key, named := ui.ControlKey(r)
		if !named {
			key = ui.Key(r)
		}
		if err := t.awaitInput(ctx, k.tap(key)...); err != nil {
			return err
		}
	}
	return nil
}
