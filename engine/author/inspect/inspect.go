// Package inspect lists an app's elements, each with a locator that has been
// verified against the running app.
package inspect

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/locators"
)

// Query says which elements to list.
type Query struct {
	// Text keeps the elements whose locator, name or text contains it, ignoring case.
	Text string
	// Role keeps the elements with this canonical role.
	Role string
	// All adds hidden elements and plain containers.
	All bool
	// At keeps only the element at a point. Hovered keeps only the element under the pointer in a page.
	At      *ui.Point
	Hovered bool
	// Picture asks for a screenshot too.
	Picture bool
}

// Item is one element.
type Item struct {
	Number int
	// Locator is "" if no locator finds the element.
	Locator string
	// Verified is set when the locator has found this element and no other.
	Verified bool
	ui.Node

	locator ui.Locator
}

// Listing is an app's elements in reading order, with secrets redacted.
type Listing struct {
	App      string
	Elements []Item
	Picture  *image.RGBA
}

// List lists the elements of the session's current app. It writes no row.
func List(session *engine.Session, query Query) (Listing, error) {
	var listing Listing
	err := session.WithCall("listing the elements", func(c *engine.Call) (err error) {
		listing, err = list(c, query)
		return err
	})
	return listing, err
}

func list(c *engine.Call, query Query) (Listing, error) {
	app, err := c.Apps().Require()
	if err != nil {
		return Listing{}, err
	}
	waitUntilQuiet(c.Context(), app)
	var tree []ui.Node
	err = c.Wait(engine.Goal{Wanted: "the app's elements", Look: func() (err error) {
		tree, err = engine.Ask(c, app, app.Elements.Tree)
		return err
	}})
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{App: app.Name(), Elements: filterNodes(tree, query)}
	if app.Page != nil {
		listing.App = app.Page.URL()
	}
	if query.At != nil || query.Hovered {
		if listing.Elements, err = itemAtPointer(c, app, tree, query.At); err != nil {
			return Listing{}, err
		}
	}
	if query.Picture {
		if listing.Picture, err = c.Apps().CaptureSettled(app); err != nil {
			return Listing{}, err
		}
	}
	err = verifyAll(c, app, listing.Elements)
	listing.finish(c.Env().Redactor().Text)
	return listing, err
}

// waitUntilQuiet waits briefly for an app that is still filling its window to stop changing.
func waitUntilQuiet(ctx context.Context, app ui.Settler) {
	const quietPeriod, timeout = 200 * time.Millisecond, 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		select {
		case <-app.Changed():
		case <-time.After(quietPeriod):
			return
		case <-ctx.Done():
			return
		}
	}
}

// filterNodes keeps the nodes that match the query. An item's depth is the number of its ancestors that were kept.
func filterNodes(tree []ui.Node, query Query) []Item {
	items := []Item{}
	var ancestorDepths []int
	for i, locator := range locators.Locators(tree) {
		node := tree[i]
		for len(ancestorDepths) > 0 && ancestorDepths[len(ancestorDepths)-1] >= node.Depth {
			ancestorDepths = ancestorDepths[:len(ancestorDepths)-1]
		}
		searchText := strings.ToLower(strings.Join([]string{locator.String(), node.Name, node.Label, node.ID, node.Description}, "\n"))
		hasOwnText := locators.HasOwnText(tree, i)
		if hasOwnText {
			searchText += "\n" + strings.ToLower(node.Text)
		}
		shown := query.All || !node.Hidden && (hasOwnText || locators.IsInformative(node.Element))
		if shown && (query.Role == "" || node.Role == query.Role) && strings.Contains(searchText, strings.ToLower(query.Text)) {
			item := Item{Node: node, locator: locator}
			item.Depth, ancestorDepths = len(ancestorDepths), append(ancestorDepths, node.Depth)
			items = append(items, item)
		}
	}
	return items
}

