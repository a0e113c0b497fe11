package native

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// dateSection matches a part of a date or a time, such as the day or the name of the month.
var dateSection = regexp.MustCompile(`\p{Nd}+|[\pL\pM]+`)

// fillDate types each section of a date or time field that differs. Such a field refuses a text that replaces its separators.
func (a *App) fillDate(ctx context.Context, l *look, n *tree.Node, field ui.Spot, text string) error {
	want := dateSection.FindAllString(text, -1)
	if len(want) < 2 || len(want) != len(dateSection.FindAllString(n.Text, -1)) {
		return a.Fill(ctx, field, text)
	}
	if err := a.focusField(ctx, field); err != nil {
		return err
	}
	// The field may refuse or change a day until it has the month and the year, so it takes several rounds.
	for i := range len(want) * 3 {
		if err := a.typeSection(ctx, l, n, want, i%len(want)); err != nil || n.Text == text {
			return a.failAfterInput(ctx, err, "the field")
		}
	}
	return nil
}

// showsDate reads back a date or time field, which may add or drop leading zeros and change the case of a name.
func showsDate(text string) ui.ReadBack {
	sameSection := func(a, b string) bool { return strings.EqualFold(strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")) }
	return func(_ context.Context, field ui.Element) error {
		if !slices.EqualFunc(dateSection.FindAllString(field.Value, -1), dateSection.FindAllString(text, -1), sameSection) {
			return ui.Obstructed("it holds %q", field.Value)
		}
		return nil
	}
}

// typeSection replaces one section, unless it is as wanted, and reads the node's text again.
func (a *App) typeSection(ctx context.Context, l *look, n *tree.Node, want []string, i int) error {
	spans := dateSection.FindAllStringIndex(n.Text, -1)
	if len(spans) != len(want) || n.Text[spans[i][0]:spans[i][1]] == want[i] {
		return nil
	}
	offset := func(bytes int) int { return len(utf16.Encode([]rune(n.Text[:bytes]))) }
	if err := l.snapshotOf(n).SelectText(ctx, n, offset(spans[i][0]), offset(spans[i][1])); err != nil {
		return err
	}
	if err := a.display.Type(ctx, want[i]); err != nil {
		return err
	}
	// The field takes or undoes a section when the caret leaves it.
	if err := a.pressKeys(ctx, "Home", "End"); err != nil {
		return err
	}
	return l.readTextAgain(ctx, n)
}

// readTextAgain reads a node's text once the app has handled the input.
func (l *look) readTextAgain(ctx context.Context, n *tree.Node) error {
	if err := l.app.Settle(ctx); err != nil {
		return err
	}
	n.Known &^= tree.Content
	return l.Load(ctx, []*tree.Node{n}, tree.Content)
}
