package elements

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// fieldHasText reports whether a field holds the text that was entered. It compares a masked field by length, and a numeric
// field by value.
func fieldHasText(field ui.Element, text string) bool {
	if field.Masked {
		// Some toolkits show a character outside the Basic Multilingual Plane as two dots.
		shown := utf8.RuneCountInString(field.Value)
		return shown == utf8.RuneCountInString(text) || shown == len(utf16.Encode([]rune(text)))
	}
	lines := strings.NewReplacer("\r\n", "\n", "\u2029", "\n", "\u00a0", " ")
	return lines.Replace(field.Value) == lines.Replace(text) || field.Numeric && sameNumber(field.Value, text)
}

func sameNumber(a, b string) bool {
	parse := func(text string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return math.NaN()
		}
		return n
	}
	return parse(a) == parse(b)
}

// awaitEffect waits until check accepts the element that an action used. The action may have renamed the element or closed
// its window, so the element is identified by its Ref if the target no longer finds it.
func awaitEffect(c *engine.Call, target ui.Locator, spot ui.Spot, wanted string, check func(ui.Element) error) error {
	backend := c.Row.Backend
	defer func() { c.Row.Backend = backend }()
	c.ResetTimeout(max(c.Timeout(), time.Second))
	err := c.Wait(engine.Goal{Wanted: wanted, Look: func() error {
		element, err := findAgain(c, target, spot.Element.Ref)
		if err != nil || element == nil {
			return err
		}
		return check(*element)
	}})
	if engine.IsTimeout(err) {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("the input was sent once, and did not take: %w", failure.Err)
	}
	return err
}

// findAgain returns the element with a ref that the target found earlier, or else the element that has replaced it. It
// returns nil if the element has gone.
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
	for i := range tree {
		if tree[i].Ref == ref && !tree[i].Hidden {
			return &tree[i].Element, nil
		}
	}
	if matches.Count == 1 {
		return &matches.Elements[0], nil
	}
	c.Row.Result += "; it went away before it could be read back"
	return nil, err
}
