package wayland

import (
	"context"
	"errors"
	"slices"
	"unicode"

	"golang.org/x/sys/unix"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/desktop/wayland/wire"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// The requests of zwp_virtual_keyboard_v1.
const (
	keyboardKeymap    = 0
	keyboardKey       = 1
	keyboardModifiers = 2
)

var errNoSpareKey = errors.New("too many of the held keys are missing from the keyboard layout")

// keyboard is the state of the virtual keyboard. The compositor does not work out its modifiers, so they are sent with the keys.
type keyboard struct {
	id    uint32
	down  []uint32
	locks uint32
	// kept holds the keys that HoldKeys has pressed.
	kept []keptKey
	// borrowed gives the keysym of each spare key, or 0.
	borrowed []input.Keysym
}

type keptKey struct {
	key  ui.Key
	code uint32
}

func (c *Conn) prepareKeyboard(seat uint32) error {
	manager, err := c.client.bind("zwp_virtual_keyboard_manager_v1", 1)
	if err != nil {
		return err
	}
	const create = 0
	c.input.id = c.client.create(func(id uint32) wire.Message { return wire.New(manager, create, seat, id) }, nil)
	c.input.borrowed = make([]input.Keysym, len(spareKeys))
	return c.sendKeymap()
}

func (c *Conn) sendKeymap() error {
	const xkbFormat = 1
	text := keymapText(c.input.borrowed)
	file, err := unix.MemfdCreate("keymap", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	if _, err := unix.Write(file, []byte(text)); err != nil {
		return err
	}
	c.client.sendWithFiles([]int{file}, wire.New(c.input.id, keyboardKeymap, xkbFormat, uint32(len(text))), c.input.modifiers())
	return nil
}

func (k *keyboard) modifiers() wire.Message {
	var held uint32
	for _, code := range k.down {
		held |= modifierMasks[code]
	}
	return wire.New(k.id, keyboardModifiers, held, 0, k.locks, 0)
}

// queueKey does nothing if the key is in that state already.
func (s *inputState) queueKey(code uint32, isDown bool) {
	if slices.Contains(s.down, code) == isDown {
		return
	}
	if s.down = slices.DeleteFunc(s.down, func(held uint32) bool { return held == code }); isDown {
		s.down, s.locks = append(s.down, code), s.locks^lockMasks[code]
	}
	s.queue = append(s.queue, wire.New(s.id, keyboardKey, timestamp(), code, stateOf(isDown)))
	if modifierMasks[code] != 0 || lockMasks[code] != 0 {
		s.queue = append(s.queue, s.modifiers())
	}
}

// hold presses a key unless it is down, and returns a function that undoes that.
func (s *inputState) hold(code uint32) (release func()) {
	wasDown := slices.Contains(s.down, code)
	s.queueKey(code, true)
	return func() { s.queueKey(code, wasDown) }
}

func (s *inputState) tap(key stroke) {
	if key.shifted {
		defer s.hold(keyShift)()
	}
	s.queueKey(key.code, false)
	s.queueKey(key.code, true)
	s.queueKey(key.code, s.isKept(key.code))
}

// liftCapsLock turns Caps Lock off, and returns a function that restores it.
func (s *inputState) liftCapsLock() (restore func()) {
	lifted := s.locks & lockMasks[keyCapsLock]
	toggle := func() {
		if s.locks ^= lifted; lifted != 0 {
			s.queue = append(s.queue, s.modifiers())
		}
	}
	toggle()
	return toggle
}

func (k *keyboard) isKept(code uint32) bool {
	return slices.ContainsFunc(k.kept, func(kept keptKey) bool { return kept.code == code })
}

// strokesFor returns the strokes for as many keysyms as the spare keys allow, and changes the keymap if it must.
func (c *Conn) strokesFor(ctx context.Context, syms []input.Keysym) (strokes []stroke, err error) {
	k := &c.input.keyboard
	borrowed := slices.Clone(k.borrowed)
	for _, sym := range syms {
		key, isOnLayout := usLayout()[sym]
		if !isOnLayout {
			i := slices.Index(borrowed, sym)
			if i < 0 {
				i = slices.IndexFunc(spareKeys, func(spare spareKey) bool {
					return !slices.Contains(k.down, spare.code) && !slices.Contains(strokes, stroke{code: spare.code})
				})
			}
			if i < 0 {
				break
			}
			borrowed[i], key = sym, stroke{code: spareKeys[i].code}
		}
		strokes = append(strokes, key)
	}
	if slices.Equal(borrowed, k.borrowed) {
		return strokes, nil
	}
	// An app may look a key up only when it handles it, by the keymap that it has then.
	if err := c.Settle(ctx); err != nil {
		return nil, err
	}
	k.borrowed = borrowed
	return strokes, c.link.Exchange(ctx, c.sendKeymap)
}

func (c *Conn) strokesOf(ctx context.Context, keys []ui.Key) ([]stroke, error) {
	syms := make([]input.Keysym, len(keys))
	for i, key := range keys {
		if syms[i] = input.KeysymOfKey(key); syms[i] == 0 {
			return nil, fault.New(fault.Scenario, "unknown key %q", key)
		}
	}
	strokes, err := c.strokesFor(ctx, syms)
	if err == nil && len(strokes) < len(keys) {
		return nil, errNoSpareKey
	}
	return strokes, err
}

// Type implements ui.Keyboard.
func (c *Conn) Type(ctx context.Context, text string) error {
	syms, err := input.KeysymsOfText(text)
	if err != nil {
		return err
	}
	s := &c.input
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(syms) > 0 {
		strokes, err := c.strokesFor(ctx, syms[:min(len(syms), maxQueuedPresses)])
		if err != nil {
			return err
		}
		if len(strokes) == 0 {
			return errNoSpareKey
		}
		err = c.sendInput(ctx, func() {
			defer s.liftCapsLock()()
			for _, key := range strokes {
				s.tap(key)
			}
		})
		if err == nil {
			err = c.Settle(ctx)
		}
		if err != nil {
			return err
		}
		syms = syms[len(strokes):]
	}
	return nil
}

// Press implements ui.Keyboard.
func (c *Conn) Press(ctx context.Context, chord ui.Chord) error {
	s, key := &c.input, chord.Key
	s.mu.Lock()
	defer s.mu.Unlock()
	// Shift does not produce a capital on a spare key, so bind the capital itself.
	if r, isCharacter := key.Rune(); isCharacter && r > unicode.MaxASCII && slices.Contains(chord.Modifiers, ui.Shift) {
		key = ui.Key(unicode.ToUpper(r))
	}
	strokes, err := c.strokesOf(ctx, append([]ui.Key{key}, chord.Modifiers...))
	if err != nil {
		return err
	}
	return c.sendInput(ctx, func() {
		if strokes[0].code != keyCapsLock {
			defer s.liftCapsLock()()
		}
		for _, modifier := range strokes[1:] {
			defer s.hold(modifier.code)()
		}
		s.tap(strokes[0])
	})
}

// KeyDown implements ui.Keyboard.
func (c *Conn) KeyDown(ctx context.Context, key ui.Key) error { return c.setKey(ctx, key, true) }

// KeyUp releases a key, unless HoldKeys holds it.
func (c *Conn) KeyUp(ctx context.Context, key ui.Key) error { return c.setKey(ctx, key, false) }

func (c *Conn) setKey(ctx context.Context, key ui.Key, isDown bool) error {
	s := &c.input
	s.mu.Lock()
	defer s.mu.Unlock()
	strokes, err := c.strokesOf(ctx, []ui.Key{key})
	if err != nil {
		return err
	}
	return c.sendInput(ctx, func() { s.queueKey(strokes[0].code, isDown || s.isKept(strokes[0].code)) })
}

// HoldKeys implements ui.Keyboard.
func (c *Conn) HoldKeys(ctx context.Context, keys []ui.Key) error {
	s := &c.input
	s.mu.Lock()
	defer s.mu.Unlock()
	isReleased := func(kept keptKey) bool { return !slices.Contains(keys, kept.key) }
	err := c.sendInput(context.WithoutCancel(ctx), func() {
		for _, kept := range slices.Backward(s.kept) {
			if isReleased(kept) {
				s.queueKey(kept.code, false)
			}
		}
		s.kept = slices.DeleteFunc(s.kept, isReleased)
	})
	if err != nil || len(keys) == 0 {
		return err
	}
	strokes, err := c.strokesOf(ctx, keys)
	if err != nil {
		return err
	}
	return c.sendInput(ctx, func() {
		for i, key := range strokes {
			if !slices.Contains(s.down, key.code) { // else whatever pressed it will release it
				s.kept = append(s.kept, keptKey{keys[i], key.code})
				s.tap(key)
			}
		}
	})
}
