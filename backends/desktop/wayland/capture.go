package wayland

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/desktop/wayland/wire"
	"kasmstar/backends/ui"
)

// watchTime is for how long after the last request the screen's changes are followed. Each costs the compositor a whole copy.
const watchTime = time.Second

// screenState holds what is needed to copy the screen through zwlr_screencopy.
type screenState struct {
	manager, output, sharedMemory uint32
	// still takes the screenshots, and watched each frame that differs from the one before.
	still, watched frameBuffer
	repainted      ui.Signal

	mu         sync.Mutex
	isWatching bool
	watchUntil time.Time
	// tiles is the screen as it is now, or nil. It is kept only once QuickCapture has asked for it.
	tiles      *ui.Tiles
	wantsTiles bool
}

// frameBuffer is memory that the compositor copies the screen into. Its lock is held from the request until that has been read.
type frameBuffer struct {
	mu       sync.Mutex
	id       uint32
	pixels   []byte
	isClosed bool
}

func (c *Conn) prepareScreen(uint32) error {
	var errs [3]error
	c.screen.manager, errs[0] = c.client.bind("zwlr_screencopy_manager_v1", 2)
	c.screen.output, errs[1] = c.client.bind("wl_output", 1)
	c.screen.sharedMemory, errs[2] = c.client.bind("wl_shm", 1)
	return errors.Join(errs[:]...)
}

func (c *Conn) stride() int { return 4 * c.size.X }

// Capture takes a screenshot, without the pointer.
func (c *Conn) Capture(ctx context.Context) (picture *image.RGBA, err error) {
	err = c.readStill(ctx, func(pixels []byte) {
		picture = image.NewRGBA(image.Rectangle{Max: c.size})
		ui.FromBGRX(picture.Pix, pixels)
	})
	return picture, err
}

func (c *Conn) readStill(ctx context.Context, use func(pixels []byte)) error {
	err := c.link.Exchange(ctx, func() error {
		return c.copyScreen(&c.screen.still, false, func(pixels []byte, _ image.Rectangle) { use(pixels) })
	})
	if err != nil {
		return fmt.Errorf("cannot capture the screen: %w", err)
	}
	return nil
}

// QuickCapture implements ui.Display. In a series of calls, it returns the last frame that the compositor has drawn.
func (c *Conn) QuickCapture(ctx context.Context) (ui.DeferredPicture, error) {
	s := &c.screen
	s.mu.Lock()
	tiles := s.tiles
	s.wantsTiles = true
	s.mu.Unlock()
	c.watchScreen()
	if tiles == nil {
		if err := c.readStill(ctx, func(pixels []byte) { tiles = ui.Tiled(pixels, c.stride(), c.size) }); err != nil {
			return nil, err
		}
	}
	return tiles.Deferred(time.Now(), func(to *image.RGBA, from []byte) { ui.FromBGRX(to.Pix, from) }), nil
}

// QuickCaptureDelay implements ui.Display. It is the wait for the compositor's next frame, and the time to copy that.
func (c *Conn) QuickCaptureDelay() time.Duration { return 22 * time.Millisecond }

// Repainted returns a channel that is closed when any pixel may next have changed.
func (c *Conn) Repainted() <-chan struct{} {
	defer c.watchScreen()
	return c.screen.repainted.Next()
}

func (c *Conn) watchScreen() {
	s := &c.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchUntil = time.Now().Add(watchTime); s.isWatching {
		return
	}
	s.isWatching = true
	go func() {
		for goesOn := true; goesOn; s.repainted.Fire() {
			err := c.copyScreen(&s.watched, true, c.updateTiles)
			s.mu.Lock()
			if goesOn = err == nil && time.Now().Before(s.watchUntil); !goesOn {
				s.isWatching, s.tiles, s.wantsTiles = false, nil, false
			}
			s.mu.Unlock()
		}
	}()
}

