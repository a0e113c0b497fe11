package relay

// This file follows xdg-shell, which makes windows and pop-ups of surfaces, and xdg-foreign.

import (
	"image"
	"slices"
	"strconv"
	"time"

	"kasmstar/backends/desktop/wayland/wire"
)

// window is an xdg_surface, with what its xdg_toplevel or xdg_popup has said.
type window struct {
	// id is 0 until it has one of those roles, and after it has lost it.
	id      uint32
	surface *surface
	// geometry is the part of the surface that is not shadow. It is empty if the app has not said.
	pendingGeometry, geometry image.Rectangle
	parent                    *surface
	title, appID              string
	// toplevelID is its xdg_toplevel, if it has one.
	toplevelID uint32

	// stateRequest is the latest that has not been carried out.
	stateRequest StateRequest
	isMaximised  bool

	isPopup, grabs bool
	// position is where a pop-up is, and asked where the app wanted it. Both are from the corner of the parent's geometry.
	position, asked image.Point

	// configured and acknowledged are the serials of the latest configure event, and of the latest that the app has accepted.
	configured, acknowledged uint32
	// busySince is when it was made or last configured. It is zero once the app has drawn it so.
	busySince time.Time
}

type shell struct{}

func (shell) editRequest(c *client, m wire.Message) bool {
	const pong = 3
	if m.Opcode == pong {
		if serial := m.Uint(); c.pings[serial] {
			c.answered = append(c.answered, serial)
			return true
		}
	}
	return false
}

func (shell) request(c *client, m wire.Message) {
	const destroy, createPositioner, getSurface = 0, 1, 2
	switch m.Opcode {
	case destroy:
		if c.shell == m.Object {
			c.shell, c.hasProgressed = 0, true
		}
	case createPositioner:
		id := m.Uint()
		c.objects[id] = &positioner{}
		// A menu that runs off the screen cannot be clicked. Qt 5 leaves it there, as it does not know where its window is.
		const slideBothWays = 3
		c.keep(wire.New(id, setConstraintAdjustment, slideBothWays))
	case getSurface:
		if id, of := m.Uint(), lookUp[*surface](c, &m); of != nil {
			of.window, of.wasShown = &window{surface: of}, false
			c.objects[id], c.shell = of.window, m.Object
		}
	}
}

func (w *window) request(c *client, m wire.Message) {
	const getToplevel, getPopup, setWindowGeometry, ackConfigure = 1, 2, 3, 4
	switch m.Opcode {
	case getToplevel:
		id := m.Uint()
		c.objects[id], w.toplevelID = toplevel{w}, id
		w.open(c)
		c.keep(wire.New(id, setAppID).WithText(Tag(w.id)))
	case getPopup:
		c.objects[m.Uint()] = popup{w}
		if parent := lookUp[*window](c, &m); parent != nil {
			w.parent = parent.surface
		}
		w.isPopup, w.asked = true, lookUp[*positioner](c, &m).corner()
		w.open(c)
	case setWindowGeometry:
		w.pendingGeometry = readRect(&m)
	case ackConfigure:
		w.acknowledged = m.Uint()
	}
}

// event reads configure, the only event of an xdg_surface.
func (w *window) event(_ *client, m wire.Message) {
	if w.configured = m.Uint(); w.busySince.IsZero() {
		w.busySince = time.Now()
	}
}

func (w *window) open(c *client) {
	w.id, w.busySince, c.windows = c.relay.nextID(), time.Now(), append(c.windows, w)
}

func (w *window) close(c *client) {
	w.id, c.hasChanged, c.windows = 0, true, slices.DeleteFunc(c.windows, func(other *window) bool { return other == w })
}

func (w *window) commit(c *client) {
	w.geometry, c.hasChanged = w.pendingGeometry, c.hasChanged || w.geometry != w.pendingGeometry
	if !w.busySince.IsZero() && w.acknowledged == w.configured && w.surface.size() != (image.Point{}) {
		w.busySince, c.hasProgressed = time.Time{}, true
	}
}

// visible returns the geometry as the compositor uses it.
func (w *window) visible() image.Rectangle {
	if w.geometry.Empty() {
		return w.surface.bounds()
	}
	return w.geometry.Intersect(w.surface.bounds())
}

// Tag is the app ID under which the compositor knows a window. To it, every app is the relay's process.
func Tag(id uint32) string { return "kasmstar-" + strconv.Itoa(int(id)) }

const setAppID, setMaximized, unsetMaximized = 3, 9, 10

type toplevel struct{ *window }

