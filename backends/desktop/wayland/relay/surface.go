package relay

import (
	"image"
	"slices"
	"time"

	"kasmstar/backends/desktop/wayland/wire"
)

// surface is a wl_surface: a rectangle of pixels.
type surface struct {
	// A commit makes the pending state current.
	pending, current surfaceState
	// window is set for the main surface of a window or a pop-up. Any other may have a parent, and an offset from it.
	window   *window
	parent   *surface
	offset   image.Point
	children []*surface
	// isPlaced is set once its parent has been committed, which shows it.
	isPlaced bool
	// wasShown is set once the compositor has put it on the screen.
	wasShown bool
}

type surfaceState struct {
	bufferSize, viewportSize image.Point
	scale                    int
	// input is where it takes the pointer. Nil means everywhere.
	input *region
}

func (s *surface) size() image.Point {
	if state := s.current; state.bufferSize != (image.Point{}) && state.viewportSize.X > 0 {
		return state.viewportSize
	}
	return s.current.bufferSize.Div(max(1, s.current.scale))
}

func (s *surface) request(c *client, m wire.Message) {
	const destroy, attach, setInputRegion, commit, setBufferScale = 0, 1, 5, 6, 8
	switch m.Opcode {
	case destroy:
		s.detach()
		s.current, c.hasChanged = surfaceState{}, c.hasChanged || s.window != nil
	case attach:
		id := m.Uint()
		attached, isKnown := c.objects[id].(buffer)
		if s.pending.bufferSize = attached.size; id != 0 && !isKnown {
			s.pending.bufferSize = image.Pt(1, 1) // a single pixel, which a viewport enlarges
		}
	case setInputRegion:
		if s.pending.input = lookUp[*region](c, &m); s.pending.input != nil {
			s.pending.input = &region{slices.Clone(s.pending.input.parts)}
		}
	case setBufferScale:
		s.pending.scale = m.Int()
	case commit:
		before := s.size()
		for _, child := range s.children {
			child.isPlaced = true
		}
		c.hasProgressed = c.hasProgressed || len(c.attaching) > 0
		if s.current = s.pending; s.window != nil {
			c.hasChanged = c.hasChanged || s.size() != before
			s.window.commit(c)
		}
	}
}

func (s *surface) event(c *client, m wire.Message) {
	const enter = 0
	if m.Opcode == enter && !s.wasShown {
		s.wasShown, c.hasChanged = true, c.hasChanged || s.window != nil
	}
}

func (s *surface) detach() {
	if s.parent != nil {
		s.parent.children = slices.DeleteFunc(s.parent.children, func(child *surface) bool { return child == s })
		s.parent = nil
	}
}

// takesInput reports whether a click at a point would reach the surface, or one that is attached to it.
func (s *surface) takesInput(at image.Point) bool {
	if s.size() == (image.Point{}) {
		return false
	}
	return at.In(image.Rectangle{Max: s.size()}) && (s.current.input == nil || s.current.input.contains(at)) ||
		slices.ContainsFunc(s.children, func(child *surface) bool { return child.takesInput(at.Sub(child.offset)) })
}

// bounds returns the box of the surface and those that are attached to it.
func (s *surface) bounds() image.Rectangle {
	box := image.Rectangle{Max: s.size()}
	for _, child := range s.children {
		box = box.Union(child.bounds().Add(child.offset))
	}
	return box
}

type (
	subcompositor struct{}
	subsurface    struct{ *surface }
)

func (subcompositor) request(c *client, m wire.Message) {
	const getSubsurface = 1
	if m.Opcode != getSubsurface {
		return
	}
	id, child, parent := m.Uint(), lookUp[*surface](c, &m), lookUp[*surface](c, &m)
	ancestor := parent
	for ancestor != nil && ancestor != child {
		ancestor = ancestor.parent
	}
	if child != nil && parent != nil && ancestor == nil { // the compositor refuses any other
		child.detach()
		child.parent, parent.children, c.objects[id] = parent, append(parent.children, child), subsurface{child}
		child.isPlaced, c.attaching[child] = false, time.Now()
	}
}

func (s subsurface) request(_ *client, m wire.Message) {
	const destroy, setPosition = 0, 1
	switch m.Opcode {
	case destroy:
		s.detach()
	case setPosition:
		s.offset = readPoint(&m)
	}
}

type (
	viewporter struct{}
	viewport   struct{ of *surface }
)

func (viewporter) request(c *client, m wire.Message) {
	const getViewport = 1
	if m.Opcode == getViewport {
		if id, of := m.Uint(), lookUp[*surface](c, &m); of != nil {
			c.objects[id] = viewport{of}
		}
	}
}

func (v viewport) request(_ *client, m wire.Message) {
	const destroy, setDestination = 0, 2
	if m.Opcode == destroy || m.Opcode == setDestination {
		v.of.pending.viewportSize = readPoint(&m)
	}
}
