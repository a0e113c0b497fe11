package native

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// longestSum is the most characters that are taken to be meant for a keypad.
const longestSum = 200

// keypad returns the toggle buttons that typing a text will press, by character.
// Such a key stays down for a moment by itself, and a press in that time is lost.
func (a *App) keypad(ctx context.Context, text string) (*look, map[rune]*tree.Node, error) {
	if len(text) > longestSum || len(a.readers) != 1 || a.readers[0].Toolkit != tree.ATK || a.noKeypad {
		return nil, nil, nil
	}
	l, err := a.look(ctx, atspi.Scope{NoCells: true})
	if err != nil {
		return nil, nil, err
	}
	const digits = 10
	keys := map[rune]*tree.Node{}
	inField := false
	for _, n := range l.Nodes {
		inField = inField || n.States.Has(tree.Focused) && l.IsEditable(n)
		if r, size := utf8.DecodeRuneInString(n.RawName); n.Role == tree.ToggleButton && !n.Hidden && size > 0 && size == len(n.RawName) {
			keys[r] = n
		}
	}
	if a.noKeypad = len(keys) < digits; a.noKeypad || inField {
		return nil, nil, nil
	}
	return l, keys, nil
}

func (a *App) typeOnKeypad(ctx context.Context, l *look, keys map[rune]*tree.Node, text string) error {
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if key := keys[r]; key != nil {
			if err := l.awaitUp(ctx, key); err != nil {
				return a.sentAlready(ctx, err, "typing")
			}
			a.toggled[key.Ref.String()] = time.Now()
		}
		if err := a.display.Type(ctx, string(r)); err != nil {
			return err
		}
	}
	return nil
}

// awaitUp waits until a key that was lately pressed has come up, or is meant to stay down.
func (l *look) awaitUp(ctx context.Context, key *tree.Node) error {
	pressed := l.app.toggled[key.Ref.String()]
	if time.Since(pressed) > focusTime {
		return nil
	}
	if err := l.app.Settle(ctx); err != nil {
		return err
	}
	for deadline := time.Now().Add(flashTime); time.Now().Before(deadline); {
		if err := l.refresh(ctx, key); err != nil || !key.IsChecked() {
			return err
		}
		if err := ui.Sleep(ctx, layoutPoll); err != nil {
			return err
		}
	}
	return nil
}
