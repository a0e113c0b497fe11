package relay

// This file follows the objects of the core protocol. Each method names the opcodes that it reads, as the protocol's XML does.

import (
	"image"

	"kasmstar/backends/desktop/wayland/wire"
)

// object is a protocol object that the relay follows. Messages for any other are only passed on.
type object interface {
	// request reads a request that has been passed on.
	request(c *client, m wire.Message)
}

// listener is an object whose events are read too.
type listener interface {
	event(c *client, m wire.Message)
}

// requestEditor and eventEditor are objects that may replace a message. They return true if it is not to be passed on as it is.
type (
	requestEditor interface {
		editRequest(c *client, m wire.Message) bool
	}
	eventEditor interface {
		editEvent(c *client, m wire.Message) bool
	}
)

// passive is embedded in an object whose requests say nothing of interest.
type passive struct{}

func (passive) request(*client, wire.Message) {}

// lookUp reads an object argument. It returns the zero value for none, or for one of another type.
func lookUp[T object](c *client, m *wire.Message) T {
	found, _ := c.objects[m.Uint()].(T)
	return found
}

func readPoint(m *wire.Message) image.Point { return image.Pt(m.Int(), m.Int()) }

func readRect(m *wire.Message) image.Rectangle {
	corner := readPoint(m)
	return image.Rectangle{Min: corner, Max: corner.Add(readPoint(m))}
}

type display struct{}

func (display) request(c *client, m wire.Message) {
	const getRegistry = 1
	if m.Opcode == getRegistry {
		c.objects[m.Uint()] = registry{}
	}
}

func (display) event(c *client, m wire.Message) {
	const deleteID = 1
	if m.Opcode == deleteID {
		delete(c.objects, m.Uint())
	}
}

type registry struct{}

// globals lists the interfaces that lead to something that the relay needs.
var globals = map[string]object{
	"wl_compositor": compositor{}, "wl_subcompositor": subcompositor{}, "wl_shm": sharedMemory{}, "wl_seat": seat{},
	"wp_viewporter": viewporter{}, "xdg_wm_base": shell{},
	"zxdg_exporter_v1": exporter{}, "zxdg_exporter_v2": exporter{}, "zxdg_importer_v1": importer{}, "zxdg_importer_v2": importer{},
}

func (registry) request(c *client, m wire.Message) {
	_, name, _, id := m.Uint(), m.Text(), m.Uint(), m.Uint()
	if global := globals[name]; global != nil {
		c.objects[id] = global
	}
}

type compositor struct{}

func (compositor) request(c *client, m wire.Message) {
	const createSurface, createRegion = 0, 1
	switch m.Opcode {
	case createSurface:
		c.objects[m.Uint()] = &surface{pending: surfaceState{scale: 1}}
	case createRegion:
		c.objects[m.Uint()] = &region{}
	}
}

// region is a series of rectangles, each of which is added or taken away.
type region struct{ parts []regionPart }

type regionPart struct {
	image.Rectangle
	isAdded bool
}

func (r *region) request(_ *client, m wire.Message) {
	const add, subtract = 1, 2
	if m.Opcode == add || m.Opcode == subtract {
		r.parts = append(r.parts, regionPart{readRect(&m), m.Opcode == add})
	}
}

func (r *region) contains(at image.Point) (isInside bool) {
	for _, part := range r.parts {
		if at.In(part.Rectangle) {
			isInside = part.isAdded
		}
	}
	return isInside
}

// sharedMemory and pool lead to buffers. A compositor that draws without a GPU takes no other kind.
type (
	sharedMemory struct{}
	pool         struct{}
	buffer       struct {
		passive
		size image.Point
	}
)

func (sharedMemory) request(c *client, m wire.Message) {
	const createPool = 0
	if m.Opcode == createPool {
		c.objects[m.Uint()] = pool{}
	}
}

func (pool) request(c *client, m wire.Message) {
	const createBuffer = 0
	if m.Opcode == createBuffer {
		id, _ := m.Uint(), m.Uint()
		c.objects[id] = buffer{size: readPoint(&m)}
	}
}

type (
	seat    struct{}
	pointer struct{ passive }
)

func (seat) request(c *client, m wire.Message) {
	const getPointer, getKeyboard = 0, 1
	switch m.Opcode {
	case getPointer:
		c.objects[m.Uint()] = pointer{}
	case getKeyboard:
		c.objects[m.Uint()] = keyboard{}
	}
}

// editRequest hides the app's cursor, which a headless compositor would draw into every screenshot.
func (pointer) editRequest(c *client, m wire.Message) bool {
	const setCursor = 0
	if m.Opcode == setCursor {
		c.keep(wire.New(m.Object, setCursor, m.Uint(), 0, 0, 0))
	}
	return m.Opcode == setCursor
}
