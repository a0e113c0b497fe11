package engine

import (
	"maps"
	"math"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

// PixelLocator evaluates the links of a locator that search the screen's pixels.
type PixelLocator interface {
	// Locate looks once for an image, OCR or sight link inside the given boxes, or in the
	// link's default area if within is nil. A NotYet error means that the result is
	// unknown, and not that there is no match.
	Locate(c *Call, app *App, link ui.Link, within []ui.Rect) (PixelMatches, error)
}

// PixelMatches is the result of one look at pixels.
type PixelMatches struct {
	// Matches are in reading order, and have no Ref.
	Matches []ui.Element
	// Miss describes what was seen instead, when there are no matches.
	Miss *NotYet
}

// findByPixels evaluates a locator that has pixel links. Their matches become
// regions, which a backend can use as scopes and anchors.
func (c *Call) findByPixels(app *App, target ui.Locator, limit int) (Matches, error) {
	result := Matches{App: app, Target: target}
	links, err := c.anchorsAsRegions(app, target.Links)
	if err != nil {
		return result, err
	}
	last := -1
	for i, link := range links {
		if link.Kind.IsPixelLink() {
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

// anchorsAsRegions replaces each pixel locator that is nested in a link by the regions that it matches.
func (c *Call) anchorsAsRegions(app *App, links []ui.Link) ([]ui.Link, error) {
	links = slices.Clone(links)
	for i, link := range links {
		if link.Other == nil || !link.Other.Uses(ui.LinkKind.IsPixelLink) {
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
	seen, err := c.locateInPixels(app, link, within)
	for i := 0; err == nil && i < len(refinements) && len(seen.Matches) > 0; i++ {
		seen.Matches, err = c.refineRegions(seen.Matches, refinements[i])
	}
	result.Elements, result.Count, result.miss = seen.Matches, len(seen.Matches), seen.Miss
	return result, err
}

func (c *Call) locateInPixels(app *App, link ui.Link, within []ui.Rect) (PixelMatches, error) {
	if link.Kind != ui.ByPoint {
		c.Row.Backend = report.ViaVision
		return c.session.options.Library.PixelLocator.Locate(c, app, link, within)
	}
	rects, err := c.locatePoint(app, link, within)
	var seen PixelMatches
	for _, rect := range rects {
		seen.Matches = append(seen.Matches, ui.Element{Role: "point", Rect: rect})
	}
	return seen, err
}

func (c *Call) locatePoint(app *App, link ui.Link, within []ui.Rect) ([]ui.Rect, error) {
	at, points := link.Point, c.session.scenario.Points
	if link.Source != "" {
		var declared bool
		if at, declared = points[link.Source]; !declared {
			return nil, fault.New(fault.Scenario, "scenario(points=) declares no point %q%s",
				link.Source, fault.DidYouMean(link.Source, slices.Sorted(maps.Keys(points))))
		}
	}
	var rects []ui.Rect
	for _, scope := range within {
		inside := scope.PointAt(&at)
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

func (c *Call) refineRegions(regions []ui.Element, link ui.Link) ([]ui.Element, error) {
	switch link.Kind {
	case ui.Nth:
		i := link.Index
		if i < 0 {
			i += len(regions)
		}
		if i < 0 || i >= len(regions) {
			return nil, nil
		}
		return regions[i : i+1], nil
	case ui.Near, ui.RightOf, ui.Below:
		anchors := link.Other.Links[0].Rects
		if link.Other.Links[0].Kind != ui.Region {
			found, err := c.Find(*link.Other, math.MaxInt32)
			if err != nil {
				return nil, err
			}
			anchors = rectsOf(found)
		}
		var nearest []ui.Element
		for _, i := range ui.Nearest(link.Kind, rectsOf(Matches{Found: ui.Found{Elements: regions}}), anchors) {
			nearest = append(nearest, regions[i])
		}
		return nearest, nil
	}
	return nil, fault.New(fault.Scenario, ".%s() needs an element, but the target is only an area of the screen", link.Kind)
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