func (t toplevel) editRequest(c *client, m wire.Message) bool {
	switch m.Opcode {
	case setAppID:
		t.appID, c.hasChanged = m.Text(), true
		return true
	case setMaximized, unsetMaximized:
		if t.stateRequest, c.hasChanged = Restore, true; m.Opcode == setMaximized {
			t.stateRequest = Maximise
		}
		if !t.surface.wasShown {
			t.isMaximised = t.stateRequest == Maximise
			return false
		}
		// sway would answer at once, with the old size. If the app drew that only after the resize, sway 1.10 would return to it.
		return true
	}
	return false
}

func (t toplevel) request(c *client, m wire.Message) {
	const destroy, setParent, setTitle, setMinimized = 0, 1, 2, 13
	switch m.Opcode {
	case destroy:
		t.close(c)
	case setParent:
		t.parent, c.hasChanged = nil, true
		if parent := lookUp[toplevel](c, &m); parent.window != nil {
			t.parent = parent.surface
		}
	case setTitle:
		t.title, c.hasChanged = m.Text(), true
	case setMinimized:
		t.stateRequest, c.hasChanged = Minimise, true
	}
}

// editEvent tells a window that it is maximised, which the compositor does not know.
func (t toplevel) editEvent(c *client, m wire.Message) bool {
	const configure, maximized = 0, 1
	if m.Opcode != configure {
		return false
	}
	if c.hasChanged = true; t.isMaximised {
		edited := wire.New(m.Object, configure, m.Uint(), m.Uint(), m.Uint()+4, maximized) // the size, and the length of the states
		edited.Args = append(edited.Args, m.Args...)
		c.keep(edited)
	}
	return t.isMaximised
}

type popup struct{ *window }

func (p popup) request(c *client, m wire.Message) {
	const destroy, grab, reposition = 0, 1, 2
	switch m.Opcode {
	case destroy:
		p.close(c)
	case grab:
		p.grabs = true
	case reposition:
		p.asked = lookUp[*positioner](c, &m).corner()
	}
}

func (p popup) event(c *client, m wire.Message) {
	const configure, done = 0, 1
	switch m.Opcode {
	case configure:
		p.position, c.hasChanged = readPoint(&m), true
	case done:
		p.close(c)
	}
}

const setConstraintAdjustment = 5

// positioner says where a pop-up is to be: at a side or a corner of an anchor, and in a direction from there.
type positioner struct {
	size, offset  image.Point
	anchor        image.Rectangle
	side, gravity uint32
}

func (p *positioner) request(_ *client, m wire.Message) {
	const setSize, setAnchorRect, setAnchor, setGravity, setOffset = 1, 2, 3, 4, 6
	switch m.Opcode {
	case setSize:
		p.size = readPoint(&m)
	case setAnchorRect:
		p.anchor = readRect(&m)
	case setAnchor:
		p.side = m.Uint()
	case setGravity:
		p.gravity = m.Uint()
	case setOffset:
		p.offset = readPoint(&m)
	}
}

// directions gives the values of anchor and gravity in halves of a box: 0 is its left or top, and 2 its right or bottom.
var directions = [...]image.Point{{1, 1}, {1, 0}, {1, 2}, {0, 1}, {2, 1}, {0, 0}, {0, 2}, {2, 0}, {2, 2}}

// corner returns where the pop-up is if nothing is in its way.
func (p *positioner) corner() image.Point {
	if p == nil || max(p.side, p.gravity) >= uint32(len(directions)) {
		return image.Point{}
	}
	side, gravity := directions[p.side], directions[p.gravity]
	return p.anchor.Min.Add(p.offset).Add(image.Pt(
		p.anchor.Dx()*side.X/2-p.size.X*(2-gravity.X)/2, p.anchor.Dy()*side.Y/2-p.size.Y*(2-gravity.Y)/2))
}

// With xdg-foreign, a window gets a parent from another connection. A browser does that for its file dialog.
type (
	exporter struct{}
	importer struct{}
	exported struct {
		passive
		surface *surface
	}
	imported struct{ surface *surface }
)

// exportOrImport is the opcode that makes an exported or an imported.
const exportOrImport = 1

func (exporter) request(c *client, m wire.Message) {
	if m.Opcode == exportOrImport {
		id := m.Uint()
		c.objects[id] = exported{surface: lookUp[*surface](c, &m)}
	}
}

// event reads handle, its only event.
func (e exported) event(c *client, m wire.Message) { c.relay.exported[m.Text()] = e.surface }

func (importer) request(c *client, m wire.Message) {
	if m.Opcode == exportOrImport {
		id := m.Uint()
		c.objects[id] = imported{c.relay.exported[m.Text()]}
	}
}

func (i imported) request(c *client, m wire.Message) {
	const setParentOf = 1
	if m.Opcode == setParentOf {
		if child := lookUp[*surface](c, &m); child != nil && child.window != nil && !child.window.isPopup {
			child.window.parent, c.hasChanged = i.surface, true
		}
	}
}
