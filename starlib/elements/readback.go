package elements

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/elements/diff"
)

// fieldHasText reports whether a field holds the text that was entered. It compares a masked field by length, and a numeric
// field by value.
func fieldHasText(field ui.Element, text string) bool {
	if field.Masked {
		// Some toolkits show a character outside the Basic Multilingual Plane as two dots.
		shown := utf8.RuneCountInString(field.Value)
		return shown == utf8.RuneCountInString(text) || shown == len(utf16.Encode([]rune(text)))
	}
	// The value of a combo box whose input is empty is the choice that it shows beside it.
	isEmptied := text == "" && field.Text == "" && field.Role == "combobox"
	return plainLines.Replace(field.Value) == plainLines.Replace(text) || isEmptied || field.Numeric && hasNumber(field, text)
}

var plainLines = strings.NewReplacer("\r\n", "\n", "\u2029", "\n", "\u00a0", " ")

// fieldHolds is the effect of entering a text.
func fieldHolds(c *engine.Call, text string) effect {
	return effect{wanted: fmt.Sprintf("the field to hold %q", text), check: func(field ui.Element) error {
		switch has := fieldHasText(field, text); {
		case has && field.Masked:
			c.Row.Result += "; it is masked, so only its length was read back"
			return nil
		case has:
			return nil
		case field.Masked:
			return engine.Unmet("it holds %d masked characters", utf8.RuneCountInString(field.Value))
		case field.Value != "" && c.Env().Redactor().Holds(text):
			return engine.Unmet("it holds %d characters that differ from the secret; if it reformats its input, pass verify = False",
				utf8.RuneCountInString(field.Value))
		case isFormattedNumber(field.Value, text):
			return &ui.Unconfirmed{Reason: fmt.Sprintf("it holds %q, which may be that number, formatted", field.Value)}
		}
		return &engine.NotYet{Reason: "different content", Seen: fmt.Sprintf("it holds %q", field.Value), Diff: func() string {
			return diff.Texts(plainLines.Replace(text), plainLines.Replace(field.Value), c.Env().Redactor().Text)
		}}
	}}
}

// fieldTook is fieldHolds, unless the app has a read-back of its own.
func fieldTook(c *engine.Call, text string, filled ui.FillResult) effect {
	holds := fieldHolds(c, text)
	return effect{wanted: holds.wanted, check: func(field ui.Element) error {
		ask := func(look ui.ReadBack) error {
			return AskReadBack(c, c.Apps().Current(), func(ctx context.Context) error { return look(ctx, field) })
		}
		switch {
		case filled.Content != nil && !field.Numeric:
			read := func(ctx context.Context) (ui.Content, error) { return filled.Content(ctx, field) }
			content, err := engine.Ask(c, c.Apps().Current(), read)
			if err != nil {
				return err
			}
			field.Value = content.Text
			return editorHolds(content, text, c.Env().Redactor().Holds(text), holds.check(field))
		case filled.ReadBack != nil && !c.Env().Redactor().Holds(text): // its messages could quote a part of a secret
			return ask(filled.ReadBack)
		case filled.DropCompletion != nil && text != "" && len(field.Value) > len(text) && strings.HasPrefix(field.Value, text):
			if err := ask(filled.DropCompletion); err != nil {
				return err
			}
		}
		return holds.check(field)
	}}
}

// editorHolds judges an editor's content. differs is the result of comparing it as a plain field's.
func editorHolds(content ui.Content, text string, isSecret bool, differs error) error {
	got, want := plainLines.Replace(content.Text), plainLines.Replace(text)
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	switch {
	// With nothing to select, an editor copies the empty line that has the caret, or only shows that line's number.
	case differs == nil, content.Copied && want == "" && got == "\n", content.Partial && want == "" && got == "1":
		return nil
	case content.Partial && got != "" && strings.Contains("\n"+want+"\n", "\n"+got+"\n"):
		return &ui.Unconfirmed{Reason: fmt.Sprintf("the editor shows only %d of the %d lines", len(gotLines), len(wantLines))}
	case content.Partial && (got == "" || want == ""):
		return &ui.Unconfirmed{Reason: "the editor does not expose its text"}
	case isSecret || content.Partial || len(gotLines) == 1 && len(wantLines) == 1:
		return differs
	}
	miss := &engine.NotYet{Reason: "different content", Seen: fmt.Sprintf("it holds %d lines, not %d", len(gotLines), len(wantLines))}
	if asField, ok := engine.AsNotYet(differs); ok {
		miss.Diff = asField.Diff
	}
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			miss.Seen = fmt.Sprintf("its line %d is %q, not %q", i+1, gotLines[i], wantLines[i])
			break
		}
	}
	return miss
}

