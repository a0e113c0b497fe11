package engine

import (
	"maps"
	"math"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

// Sight finds things in pixels.
type Sight interface {
	// Locate looks once for an image, OCR or sight link inside some boxes, or in
	// the link's usual place when within is nil. It returns the matches in
	// reading order, or a NotYet that tells what it saw instead.
	Locate(c *Call, app *App, link ui.Link, within []ui.Rect) ([]ui.Rect, error)
}

// findByPixels evaluates a locator that has pixel links. Their matches become
// regions, which a surface can use as scopes and anchors.
func (c *Call) findByPixels(app *App, target ui.Locator, limit int) (Matches, error) {
	result := Matches{App: app, Target: target}
	links, err := c.anchorsAsRegions(app, target.Links)
	if err != nil {
		return result, err
	}
	last := -1
	for i, link := range links {
		if link.Kind.Pixels() {
			last = i
		}
	}
	if last >= 0 {
		rest := links[last+1:]
		refinements := slices.IndexFunc(rest, func(l ui.Link) bool { return !l.Kind.Refines() })
		if refinements < 0 {
			return c.findRegions(app, target, links[:last], links[last], rest)
		}
		regions, err := c.findRegions(app, target, links[:last], links[last], rest[:refinements])
		if err != nil || regions.Count == 0 {
			regions.NoScope = true
			return regions, err
		}
		links = slices.Concat([]ui.Link{{Kind: ui.Region, Rects: rectsOf(regions)}}, rest[refinements:])
	}
	elements, err := c.findElements(app, ui.Locator{Links: links, IncludeHidden: target.IncludeHidden}, limit)
	result.Found = elements.Found
	return result, err
}

// anchorsAsRegions resolves the pixel locators that links hold.
func (c *Call) anchorsAsRegions(app *App, links []ui.Link) ([]ui.Link, error) {
	links = slices.Clone(links)
	for i, link := range links {
		if link.Other == nil || !link.Other.Uses(ui.LinkKind.Pixels) {
			continue
		}
		anchors, err := c.findByPixels(app, *link.Other, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		links[i].Other = &ui.Locator{Links: []ui.Link{{Kind: ui.Region, Rects: rectsOf(anchors)}}}
	}
	return links, nil
}

// findRegions evaluates one pixel link inside a scope, and the refinements after it.
func (c *Call) findRegions(app *App, target ui.Locator, scope []ui.Link, link ui.Link, refinements []ui.Link) (Matches, error) {
	result := Matches{App: app, Target: target}
	var within []ui.Rect
	if len(scope) > 0 {
		scopes, err := c.Find(ui.Locator{Links: scope}, math.MaxInt32)
		if within = rectsOf(scopes); err != nil || len(within) == 0 {
			result.NoScope, result.miss = true, scopes.miss
			return result, err
		}
	}
	rects, err := c.locate(app, link, within)
	if miss, ok := AsNotYet(err); ok {
		result.miss = miss
		return result, nil
	}
	for i := 0; err == nil && i < len(refinements); i++ {
		rects, err = c.refineRegions(rects, refinements[i])
	}
	for _, rect := range rects {
		result.Elements = append(result.Elements, regionElement(link, rect))
	}
	result.Count = len(rects)
	return result, err
}

func (c *Call) locate(app *App, link ui.Link, within []ui.Rect) ([]ui.Rect, error) {
	if link.Kind != ui.ByPoint {
		c.Row.Backend = report.ViaVision
		return c.Session.options.Library.Sight.Locate(c, app, link, within)
	}
	at, points := link.Point, c.Session.scenario.Points
	if link.Source != "" {
		var declared bool
		if at, declared = points[link.Source]; !declared {
			return nil, fault.New(fault.Scenario, "scenario(points=) declares no point %q%s",
				link.Source, fault.DidYouMean(link.Source, slices.Sorted(maps.Keys(points))))
		}
	}
	var rects []ui.Rect
	for _, scope := range within {
		inside := scope.Aim(&at)
		rects = append(rects, ui.Rect{X: inside.X, Y: inside.Y, W: 1, H: 1})
	}
	if within != nil {
		return rects, nil
	}
	screen, err := Ask(c, app, app.Capture)
	if err != nil {
		return nil, err
	}
	if size := ui.RectOf(screen.Bounds()); !size.Contains(at) {
		return nil, fault.New(fault.Scenario, "the point %d,%d is off the %dx%d screen", at.X, at.Y, size.W, size.H)
	}
	return []ui.Rect{{X: at.X, Y: at.Y, W: 1, H: 1}}, nil
}

func (c *Call) refineRegions(rects []ui.Rect, link ui.Link) ([]ui.Rect, error) {
	switch link.Kind {
	case ui.Nth:
		i := link.Index
		if i < 0 {
			i += len(rects)
		}
		if i < 0 || i >= len(rects) {
			return nil, nil
		}
		return rects[i : i+1], nil
	case ui.Near, ui.RightOf, ui.Below:
		anchors := link.Other.Links[0].Rects
		if link.Other.Links[0].Kind != ui.Region {
			found, err := c.Find(*link.Other, math.MaxInt32)
			if err != nil {
				return nil, err
			}
			anchors = rectsOf(found)
		}
		var nearest []ui.Rect
		for _, i := range ui.Nearest(link.Kind, rects, anchors) {
			nearest = append(nearest, rects[i])
		}
		return nearest, nil
	}
	return nil, fault.New(fault.Scenario, ".%s() needs an element, and a match in pixels is none", link.Kind)
}

func regionElement(link ui.Link, rect ui.Rect) ui.Element {
	element := ui.Element{Role: string(link.Kind) + " match", Rect: rect}
	if link.Pattern != nil {
		element.Name, element.Text = link.Pattern.Text, link.Pattern.Text
	}
	return element
}

func rectsOf(matches Matches) []ui.Rect {
	var rects []ui.Rect
	for _, element := range matches.Elements {
		if !element.Rect.Empty() {
			rects = append(rects, element.Rect)
		}
	}
	return rects
}
