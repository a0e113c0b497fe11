package cdp

import (
	"context"
	"sync"
	"unicode"

	"github.com/chromedp/cdproto/input"

	"github.com/chromedp/chromedp/kb"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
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

// leftSide is the KeyboardEvent.location of a left modifier key.
const leftSide = 1

// buttonBits are the values of MouseEvent.buttons.
var buttonBits = map[ui.Button]int64{ui.Left: 1, ui.Right: 2, ui.Middle: 4}

// pressedForce is the pressure that a mouse reports while a button is down.
const pressedForce = 0.5

func (t *tab) Input(ctx context.Context, _ driver.FrameID, events []driver.Input) error {
	replies := make([]*wire.Reply, len(events))
	for i, event := range events {
		var modifiers int64
		for _, key := range event.Modifiers {
			modifiers |= modifierBits[key]
		}
		switch {
		case event.IsKey():
			replies[i] = send(t.session.Session, input.DispatchKeyEvent, keyParams(event, modifiers))
		case event.Kind == driver.Wheel:
			replies[i] = t.session.Send(input.CommandDispatchMouseEvent, wheelParams{
				event.At, input.DispatchMouseEventTypeMouseWheel, event.Delta.X, event.Delta.Y, modifiers,
			})
		default:
			replies[i] = send(t.session.Session, input.DispatchMouseEvent, mouseParams(event, modifiers))
		}
	}
	return wire.WaitAll(ctx, replies...)
}

func keyParams(event driver.Input, modifiers int64) input.DispatchKeyEventParams {
	key := keyNamed(event.Key, modifiers&modifierBits[ui.Shift] != 0)
	params := input.DispatchKeyEventParams{
		Type: kb.KeyRawDown, Modifiers: modifiers, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows,
	}
	if key.Shift {
		params.Modifiers |= modifierBits[ui.Shift]
	}
	if ui.Key(key.Key).IsModifier() {
		params.Location = leftSide
	}
	if event.Kind == driver.KeyUp {
		params.Type = kb.KeyUp
	} else if key.Text != "" && modifiers&^modifierBits[ui.Shift] == 0 { // a key types its text only under Shift or no modifier
		params.Type, params.Text, params.UnmodifiedText = kb.KeyDown, key.Text, key.Text
	}
	return params
}

func mouseParams(event driver.Input, modifiers int64) input.DispatchMouseEventParams {
	params := input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseMoved, X: float64(event.At.X), Y: float64(event.At.Y), Modifiers: modifiers,
		Button: input.MouseButton(event.Button), ClickCount: int64(event.Count),
	}
	if event.Kind == driver.MouseUp {
		params.Type = input.DispatchMouseEventTypeMouseReleased
		return params
	}
	if event.Kind == driver.MouseDown {
		params.Type = input.DispatchMouseEventTypeMousePressed
	}
	if event.Button != "" {
		params.Buttons, params.Force = buttonBits[event.Button], pressedForce
	}
	return params
}

// wheelParams stands in for cdproto's type, which would omit a delta of zero. The browser requires both.
type wheelParams struct {
	ui.Point
	Type      input.DispatchMouseEventType `json:"type"`
	DeltaX    int                          `json:"deltaX"`
	DeltaY    int                          `json:"deltaY"`
	Modifiers int64                        `json:"modifiers"`
}