// reactionGrace is how long a control that shows no state gets to show one, before its action gives a warning.
const reactionGrace = 300 * time.Millisecond

var (
	inPixels = &ui.Unconfirmed{Reason: "the target is only an area of the screen"}
	wentAway = &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "it went away"}
)

// effect is the state that an action should have given an element.
type effect struct {
	wanted string
	// check returns what a ui.ReadBack does.
	check func(ui.Element) error
	// checkHidden, if set, is check for an element that the action has hidden, whose state may be out of date.
	checkHidden func(ui.Element) error
}

// awaitEffect waits until the element that an action used shows an effect. The action may have renamed the element or closed
// its window, so the element is identified by its Ref if the target no longer finds it.
func awaitEffect(c *engine.Call, target ui.Locator, spot ui.Spot, want effect) error {
	return AwaitReadBack(c, want.wanted, func() error {
		element, err := findAgain(c, target, spot.Element.Ref)
		if app := c.Apps().Current(); err == nil && element == nil && app.ClosedMenuItem != nil && isMenuItem(*spot.Element) {
			element, err = engine.Ask(c, app, func(ctx context.Context) (*ui.Element, error) {
				return app.ClosedMenuItem(ctx, *spot.Element)
			})
		}
		switch {
		case err != nil:
			return err
		case element != nil && !element.Hidden:
			return want.check(*element)
		case element != nil && want.checkHidden != nil:
			return want.checkHidden(*element)
		}
		return wentAway
	})
}

func isMenuItem(element ui.Element) bool { return strings.HasPrefix(element.Role, "menuitem") }

// AwaitReadBack waits until look, which returns what a ui.ReadBack does, confirms the call's action.
// If the state cannot be read, it records that and returns nil.
func AwaitReadBack(c *engine.Call, wanted string, look func() error) error {
	app, backend := c.Apps().Current(), c.Row.Backend
	defer func() { c.Row.Backend = backend }()
	c.ResetTimeout(max(c.Timeout(), time.Second))
	graceEnd := time.Now().Add(reactionGrace)
	err := c.Wait(engine.Goal{Wanted: wanted, Look: func() error {
		inGrace := time.Now().Before(graceEnd) && time.Now().Before(c.Deadline())
		err := look()
		if err != nil && !app.Alive() && app.Exit().Crash == "" {
			err = wentAway // the engine judges the exit, as it does after a click
		}
		unconfirmed, is := errors.AsType[*ui.Unconfirmed](err)
		if !is {
			return err
		}
		if !hasPostcondition(c) && (unconfirmed.Evidence == ui.Cleared || unconfirmed.Evidence == ui.NoReaction && inGrace) {
			return engine.Unmet("%s", unconfirmed.Reason)
		}
		noteUnconfirmed(c, unconfirmed)
		return nil
	}})
	if engine.IsTimeout(err) {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("the input was sent once, and did not take effect: %w", failure.Err)
	}
	return err
}

// AskReadBack runs one look of a read-back in an app.
func AskReadBack(c *engine.Call, app *engine.App, look func(context.Context) error) error {
	_, err := engine.Ask(c, app, func(ctx context.Context) (struct{}, error) { return struct{}{}, look(ctx) })
	return err
}

func hasPostcondition(c *engine.Call) bool { return len(decl.Items(c.Value("expect"))) > 0 }

// noteUnconfirmed says in the row that a state was not read back. It warns too, if nothing else shows that the action worked.
func noteUnconfirmed(c *engine.Call, unconfirmed *ui.Unconfirmed) {
	c.Row.Result += "; not read back: " + unconfirmed.Reason
	if unconfirmed.Evidence != ui.Reacted && !hasPostcondition(c) {
		c.Warn(report.NotReadBack, fmt.Sprintf("nothing shows that %s had an effect: %s", c.Row.Action, unconfirmed.Reason),
			"add expect = with something that only this action makes true")
	}
}

// findAgain returns the element with a ref that the target found earlier, or else the element that has replaced it. Failing
// that, it returns the element if it is hidden, and nil if it has gone.
func findAgain(c *engine.Call, target ui.Locator, ref string) (*ui.Element, error) {
	const maxMatches = 8
	matches, err := c.Find(target, maxMatches)
	if err != nil {
		return nil, err
	}
	for i := range matches.Elements {
		if matches.Elements[i].Ref == ref {
			return &matches.Elements[i], nil
		}
	}
	tree, err := engine.Ask(c, matches.App, matches.App.Elements.Tree)
	var same *ui.Element
	if i := slices.IndexFunc(tree, func(node ui.Node) bool { return node.Ref == ref }); i >= 0 {
		same = &tree[i].Element
	}
	if matches.Count == 1 && (same == nil || same.Hidden) {
		return &matches.Elements[0], nil
	}
	return same, err
}