func (c *Conn) updateTiles(pixels []byte, damage image.Rectangle) {
	s := &c.screen
	s.mu.Lock()
	tiles, wantsTiles := s.tiles, s.wantsTiles
	s.mu.Unlock()
	switch {
	case !wantsTiles:
		return
	case tiles == nil:
		tiles = ui.Tiled(pixels, c.stride(), c.size)
	default:
		area := tiles.Around(image.Rect(4*damage.Min.X, damage.Min.Y, 4*damage.Max.X, damage.Max.Y))
		tiles = tiles.With(area, pixels[area.Min.Y*c.stride()+area.Min.X:], c.stride())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tiles = tiles
}

// copyScreen calls use with the screen, which is valid only during that call. With onChange, it first waits for a change
// since the last such copy.
func (c *Conn) copyScreen(into *frameBuffer, onChange bool, use func(pixels []byte, damage image.Rectangle)) error {
	const (
		captureOutput, copyNow, destroy, copyWithDamage = 0, 0, 1, 2
		described, ready, failed, damaged               = 0, 2, 3, 4
	)
	into.mu.Lock()
	defer into.mu.Unlock()
	var damage image.Rectangle
	done := make(chan error, 1)
	var layout wire.Message
	frame := c.client.create(func(id uint32) wire.Message {
		return wire.New(c.screen.manager, captureOutput, id, 0, c.screen.output)
	}, func(m wire.Message) {
		switch m.Opcode {
		case described:
			layout = wire.New(0, 0, m.Uint(), m.Uint(), m.Uint(), m.Uint())
			done <- nil
		case damaged:
			x, y := m.Int(), m.Int()
			damage = damage.Union(image.Rect(x, y, x+m.Int(), y+m.Int()))
		case ready:
			done <- nil
		case failed:
			done <- errors.New("the compositor refused the request")
		}
	})
	defer c.client.send(wire.New(frame, destroy))
	await := func() error {
		select {
		case err := <-done:
			return err
		case <-c.link.Lost():
			return c.link.Err()
		}
	}
	if err := await(); err != nil {
		return err
	}
	if err := c.allocate(into, layout); err != nil {
		return err
	}
	request := wire.New(frame, copyNow, into.id)
	if onChange {
		request.Opcode = copyWithDamage
	}
	c.client.send(request)
	if err := await(); err != nil {
		return err
	}
	use(into.pixels, damage)
	return nil
}

// allocate gives a buffer its memory, unless it has it. layout is the frame's format, width, height and stride.
func (c *Conn) allocate(buffer *frameBuffer, layout wire.Message) error {
	const argb, xrgb, createPool, createBuffer, destroyPool = 0, 1, 0, 0, 1
	format, size, stride := layout.Uint(), image.Pt(layout.Int(), layout.Int()), layout.Int()
	switch {
	case buffer.isClosed:
		return c.link.Err()
	case format != argb && format != xrgb || size != c.size || stride != c.stride():
		return fmt.Errorf("the compositor offers a picture of %dx%d in the unknown format %#x", size.X, size.Y, format)
	case buffer.pixels != nil:
		return nil
	}
	file, err := unix.MemfdCreate("screen", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	length := stride * size.Y
	if err := unix.Ftruncate(file, int64(length)); err != nil {
		return err
	}
	if buffer.pixels, err = unix.Mmap(file, 0, length, unix.PROT_READ, unix.MAP_SHARED); err != nil {
		return err
	}
	pool := c.client.create(func(id uint32) wire.Message {
		return wire.New(c.screen.sharedMemory, createPool, id, uint32(length))
	}, nil, file)
	buffer.id = c.client.create(func(id uint32) wire.Message {
		return wire.New(pool, createBuffer, id, 0, uint32(size.X), uint32(size.Y), uint32(stride), format)
	}, nil)
	c.client.send(wire.New(pool, destroyPool))
	return nil
}

// close frees the buffers. The connection has been marked as lost, so no copy waits any longer.
func (s *screenState) close() {
	for _, buffer := range []*frameBuffer{&s.still, &s.watched} {
		buffer.mu.Lock()
		if buffer.isClosed = true; buffer.pixels != nil {
			_ = unix.Munmap(buffer.pixels) // fails only for what is not mapped
			buffer.pixels = nil
		}
		buffer.mu.Unlock()
	}
}
