package wayland

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/desktop/wayland/wire"
	"kasmstar/backends/ui"
)

// The requests of zwlr_virtual_pointer_v1.
const (
	pointerMotion = 1
	pointerButton = 2
	pointerFrame  = 4
	pointerSource = 5
	pointerWheel  = 7
)

// maxQueuedPresses is how far typing or scrolling may run ahead of the app. GTK exits if its answers to a flood fill its socket.
const maxQueuedPresses = 200

// inputState is the state of the pointer and the keyboard. Its lock is held for the whole of an action.
type inputState struct {
	mu sync.Mutex
	// queue holds the requests that sendInput has yet to send.
	queue []wire.Message

	pointer   uint32
	at        ui.Point
	buttons   []ui.Button
	lastClick input.LastClick

	keyboard
}

func (c *Conn) preparePointer(seat uint32) error {
	manager, err := c.client.bind("zwlr_virtual_pointer_manager_v1", 1)
	if err == nil {
		const create = 0
		c.input.pointer = c.client.create(func(id uint32) wire.Message { return wire.New(manager, create, seat, id) }, nil)
	}
	return err
}

// timestamp returns the time as input events give it.
func timestamp() uint32 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every Linux has this clock
	return uint32(time.Duration(now.Nano()).Milliseconds())
}

// sendInput sends the events that a function queues, and returns once they are on their way to the app.
func (c *Conn) sendInput(ctx context.Context, queue func()) error {
	return c.link.Exchange(ctx, func() error {
		queue()
		c.client.send(c.input.queue...)
		c.input.queue = nil
		// No event reports that a window is being dragged, or that a click has raised the one that has the focus.
		if len(c.input.buttons) > 0 || c.windows.hasSeveral.Load() {
			defer c.windows.valid.Store(false)
		}
		return c.flush(ctx)
	})
}

func (s *inputState) queuePointer(opcode uint16, arguments ...uint32) {
	s.queue = append(s.queue, wire.New(s.pointer, opcode, timestamp()).With(arguments...), wire.New(s.pointer, pointerFrame))
}

// queueMotion aims a little inside the pixel, so that neither rounding nor truncation gives another. It moves twice, because the
// move onto a window is reported only as entering it, and a GTK 3 menu ignores a quick click that no motion came before.
func (c *Conn) queueMotion(to ui.Point) {
	const parts = 8
	c.input.at = to
	for _, inset := range []int{2, 1} {
		c.input.queuePointer(pointerMotion, uint32(parts*to.X+inset), uint32(parts*to.Y+1), uint32(parts*c.size.X), uint32(parts*c.size.Y))
	}
}

// queueButton does nothing if the button is in that state already.
func (s *inputState) queueButton(button ui.Button, isDown bool) {
	const left, right, middle = 0x110, 0x111, 0x112
	if slices.Contains(s.buttons, button) == isDown {
		return
	}
	s.buttons = slices.DeleteFunc(s.buttons, func(held ui.Button) bool { return held == button })
	if isDown {
		s.buttons = append(s.buttons, button)
	}
	s.queuePointer(pointerButton, cmp.Or(map[ui.Button]uint32{ui.Right: right, ui.Middle: middle}[button], left), stateOf(isDown))
}

func stateOf(isDown bool) uint32 {
	if isDown {
		return 1
	}
	return 0
}

func (c *Conn) checkOnScreen(_ context.Context, at ui.Point) error {
	return input.CheckOnScreen(at, c.size.X, c.size.Y)
}

// PointerPosition implements ui.Pointer.
func (c *Conn) PointerPosition(context.Context) (ui.Point, error) {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.input.at, nil
}

// Move implements ui.Pointer.
func (c *Conn) Move(ctx context.Context, to ui.Point) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.move(ctx, to); err != nil {
		return err
	}
	return c.leaveXWindows(ctx, to)
}

func (c *Conn) move(ctx context.Context, to ui.Point) error {
	if err := c.checkOnScreen(ctx, to); err != nil {
		return err
	}
	return c.sendInput(ctx, func() { c.queueMotion(to) })
}

// Click implements ui.Pointer.
func (c *Conn) Click(ctx context.Context, at ui.Point, how ui.Click) error {
	s := &c.input
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := c.checkOnScreen(ctx, at); err != nil {
		return err
	}
	modifiers, err := c.strokesOf(ctx, how.Modifiers)
	if err != nil {
		return err
	}
	defer func() { s.lastClick = input.LastClick{Time: time.Now(), At: at} }()
	return c.sendInput(ctx, func() {
		c.queueMotion(at)
		for _, modifier := range modifiers {
			defer s.hold(modifier.code)()
		}
		s.queueButton(how.Button, false)
		for range max(how.Count, 1) {
			s.queueButton(how.Button, true)
			s.queueButton(how.Button, false)
		}
	})
}

// DoubleClickTimeLeft implements ui.Pointer.
func (c *Conn) DoubleClickTimeLeft(at ui.Point) time.Duration {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.input.lastClick.DoubleClickTimeLeft(at)
}

// Scroll implements ui.Pointer.
func (c *Conn) Scroll(ctx context.Context, at ui.Point, dx, dy int) error {
	const vertical, horizontal = 0, 1
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.move(ctx, at); err != nil {
		return err
	}
	if err := c.turnWheel(ctx, horizontal, dx); err != nil {
		return err
	}
	return c.turnWheel(ctx, vertical, dy)
}

func (c *Conn) turnWheel(ctx context.Context, axis uint32, notches int) error {
	// A notch is 15 degrees, as a fixed-point number.
	const fromWheel, notchAngle = 0, 15 << 8
	s, direction := &c.input, int32(cmp.Compare(notches, 0))
	for left := max(notches, -notches); left > 0; left -= maxQueuedPresses {
		err := c.sendInput(ctx, func() {
			for range min(left, maxQueuedPresses) {
				s.queue = append(s.queue, wire.New(s.pointer, pointerSource, fromWheel))
				s.queuePointer(pointerWheel, axis, uint32(direction*notchAngle), uint32(direction))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ButtonDown implements ui.Pointer.
func (c *Conn) ButtonDown(ctx context.Context, button ui.Button) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.setButton(ctx, button, true)
}

// ButtonUp implements ui.Pointer.
func (c *Conn) ButtonUp(ctx context.Context, button ui.Button) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.setButton(ctx, button, false)
}

func (c *Conn) setButton(ctx context.Context, button ui.Button, isDown bool) error {
	return c.sendInput(ctx, func() { c.input.queueButton(button, isDown) })
}

// Drag implements ui.Pointer.
func (c *Conn) Drag(ctx context.Context, from ui.Point, to func() (ui.Point, error)) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return input.Dragger{
		Windows: c, Check: c.checkOnScreen, Move: c.move,
		Press:   func(ctx context.Context) error { return c.setButton(ctx, ui.Left, true) },
		Release: func(ctx context.Context) error { return c.setButton(ctx, ui.Left, false) },
	}.Drag(ctx, from, to)
}
