package x11

import (
	"context"
	"image"
	"sync"
	"time"

	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// screenCopy is the latest picture of QuickCapture, and the part of the screen that has changed since.
type screenCopy struct {
	// updating guards id and tiles.
	updating sync.Mutex
	id       damage.Damage
	tiles    *ui.Tiles

	mu      sync.Mutex
	damaged image.Rectangle
}

func (s *screenCopy) addDamage(r xproto.Rectangle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.damaged = s.damaged.Union(image.Rect(int(r.X), int(r.Y), int(r.X)+int(r.Width), int(r.Y)+int(r.Height)))
}

func (s *screenCopy) takeDamage() (damaged image.Rectangle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	damaged, s.damaged = s.damaged, image.Rectangle{}
	return damaged
}

// QuickCapture implements ui.Display. It reads only the part that the server has reported as changed.
func (c *Conn) QuickCapture(ctx context.Context) (ui.DeferredPicture, error) {
	format, err := c.pixelFormat()
	if err != nil {
		return nil, err
	}
	s := &c.screenCopy
	s.updating.Lock()
	defer s.updating.Unlock()
	size := image.Pt(c.Size())
	if s.id == 0 || !s.tiles.Fits(format.stride(size.X), size) || c.copyDamage(ctx, format) != nil {
		if s.tiles = nil; s.id == 0 && c.extensions[extDamage] != nil && format.bytes == 4 {
			_ = c.exchange(ctx, c.watchDamage) // without it, each picture is read whole
		}
		err = c.readScreen(ctx, func(screen rawScreen) { s.tiles = ui.Tiled(screen.pixels, format.stride(screen.size.X), screen.size) })
		if err != nil {
			return nil, err
		}
	}
	return s.tiles.Deferred(time.Now(), format.convert), nil
}

// QuickCaptureDelay implements ui.Display. Apps draw straight onto the screen.
func (c *Conn) QuickCaptureDelay() time.Duration { return 0 }

func (c *Conn) watchDamage() (err error) {
	s := &c.screenCopy
	if s.id, err = damage.NewDamageId(c.x); err != nil {
		return err
	}
	damage.QueryVersion(c.x, 1, 1)
	damage.Create(c.x, s.id, xproto.Drawable(c.root), damage.ReportLevelBoundingBox)
	damage.Subtract(c.x, s.id, 0, 0)
	_, err = c.syncEvents()
	s.takeDamage() // a new damage object reports the whole screen
	return err
}

// copyDamage reads the damaged part of the screen. A change that is reported meanwhile is read the next time.
func (c *Conn) copyDamage(ctx context.Context, format pixelFormat) error {
	s, pixel := &c.screenCopy, format.bytes
	damaged := s.takeDamage()
	if damaged.Empty() {
		return nil
	}
	area := s.tiles.Around(image.Rect(damaged.Min.X*pixel, damaged.Min.Y, damaged.Max.X*pixel, damaged.Max.Y))
	part := rawScreen{format: format, size: image.Pt(area.Dx()/pixel, area.Dy())}
	c.captureBuffer.mu.Lock()
	defer c.captureBuffer.mu.Unlock()
	err := c.exchange(ctx, func() error {
		damage.Subtract(c.x, s.id, 0, 0)
		return c.readPixels(image.Pt(area.Min.X/pixel, area.Min.Y), &part)
	})
	if err == nil {
		s.tiles = s.tiles.With(area, part.pixels, format.stride(part.size.X))
	}
	return err
}
