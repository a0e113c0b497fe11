package x11

import (
	"context"
	"slices"
	"time"
	"unicode"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/unicode/norm"

	"kasmstar/backends/ui"
)

// modifierMasks are the bits that every usual keymap gives the modifiers.
var modifierMasks = map[ui.Key]uint16{
	ui.Control: xproto.ModMaskControl, ui.Alt: xproto.ModMask1, ui.Shift: xproto.ModMaskShift, ui.Meta: xproto.ModMask4,
}

func modifiersIn(state uint16) []ui.Key {
	return slices.DeleteFunc([]ui.Key{ui.Control, ui.Alt, ui.Shift, ui.Meta}, func(key ui.Key) bool { return state&modifierMasks[key] == 0 })
}

// transcriber turns recorded packets into what they meant.
type transcriber struct {
	c      *Conn
	hotKey ui.Chord
	at     ui.Point
	// rebound holds the keys that a program has borrowed, as they were at this point of the
	// recording. VNC servers and typing tools give them back before we could ask.
	rebound map[xproto.Keycode][]keysym
	// accent is the combining mark of a dead key that waits for its letter.
	accent rune
}

func (t *transcriber) transcribe(category byte, data []byte, report func(ui.InputEvent)) {
	for category == recordFromClient && len(data) >= 8 {
		length := min(max(8, 4*int(xgb.Get16(data[2:]))), len(data))
		t.rebind(data[:length])
		data = data[length:]
	}
	for ; category == recordFromServer && len(data) >= packetSize; data = data[packetSize:] {
		if input, ok := t.event(data[:packetSize]); ok {
			input.At, input.Arrived = t.at, time.Now()
			if input.Kind != ui.PointerMoved {
				input.Windows, _ = t.c.Windows(context.Background()) // if the server has gone, so has the recording
			}
			report(input)
		}
	}
}

func (t *transcriber) rebind(request []byte) {
	first, width, syms := xproto.Keycode(request[4]), int(request[5]), request[8:]
	for code := first; width > 0 && len(syms) >= 4*width; code, syms = code+1, syms[4*width:] {
		plain := keysym(xgb.Get32(syms))
		t.rebound[code] = []keysym{plain, keysym(xgb.Get32(syms[4*min(1, width-1):]))}
		if plain == 0 || request[1] > 1 {
			delete(t.rebound, code) // a whole new keymap can be asked for
		}
	}
}

func (t *transcriber) event(packet []byte) (ui.InputEvent, bool) {
	kind := packet[0] & 0x7f
	if kind == xproto.ClientMessage {
		message := xproto.ClientMessageEventNew(packet).(xproto.ClientMessageEvent)
		closing := message.Type == t.c.atoms["WM_PROTOCOLS"] && message.Data.Data32[0] == uint32(t.c.atoms["WM_DELETE_WINDOW"])
		return ui.InputEvent{Kind: ui.CloseRequested, Window: uint32(message.Window)}, closing
	}
	// Key, button and motion events have one layout.
	e := xproto.KeyPressEventNew(packet).(xproto.KeyPressEvent)
	if kind == xproto.KeyPress {
		return t.key(e.Detail, e.State)
	}
	if kind == xproto.KeyRelease {
		return ui.InputEvent{}, false
	}
	t.at = ui.Point{X: int(e.RootX), Y: int(e.RootY)}
	button, isButton := map[byte]ui.Button{buttonLeft: ui.Left, buttonMiddle: ui.Middle, buttonRight: ui.Right}[byte(e.Detail)]
	switch {
	case kind == xproto.MotionNotify:
		return ui.InputEvent{Kind: ui.PointerMoved}, true
	case kind == xproto.ButtonRelease:
		return ui.InputEvent{Kind: ui.ButtonUp, Button: button}, isButton
	case isButton:
		return ui.InputEvent{Kind: ui.ButtonDown, Button: button, Modifiers: modifiersIn(e.State), Token: pressToken(e)}, true
	}
	turn, isWheel := map[byte]ui.Point{wheelUp: {Y: -1}, wheelDown: {Y: 1}, wheelLeft: {X: -1}, wheelRight: {X: 1}}[byte(e.Detail)]
	return ui.InputEvent{Kind: ui.WheelTurned, DX: turn.X, DY: turn.Y}, isWheel
}

