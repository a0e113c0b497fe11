package x11

import (
	"context"
	"slices"
	"time"
	"unicode"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/unicode/norm"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/ui"
)

// modifierMasks gives each modifier's bit in all the usual keymaps.
var modifierMasks = map[ui.Key]uint16{
	ui.Control: xproto.ModMaskControl, ui.Alt: xproto.ModMask1, ui.Shift: xproto.ModMaskShift, ui.Meta: xproto.ModMask4,
}

func modifiersIn(state uint16) []ui.Key {
	return slices.DeleteFunc([]ui.Key{ui.Control, ui.Alt, ui.Shift, ui.Meta}, func(key ui.Key) bool {
		return state&modifierMasks[key] == 0
	})
}

// eventDecoder turns recorded packets into input events.
type eventDecoder struct {
	c      *Conn
	hotKey ui.Chord
	at     ui.Point
	// remapped holds the keys that a program has temporarily rebound, as of this point in the
	// recording. VNC servers and typing tools restore them before the keymap could be read.
	remapped map[xproto.Keycode][]input.Keysym
	// accent is the combining mark of a dead key that waits for its letter.
	accent rune
}

func (d *eventDecoder) decode(category byte, data []byte, report func(ui.InputEvent)) {
	for category == recordFromClient && len(data) >= 8 {
		length := min(max(8, 4*int(xgb.Get16(data[2:]))), len(data))
		d.applyMappingChange(data[:length])
		data = data[length:]
	}
	for ; category == recordFromServer && len(data) >= packetSize; data = data[packetSize:] {
		if input, ok := d.decodeEvent(data[:packetSize]); ok {
			input.At, input.Arrived = d.at, time.Now()
			if input.Kind != ui.PointerMoved {
				input.Windows, _ = d.c.Windows(context.Background()) // if the server is lost, the recording ends too
			}
			report(input)
		}
	}
}

func (d *eventDecoder) applyMappingChange(request []byte) {
	first, width, syms := xproto.Keycode(request[4]), int(request[5]), request[8:]
	for code := first; width > 0 && len(syms) >= 4*width; code, syms = code+1, syms[4*width:] {
		plain := input.Keysym(xgb.Get32(syms))
		d.remapped[code] = []input.Keysym{plain, input.Keysym(xgb.Get32(syms[4*min(1, width-1):]))}
		if plain == 0 || request[1] > 1 {
			delete(d.remapped, code) // the key was unbound or the whole keymap changed, so the server's keymap applies
		}
	}
}

