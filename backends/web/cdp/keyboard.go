package cdp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

var modifierBits = map[ui.Key]int64{ui.Alt: 1, ui.Control: 2, ui.Meta: 4, ui.Shift: 8}

// usLayout returns the code and the legacy keyCode of each key of a US keyboard.
var usLayout = sync.OnceValue(func() map[ui.Key]kb.Key {
	keys := map[ui.Key]kb.Key{}
	for _, key := range kb.Keys {
		keys[ui.Key(key.Key)] = *key
	}
	// chromedp gives modifiers the Windows codes for the left and right keys, which pages do not expect.
	for name, number := range map[ui.Key]int64{ui.Shift: 16, ui.Control: 17, ui.Alt: 18, ui.Meta: 91} {
		keys[name] = kb.Key{Key: string(name), Code: string(name) + "Left", Windows: number}
	}
	return keys
})

func keyNamed(name ui.Key, shifted bool) kb.Key {
	key, known := usLayout()[name]
	r, isCharacter := name.Rune()
	if !known {
		key = kb.Key{Key: string(name)}
		if isCharacter {
			key.Text = key.Key
		}
	}
	if !isCharacter || !shifted || key.Shift {
		return key
	}
	for _, other := range usLayout() {
		if known && other.Shift && other.Code == key.Code {
			return other
		}
	}
	key.Key = string(unicode.ToUpper(r))
	key.Text = key.Key
	return key
}

// keyboard sends key events, and tracks the modifiers that are held.
type keyboard struct {
	tab       *Tab
	held      []ui.Key
	modifiers int64
}

// leftSide is the KeyboardEvent.location of a left modifier key.
const leftSide = 1

func (k *keyboard) send(kind input.DispatchKeyEventType, key kb.Key) *wire.Reply {
	modifiers := k.modifiers | k.tab.heldModifiers()
	params := input.DispatchKeyEventParams{
		Type: kind, Modifiers: modifiers, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows,
	}
	if key.Shift {
		params.Modifiers |= modifierBits[ui.Shift]
	}
	if ui.Key(key.Key).IsModifier() {
		params.Location = leftSide
	}
	// A key types its text only under Shift or no modifier.
	if kind == kb.KeyRawDown && key.Text != "" && modifiers&^modifierBits[ui.Shift] == 0 {
		params.Type, params.Text, params.UnmodifiedText = kb.KeyDown, key.Text, key.Text
	}
	return wire.Send(k.tab.session.Session, input.DispatchKeyEvent, params)
}

func (k *keyboard) hold(modifiers []ui.Key) []*wire.Reply {
	var events []*wire.Reply
	for _, modifier := range modifiers {
		if slices.Contains(k.tab.heldKeys, modifier) {
			continue
		}
		k.held, k.modifiers = append(k.held, modifier), k.modifiers|modifierBits[modifier]
		events = append(events, k.send(kb.KeyRawDown, keyNamed(modifier, false)))
	}
	return events
}

func (k *keyboard) release() []*wire.Reply {
	var events []*wire.Reply
	for _, modifier := range slices.Backward(k.held) {
		k.modifiers &^= modifierBits[modifier]
		events = append(events, k.send(kb.KeyUp, keyNamed(modifier, false)))
	}
	k.held = nil
	return events
}

func (k *keyboard) tap(name ui.Key) []*wire.Reply {
	key := k.named(name)
	if slices.Contains(k.tab.heldKeys, name) { // it must come up before it can go down again
		return []*wire.Reply{k.lift(name), k.keep(name)}
	}
	return []*wire.Reply{k.send(kb.KeyRawDown, key), k.send(kb.KeyUp, key)}
}

func (k *keyboard) named(name ui.Key) kb.Key {
	return keyNamed(name, (k.modifiers|k.tab.heldModifiers())&modifierBits[ui.Shift] != 0)
}

// keep presses a key that stays down between actions, and lift releases it.
func (k *keyboard) keep(name ui.Key) *wire.Reply {
	k.tab.heldKeys = append(k.tab.heldKeys, name)
	return k.send(kb.KeyRawDown, k.named(name))
}

func (k *keyboard) lift(name ui.Key) *wire.Reply {
	k.tab.heldKeys = slices.DeleteFunc(k.tab.heldKeys, func(held ui.Key) bool { return held == name })
	return k.send(kb.KeyUp, k.named(name))
}

func (t *Tab) heldModifiers() (bits int64) {
	for _, key := range t.heldKeys {
		bits |= modifierBits[key]
	}
	return bits
}

// holdKeys implements ui.Abilities.HoldKeys.
func (t *Tab) holdKeys(ctx context.Context, keys []ui.Key) error {
	k := keyboard{tab: t}
	var events []*wire.Reply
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