func (t *transcriber) key(code xproto.Keycode, state uint16) (ui.InputEvent, bool) {
	meant, bare := t.meanings(code, state)
	chord := ui.Chord{Modifiers: modifiersIn(state), Key: keyName(meant)}
	shortcut := slices.ContainsFunc(chord.Modifiers, func(key ui.Key) bool { return key != ui.Shift })
	if accent := meant.accent(); accent != 0 && !shortcut {
		t.accent = accent
		return ui.InputEvent{}, false
	}
	if r := meant.typed(); r != 0 && !shortcut {
		return ui.InputEvent{Kind: ui.KeyTyped, Text: t.compose(r)}, true
	}
	if chord.Key == "" {
		if chord.Key = keyName(bare); bare.typed() != 0 {
			chord.Key = ui.Key(unicode.ToLower(bare.typed()))
		}
	}
	if chord.Key == "" || chord.Key.IsModifier() || slices.Contains([]ui.Key{"AltGraph", "CapsLock", "NumLock"}, chord.Key) {
		return ui.InputEvent{}, false
	}
	t.accent = 0
	if chord.Key == t.hotKey.Key && slices.Equal(slices.Sorted(slices.Values(chord.Modifiers)), slices.Sorted(slices.Values(t.hotKey.Modifiers))) {
		return ui.InputEvent{Kind: ui.HotKeyPressed}, true
	}
	return ui.InputEvent{Kind: ui.KeyPressed, Chord: chord}, true
}

// meanings returns what a key meant as it was pressed, and what a shortcut calls it.
func (t *transcriber) meanings(code xproto.Keycode, state uint16) (meant, bare keysym) {
	const groupShift = 13
	if syms := t.rebound[code]; syms != nil {
		if meant = syms[0]; state&xproto.ModMaskShift != 0 && syms[1] != 0 {
			meant = syms[1]
		}
		return meant, syms[0]
	}
	var m *keymap
	if t.c.exchange(context.Background(), func() (err error) { m, err = t.c.readKeymap(); return err }) != nil {
		return 0, 0
	}
	group := byte(state >> groupShift & 3)
	meant, heeded := m.lookup(code, group, byte(state))
	if r := meant.character(); state&^uint16(heeded)&xproto.ModMaskLock != 0 && unicode.IsLower(r) {
		meant = keysymOfRune(unicode.ToUpper(r))
	}
	// On a Cyrillic layout, say, shortcuts go by the Latin one beside it.
	if bare, _ = m.lookup(code, group, 0); bare.character() > unicode.MaxLatin1 {
		bare, _ = m.lookup(code, 0, 0)
	}
	return meant, bare
}

func (t *transcriber) compose(r rune) string {
	accent := t.accent
	if t.accent = 0; accent == 0 {
		return string(r)
	}
	if alone, ok := map[rune]string{'\u0300': "`", '\u0301': "'", '\u0302': "^", '\u0303': "~", '\u0308': `"`}[accent]; ok && r == ' ' {
		return alone
	}
	return norm.NFC.String(string([]rune{r, accent}))
}

// accent returns the combining mark of a dead key, or 0.
func (k keysym) accent() rune {
	const deadGrave = 0xfe50
	if marks := []rune("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"); k >= deadGrave && int(k-deadGrave) < len(marks) {
		return marks[k-deadGrave]
	}
	return 0
}

// keypad is added to a character's code to give the keypad's keysym for it.
const keypad = 0xff80

// typed is character, with the keypad's digits and signs too.
func (k keysym) typed() rune {
	if k >= keypad+'*' && k <= keypad+'9' {
		return rune(k - keypad)
	}
	return k.character()
}

// keyName returns the name of a key that is no character, or "".
func keyName(sym keysym) ui.Key {
	const keypadHome = 0xff95
	onKeypad := []ui.Key{"Home", "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown", "PageUp", "PageDown", "End", "", "Insert", "Delete"}
	switch {
	case sym == keypad+'\r':
		return "Enter"
	case sym >= keypadHome && int(sym-keypadHome) < len(onKeypad):
		return onKeypad[sym-keypadHome]
	}
	for name, named := range namedKeysyms() {
		if named == sym {
			return name
		}
	}
	return ""
}
