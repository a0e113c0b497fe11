// Package inspect lists an app's elements, each with a locator that has been
// tried on the app itself.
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
	// Text keeps those whose locator, name or text holds it, in any case.
	Text string
	// Role is canonical.
	Role string
	// All adds hidden elements, and the boxes that only hold others.
	All bool
	// At keeps only the element at a point. Hovered does so for the pointer in a page.
	At      *ui.Point
	Hovered bool
	// Picture asks for a screenshot too.
	Picture bool
}

// Item is one element.
type Item struct {
	Number int
	// Locator is "" for an element that the app does not let any locator find.
	Locator string
	// Verified is set when the locator has found this element and no other.
	Verified bool
	ui.Node

	locator ui.Locator
}

// Listing is an app's elements in reading order, with its secrets left out.
type Listing struct {
	App      string
	Elements []Item
	Picture  *image.RGBA
}

// List looks at the session's current app. It writes no row.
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
	awaitQuiet(c.Context(), app)
	var tree []ui.Node
	err = c.Wait(engine.Goal{Wanted: "the app's elements", Look: func() (err error) {
		tree, err = engine.Ask(c, app, app.Elements.Tree)
		return err
	}})
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{App: app.Name(), Elements: choose(tree, query)}
	if app.Page != nil {
		listing.App = app.Page.URL()
	}
	if query.At != nil || query.Hovered {
		if listing.Elements, err = pick(c, app, tree, query.At); err != nil {
			return Listing{}, err
		}
	}
	if query.Picture {
		if listing.Picture, err = c.Apps().Picture(app); err != nil {
			return Listing{}, err
		}
	}
	err = verify(c, app, listing.Elements)
	listing.finish(c.Env().Redactor().Text)
	return listing, err
}

// awaitQuiet lets an app that is still filling its window finish, within reason.
func awaitQuiet(ctx context.Context, app ui.Settler) {
	const quiet, patience = 200 * time.Millisecond, 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		select {
		case <-app.Changed():
		case <-time.After(quiet):
			return
		case <-ctx.Done():
			return
		}
	}
}

// choose keeps the nodes that the query asks for, each one deeper than the nearest kept around it.
func choose(tree []ui.Node, query Query) []Item {
	items := []Item{}
	var around []int
	for i, locator := range locators.Locators(tree) {
		node := tree[i]
		for len(around) > 0 && around[len(around)-1] >= node.Depth {
			around = around[:len(around)-1]
		}
		words := strings.ToLower(strings.Join([]string{locator.String(), node.Name, node.Label, node.ID, node.Description}, "\n"))
		hasOwnText := locators.HasOwnText(tree, i)
		if hasOwnText {
			words += "\n" + strings.ToLower(node.Text)
		}
		shown := query.All || !node.Hidden && (hasOwnText || locators.Telling(node.Element))
		if shown && (query.Role == "" || node.Role == query.Role) && strings.Contains(words, strings.ToLower(query.Text)) {
			item := Item{Node: node, locator: locator}
			item.Depth, around = len(around), append(around, node.Depth)
			items = append(items, item)
		}
	}
	return items
}

func pick(c *engine.Call, app *engine.App, tree []ui.Node, at *ui.Point) ([]Item, error) {
	top, err := engine.Ask(c, app, func(ctx context.Context) (*ui.Element, error) {
		if at != nil {
			return app.Elements.ElementAt(ctx, *at)
		}
		hovered, err := app.Elements.Find(ctx, ui.Locator{}.Then(ui.Link{Kind: ui.ByCSS, Source: ":hover"}, ui.Link{Kind: ui.Nth, Index: -1}), 1)
		if len(hovered.Elements) == 0 {
			return nil, err
		}
		return &hovered.Elements[0], err
	})
	if err != nil {
		return nil, err
	}
	if top != nil {
		if node, ok := locators.Meant(tree, top.Ref); ok {
			locator, _ := locators.For(tree, node.Ref)
			node.Depth = 0
			return []Item{{Node: node, locator: locator}}, nil
		}
	}
	return nil, fault.New(fault.Failed, "%s has no element there", app.Name())
}

// VerifyTime bounds the trying of locators, so that a huge page is still listed soon.
const VerifyTime = 4 * time.Second

// verify tries each locator. The long tail of a list comes last, since its
// first few items vouch for the rest.
func verify(c *engine.Call, app *engine.App, items []Item) error {
	const few = 3
	var first, later []*Item
	seen := map[string]int{}
	for i := range items {
		shape := fmt.Sprintln(items[i].Role, items[i].locator.Subject().Kind, len(items[i].locator.Links))
		if seen[shape]++; seen[shape] <= few {
			first = append(first, &items[i])
		} else {
			later = append(later, &items[i])
		}
	}
	deadline := time.Now().Add(VerifyTime)
	for _, item := range append(first, later...) {
		if time.Now().After(deadline) {
			break
		}
		// A page that has begun to load cannot tell, which leaves the locator untried.
		if err := item.verify(c, app); err != nil {
			if _, unready := engine.AsNotYet(err); !unready {
				return err
			}
		}
	}
	return nil
}

// verify falls back on the element's place among those of its role.
func (item *Item) verify(c *engine.Call, app *engine.App) error {
	const mostAlike = 500
	find := func(locator ui.Locator, limit int) (ui.Found, int, error) {
		found, err := engine.Ask(c, app, func(ctx context.Context) (ui.Found, error) { return app.Elements.Find(ctx, locator, limit) })
		return found, slices.IndexFunc(found.Elements, func(e ui.Element) bool { return e.Ref == item.Ref }), err
	}
	found, place, err := find(item.locator, 1)
	if item.Verified = found.Count == 1 && place == 0; item.Verified || err != nil {
		return err
	}
	byRole := ui.Locator{IncludeHidden: item.Hidden, Links: slices.Clone(item.locator.Links[:len(item.Frames)])}.Then(ui.Link{Kind: ui.ByRole, Role: item.Role})
	for _, wider := range []ui.Locator{item.locator, byRole} {
		if _, place, err = find(wider, mostAlike); err != nil {
			return err
		} else if place >= 0 {
			item.locator, item.Verified = wider.Then(ui.Link{Kind: ui.Nth, Index: place}), true
			return nil
		}
	}
	item.locator = ui.Locator{}
	return nil
}

// finish numbers the elements, spells their locators and clears every text.
func (l *Listing) finish(clean func(string) string) {
	l.App = clean(l.App)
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
			*text = clean(*text)
		}
		for name, value := range item.Attrs {
			item.Attrs[name] = clean(value)
		}
	}
}