func itemAtPointer(c *engine.Call, app *engine.App, tree []ui.Node, at *ui.Point) ([]Item, error) {
	top, err := engine.Ask(c, app, func(ctx context.Context) (*ui.Element, error) {
		if at != nil {
			return app.Elements.ElementAt(ctx, *at)
		}
		innermost := ui.Locator{}.Then(ui.Link{Kind: ui.ByCSS, Source: ":hover"}, ui.Link{Kind: ui.Nth, Index: -1})
		hovered, err := app.Elements.Find(ctx, innermost, 1)
		if len(hovered.Elements) == 0 {
			return nil, err
		}
		return &hovered.Elements[0], err
	})
	if err != nil {
		return nil, err
	}
	if top != nil {
		if node, ok := locators.IntendedTarget(tree, top.Ref); ok {
			locator, _ := locators.For(tree, node.Ref)
			node.Depth = 0
			return []Item{{Node: node, locator: locator}}, nil
		}
	}
	return nil, fault.New(fault.Failed, "%s has no element there", app.Name())
}

// verifyTimeout limits the verification of locators, so that a huge page is still listed quickly.
const verifyTimeout = 4 * time.Second

// verifyAll tries each item's locator on the app. It starts with a few locators of each
// shape, because those are representative of the rest of a long list.
func verifyAll(c *engine.Call, app *engine.App, items []Item) error {
	const samplesPerShape = 3
	var first, later []*Item
	seen := map[string]int{}
	for i := range items {
		shape := fmt.Sprintln(items[i].Role, items[i].locator.Subject().Kind, len(items[i].locator.Links))
		if seen[shape]++; seen[shape] <= samplesPerShape {
			first = append(first, &items[i])
		} else {
			later = append(later, &items[i])
		}
	}
	deadline := time.Now().Add(verifyTimeout)
	for _, item := range append(first, later...) {
		if time.Now().After(deadline) {
			break
		}
		// A page that has started to load cannot be searched, so the locator stays unverified.
		if err := item.verify(c, app); err != nil {
			if _, notReady := engine.AsNotYet(err); !notReady {
				return err
			}
		}
	}
	return nil
}

// verify checks that the locator finds only this element. If not, it falls back to the element's
// index among the locator's matches, and then among the elements with its role.
func (item *Item) verify(c *engine.Call, app *engine.App) error {
	const maxMatches = 500
	find := func(locator ui.Locator, limit int) (ui.Found, int, error) {
		found, err := engine.Ask(c, app, func(ctx context.Context) (ui.Found, error) { return app.Elements.Find(ctx, locator, limit) })
		return found, slices.IndexFunc(found.Elements, func(e ui.Element) bool { return e.Ref == item.Ref }), err
	}
	found, index, err := find(item.locator, 1)
	if item.Verified = found.Count == 1 && index == 0; item.Verified || err != nil {
		return err
	}
	frames := ui.Locator{IncludeHidden: item.Hidden, Links: slices.Clone(item.locator.Links[:len(item.Frames)])}
	byRole := frames.Then(ui.Link{Kind: ui.ByRole, Role: item.Role})
	for _, wider := range []ui.Locator{item.locator, byRole} {
		if _, index, err = find(wider, maxMatches); err != nil {
			return err
		} else if index >= 0 {
			item.locator, item.Verified = wider.Then(ui.Link{Kind: ui.Nth, Index: index}), true
			return nil
		}
	}
	item.locator = ui.Locator{}
	return nil
}

// finish numbers the elements, formats their locators and redacts every text.
func (l *Listing) finish(redact func(string) string) {
	l.App = redact(l.App)
	for i := range l.Elements {
		item := &l.Elements[i]
		item.Number = i + 1
		if item.locator.Links != nil {
			item.Locator = item.locator.String()
		}
		if item.Masked {
			item.Text, item.Value, item.Attrs = "", "", nil
		}
		for _, text := range []*string{&item.Locator, &item.Name, &item.Text, &item.Value, &item.Description, &item.ID, &item.Label} {
			*text = redact(*text)
		}
		for name, value := range item.Attrs {
			item.Attrs[name] = redact(value)
		}
	}
}