func (d *eventDecoder) decodeEvent(packet []byte) (ui.InputEvent, bool) {
	kind := packet[0] & 0x7f
	if kind == xproto.ClientMessage {
		message := xproto.ClientMessageEventNew(packet).(xproto.ClientMessageEvent)
		closing := message.Type == d.c.atoms["WM_PROTOCOLS"] && message.Data.Data32[0] == uint32(d.c.atoms["WM_DELETE_WINDOW"])
		return ui.InputEvent{Kind: ui.CloseRequested, Window: uint32(message.Window)}, closing
	}
	// Key, button and motion events have one layout.
	e := xproto.KeyPressEventNew(packet).(xproto.KeyPressEvent)
	if kind == xproto.KeyPress {
		return d.decodeKey(e.Detail, e.State)
	}
	if kind == xproto.KeyRelease {
		return ui.InputEvent{}, false
	}
	d.at = ui.Point{X: int(e.RootX), Y: int(e.RootY)}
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

func (d *eventDecoder) decodeKey(code xproto.Keycode, state uint16) (ui.InputEvent, bool) {
	sym, bare := d.keysyms(code, state)
	chord := ui.Chord{Modifiers: modifiersIn(state), Key: keyName(sym)}
	shortcut := slices.ContainsFunc(chord.Modifiers, func(key ui.Key) bool { return key != ui.Shift })
	if accent := accent(sym); accent != 0 && !shortcut {
		d.accent = accent
		return ui.InputEvent{}, false
	}
	if r := typedRune(sym); r != 0 && !shortcut {
		return ui.InputEvent{Kind: ui.KeyTyped, Text: d.compose(r)}, true
	}
	if chord.Key == "" {
		if chord.Key = keyName(bare); typedRune(bare) != 0 {
			chord.Key = ui.Key(unicode.ToLower(typedRune(bare)))
		}
	}
	if chord.Key == "" || chord.Key.IsModifier() || slices.Contains([]ui.Key{"AltGraph", "CapsLock", "NumLock"}, chord.Key) {
		return ui.InputEvent{}, false
	}
	d.accent = 0
	if chord.Key == d.hotKey.Key &&
		slices.Equal(slices.Sorted(slices.Values(chord.Modifiers)), slices.Sorted(slices.Values(d.hotKey.Modifiers))) {
		return ui.InputEvent{Kind: ui.HotKeyPressed}, true
	}
	return ui.InputEvent{Kind: ui.KeyPressed, Chord: chord}, true
}

// keysyms returns a key's keysym with the modifiers applied, and the unmodified keysym that names it in a shortcut.
func (d *eventDecoder) keysyms(code xproto.Keycode, state uint16) (sym, bare input.Keysym) {
	const groupShift = 13
	if syms := d.remapped[code]; syms != nil {
		if sym = syms[0]; state&xproto.ModMaskShift != 0 && syms[1] != 0 {
			sym = syms[1]
		}
		return sym, syms[0]
	}
	var m *keymap
	if d.c.exchange(context.Background(), func() (err error) { m, err = d.c.readKeymap(); return err }) != nil {
		return 0, 0
	}
	group := byte(state >> groupShift & 3)
	sym, usedMask := m.lookup(code, group, byte(state))
	if r := sym.Character(); state&^uint16(usedMask)&xproto.ModMaskLock != 0 && unicode.IsLower(r) {
		sym = input.KeysymOfRune(unicode.ToUpper(r))
	}
	// On a non-Latin layout such as Cyrillic, shortcuts use the Latin layout of the first group.
	if bare, _ = m.lookup(code, group, 0); bare.Character() > unicode.MaxLatin1 {
		bare, _ = m.lookup(code, 0, 0)
	}
	return sym, bare
}

func (d *eventDecoder) compose(r rune) string {
	accent := d.accent
	if d.accent = 0; accent == 0 {
		return string(r)
	}
	if alone, ok := map[rune]string{'\u0300': "`", '\u0301': "'", '\u0302': "^", '\u0303': "~", '\u0308': `"`}[accent]; ok && r == ' ' {
		return alone
	}
	return norm.NFC.String(string([]rune{r, accent}))
}

// accent returns the combining mark of a dead key, or 0.
func accent(k input.Keysym) rune {
	const deadGrave = 0xfe50
	marks := []rune("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328")
	if k >= deadGrave && int(k-deadGrave) < len(marks) {
		return marks[k-deadGrave]
	}
	return 0
}

// keypadOffset is added to a character's code to give the keypad's keysym for it.
const keypadOffset = 0xff80

// typedRune is like character, but also covers the keypad's digits and signs.
func typedRune(k input.Keysym) rune {
	if k >= keypadOffset+'*' && k <= keypadOffset+'9' {
		return rune(k - keypadOffset)
	}
	return k.Character()
}

// keyName returns the name of a key that is not a character, or "".
func keyName(sym input.Keysym) ui.Key {
	const keypadHome = 0xff95
	onKeypad := []ui.Key{"Home", "ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown", "PageUp", "PageDown", "End", "", "Insert", "Delete"}
	switch {
	case sym == keypadOffset+'\r':
		return "Enter"
	case sym >= keypadHome && int(sym-keypadHome) < len(onKeypad):
		return onKeypad[sym-keypadHome]
	}
	for name, named := range input.NamedKeysyms() {
		if named == sym {
			return name
		}
	}
	return ""
}
