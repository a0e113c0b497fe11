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

// maxKeypadText is the length in bytes of the longest text that may be meant for a keypad.
const maxKeypadText = 200

// findKeypad returns the toggle buttons that typing a text may press, by character. Such a
// key, as on a calculator, stays down for a moment, and a press during that time is lost.
func (a *App) findKeypad(ctx context.Context, text string) (*look, map[rune]*tree.Node, error) {
	if len(text) > maxKeypadText || len(a.readers) != 1 || !a.readers[0].Toolkit.Has(tree.HasToggleKeypads) || a.noKeypad {
		return nil, nil, nil
	}
	l, err := a.takeLook(ctx, atspi.Scope{NoCells: true})
	if err != nil {
		return nil, nil, err
	}
	const minKeys = 10
	keys := map[rune]*tree.Node{}
	inField := false
	for _, n := range l.Nodes {
		inField = inField || n.States.Has(tree.Focused) && l.IsEditable(n)
		if r, size := utf8.DecodeRuneInString(n.RawName); n.Role == tree.ToggleButton && !n.Hidden && size > 0 && size == len(n.RawName) {
			keys[r] = n
		}
	}
	if a.noKeypad = len(keys) < minKeys; a.noKeypad || inField {
		return nil, nil, nil
	}
	return l, keys, nil
}

func (a *App) typeOnKeypad(ctx context.Context, l *look, keys map[rune]*tree.Node, text string) error {
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if key := keys[r]; key != nil {
			if err := l.awaitKeyUp(ctx, key); err != nil {
				return a.failAfterInput(ctx, err, "typing")
			}
			a.toggledAt[key.Ref.String()] = time.Now()
		}
		if err := a.display.Type(ctx, string(r)); err != nil {
			return err
		}
	}
	return nil
}

// awaitKeyUp waits until a recently pressed key has come up, or is evidently meant to stay down.
func (l *look) awaitKeyUp(ctx context.Context, key *tree.Node) error {
	pressed := l.app.toggledAt[key.Ref.String()]
	if time.Since(pressed) > focusTimeout {
		return nil
	}
	if err := l.app.Settle(ctx); err != nil {
		return err
	}
	for deadline := time.Now().Add(autoReleaseTimeout); time.Now().Before(deadline); {
		if err := l.refresh(ctx, key); err != nil || !key.IsChecked() {
			return err
		}
		if err := ui.Sleep(ctx, layoutPollInterval); err != nil {
			return err
		}
	}
	return nil
}
