package x11

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"sync"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

// captureBuffer holds the memory that the server copies the screen into.
type captureBuffer struct {
	mu              sync.Mutex
	segment         shm.Seg
	memory          []byte
	sharingDisabled bool // sharing has failed, so pixels come through the socket
	used            bool // a screenshot has been taken
}

// Capture takes a screenshot, without the pointer.
func (c *Conn) Capture(ctx context.Context) (picture *image.RGBA, err error) {
	err = c.readScreen(ctx, func(screen rawScreen) {
		picture = newImage(image.Rectangle{Max: screen.size})
		if screen.isShared {
			c.captureBuffer.convertInto(picture, screen.format)
		} else {
			screen.format.convert(picture, screen.pixels)
		}
	})
	return picture, err
}

// rawScreen is the screen as the server lays it out.
type rawScreen struct {
	size     image.Point
	format   pixelFormat
	pixels   []byte
	isShared bool
}

// readScreen calls use with the screen, which is valid only during that call.
func (c *Conn) readScreen(ctx context.Context, use func(rawScreen)) error {
	const maxAttempts = 5
	format, err := c.pixelFormat()
	if err != nil {
		return err
	}
	c.captureBuffer.mu.Lock()
	defer c.captureBuffer.mu.Unlock()
	screen := rawScreen{format: format}
	err = c.exchange(ctx, func() (err error) {
		for range maxAttempts {
			if err := c.refreshSize(); err != nil {
				return err
			}
			screen.size = image.Pt(c.Size())
			err = c.readPixels(image.Point{}, &screen)
			if _, shrunk := errors.AsType[xproto.MatchError](err); !shrunk {
				break
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot capture the screen: %w", err)
	}
	use(screen)
	return nil
}

// readPixels reads the part of the screen that has its corner at a point, and the size that is set in screen.
func (c *Conn) readPixels(corner image.Point, screen *rawScreen) error {
	x, y, width, height := int16(corner.X), int16(corner.Y), uint16(screen.size.X), uint16(screen.size.Y)
	root, length := xproto.Drawable(c.root), screen.format.stride(screen.size.X)*screen.size.Y
	if screen.isShared = c.ensureSharedMemory(length); screen.isShared {
		screen.pixels = c.captureBuffer.memory
		segment := c.captureBuffer.segment
		_, err := shm.GetImage(c.x, root, x, y, width, height, math.MaxUint32, xproto.ImageFormatZPixmap, segment, 0).Reply()
		return err
	}
	reply, err := xproto.GetImage(c.x, xproto.ImageFormatZPixmap, root, x, y, width, height, math.MaxUint32).Reply()
	if err != nil {
		return err
	}
	if screen.pixels = reply.Data; len(reply.Data) < length {
		return errors.New("the X server sent too few pixels")
	}
	return nil
}

// newImage returns an image whose pages are already faulted in.
func newImage(bounds image.Rectangle) *image.RGBA {
	picture := image.NewRGBA(bounds)
	_ = unix.Madvise(picture.Pix, unix.MADV_POPULATE_WRITE) // on failure each page faults separately, which is slower
	return picture
}

// convertInto converts the shared memory into picture. Most runs take only one screenshot,
// so the first call frees the pages as it goes.
func (buf *captureBuffer) convertInto(picture *image.RGBA, format pixelFormat) {
	if buf.used {
		format.convert(picture, buf.memory)
		return
	}
	buf.used = true
	const bandRows = 64
	stride, page, freed := format.stride(picture.Rect.Dx()), os.Getpagesize(), 0
	for top := 0; top < picture.Rect.Dy(); top += bandRows {
		bottom := min(top+bandRows, picture.Rect.Dy())
		band := &image.RGBA{
			Pix: picture.Pix[top*picture.Stride : bottom*picture.Stride], Stride: picture.Stride,
			Rect: image.Rect(0, 0, picture.Rect.Dx(), bottom-top),
		}
		format.convert(band, buf.memory[top*stride:])
		read := bottom * stride / page * page
		_ = unix.Madvise(buf.memory[freed:read], unix.MADV_REMOVE) // on failure the pages stay allocated
		freed = read
	}
}

// ensureSharedMemory shares at least size bytes with the server, and reports whether it could.
func (c *Conn) ensureSharedMemory(size int) bool {
	buf := &c.captureBuffer
	// If the server is in another container, the segment ID would name some other program's segment.
	if buf.sharingDisabled || c.extensions[extSHM] == nil || !c.samePIDNamespace {
		return false
	}
	if len(buf.memory) >= size {
		return true
	}
	if buf.memory != nil {
		shm.Detach(c.x, buf.segment)
		buf.free()
	}
	if err := c.attachSegment(size); err != nil {
		buf.free()
		buf.sharingDisabled = true
	}
	return !buf.sharingDisabled
}

func (c *Conn) attachSegment(size int) (err error) {
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	c.captureBuffer.memory, err = unix.SysvShmAttach(id, 0, 0)
	// Mark the segment for removal, so that it cannot leak if this process is killed. Linux still lets the server attach it.
	if _, removeErr := unix.SysvShmCtl(id, unix.IPC_RMID, nil); err != nil || removeErr != nil {
		return errors.Join(err, removeErr)
	}
	if c.captureBuffer.segment, err = shm.NewSegId(c.x); err != nil {
		return err
	}
	return shm.AttachChecked(c.x, c.captureBuffer.segment, uint32(id), false).Check()
}

func (buf *captureBuffer) free() {
	if buf.memory != nil {
		_ = unix.SysvShmDetach(buf.memory) // fails only for what is not attached
		buf.memory = nil
	}
}

func (buf *captureBuffer) close() {
	buf.mu.Lock()
	defer buf.mu.Unlock()
	buf.free()
	buf.sharingDisabled = true
}
