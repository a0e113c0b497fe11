package x11

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"
	"math/bits"
	"os"
	"slices"
	"sync"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

// captureBuffer holds the memory that the server copies the screen into.
type captureBuffer struct {
	mu       sync.Mutex
	segment  shm.Seg
	memory   []byte
	unshared bool // sharing has failed, so pixels come through the socket
	spare    *image.RGBA
	used     bool // a picture has been taken
}

// Capture photographs the screen, without the pointer.
func (c *Conn) Capture(ctx context.Context) (*image.RGBA, error) { return c.CaptureInto(ctx, nil) }

// CaptureInto is Capture that reuses a picture of the right size.
func (c *Conn) CaptureInto(ctx context.Context, picture *image.RGBA) (*image.RGBA, error) {
	const attempts = 5
	format, err := c.pixelFormat()
	if err != nil {
		return nil, err
	}
	c.captureBuffer.mu.Lock()
	defer c.captureBuffer.mu.Unlock()
	err = c.exchange(ctx, func() (err error) {
		for range attempts {
			if err := c.refreshSize(); err != nil {
				return err
			}
			width, height := c.Size()
			if bounds := image.Rect(0, 0, width, height); picture == nil || picture.Rect != bounds {
				picture = c.captureBuffer.blank(bounds)
			}
			err = c.photograph(picture, format)
			if _, shrunk := errors.AsType[xproto.MatchError](err); !shrunk {
				break
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot capture the screen: %w", err)
	}
	return picture, nil
}

func (c *Conn) photograph(picture *image.RGBA, format pixelFormat) error {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	screen, stride := xproto.Drawable(c.root), format.stride(width)
	if c.share(stride * height) {
		err := c.expose(width, height)
		if err == nil {
			c.captureBuffer.develop(picture, format)
		}
		return err
	}
	reply, err := xproto.GetImage(c.x, xproto.ImageFormatZPixmap, screen, 0, 0, uint16(width), uint16(height), math.MaxUint32).Reply()
	if err != nil {
		return err
	}
	if len(reply.Data) < stride*height {
		return errors.New("the X server sent too few pixels")
	}
	format.convert(picture, reply.Data)
	return nil
}

// expose has the server copy the screen into the shared memory.
func (c *Conn) expose(width, height int) error {
	_, err := shm.GetImage(c.x, xproto.Drawable(c.root), 0, 0, uint16(width), uint16(height), math.MaxUint32, xproto.ImageFormatZPixmap, c.captureBuffer.segment, 0).Reply()
	return err
}

// blank returns a picture whose memory is already there.
func (cam *captureBuffer) blank(bounds image.Rectangle) *image.RGBA {
	picture := cam.spare
	if cam.spare = nil; picture == nil || picture.Rect != bounds {
		picture = image.NewRGBA(bounds)
		_ = unix.Madvise(picture.Pix, unix.MADV_POPULATE_WRITE) // or each page faults by itself, which is slower
	}
	return picture
}

// PrepareCapture spares the first Capture most of its time, which goes on the first
// touch of each page.
func (c *Conn) PrepareCapture(ctx context.Context) {
	format, err := c.pixelFormat()
	c.captureBuffer.mu.Lock()
	defer c.captureBuffer.mu.Unlock()
	if err != nil || c.captureBuffer.memory != nil {
		return
	}
	_ = c.exchange(ctx, func() error { // Capture reports what is wrong
		if width, height := c.Size(); c.share(format.stride(width) * height) {
			c.captureBuffer.spare = c.captureBuffer.blank(image.Rect(0, 0, width, height))
			return c.expose(width, height)
		}
		return nil
	})
}

// develop converts the shared memory. Most runs take one picture, so the first
// gives the memory back as it goes.
func (cam *captureBuffer) develop(picture *image.RGBA, format pixelFormat) {
	if cam.used {
		format.convert(picture, cam.memory)
		return
	}
	cam.used = true
	const rows = 64
	stride, page, freed := format.stride(picture.Rect.Dx()), os.Getpagesize(), 0
	for top := 0; top < picture.Rect.Dy(); top += rows {
		bottom := min(top+rows, picture.Rect.Dy())
		band := &image.RGBA{Pix: picture.Pix[top*picture.Stride : bottom*picture.Stride], Stride: picture.Stride, Rect: image.Rect(0, 0, picture.Rect.Dx(), bottom-top)}
		format.convert(band, cam.memory[top*stride:])
		read := bottom * stride / page * page
		_ = unix.Madvise(cam.memory[freed:read], unix.MADV_REMOVE) // or the pages just stay
		freed = read
	}
}

// share reports whether the server has that much memory in common with us.
func (c *Conn) share(size int) bool {
	cam := &c.captureBuffer
	// In another container the segment's number would be some other program's.
	if cam.unshared || c.extensions[extSHM] == nil || !c.neighbour {
		return false
	}
	if len(cam.memory) >= size {
		return true
	}
	if cam.memory != nil {
		shm.Detach(c.x, cam.segment)
		cam.free()
	}
	if err := c.attachSegment(size); err != nil {
		cam.free()
		cam.unshared = true
	}
	return !cam.unshared
}

func (c *Conn) attachSegment(size int) (err error) {
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return err
	}
	c.captureBuffer.memory, err = unix.SysvShmAttach(id, 0, 0)
	// Linux lets the server attach it even so, and now no kill can leave it behind.
	if _, removeErr := unix.SysvShmCtl(id, unix.IPC_RMID, nil); err != nil || removeErr != nil {
		return errors.Join(err, removeErr)
	}
	if c.captureBuffer.segment, err = shm.NewSegId(c.x); err != nil {
		return err
	}
	return shm.AttachChecked(c.x, c.captureBuffer.segment, uint32(id), false).Check()
}

func (cam *captureBuffer) free() {
	if cam.memory != nil {
		_ = unix.SysvShmDetach(cam.memory) // fails only for what is not attached
		cam.memory = nil
	}
}

func (cam *captureBuffer) close() {
	cam.mu.Lock()
	defer cam.mu.Unlock()
	cam.free()
	cam.unshared = true
}

// pixelFormat is how the server lays out an image.
type pixelFormat struct {
	bytes, rowPad int
	bigEndian     bool
	masks         [3]uint32 // red, green, blue
}

func (c *Conn) pixelFormat() (pixelFormat, error) {
	i := slices.IndexFunc(c.setup.PixmapFormats, func(f xproto.Format) bool { return f.Depth == c.screen.RootDepth })
	for _, depth := range c.screen.AllowedDepths {
		for _, v := range depth.Visuals {
			if i >= 0 && v.VisualId == c.screen.RootVisual && v.Class >= xproto.VisualClassTrueColor {
				return pixelFormat{
					bytes: int(c.setup.PixmapFormats[i].BitsPerPixel) / 8, rowPad: int(c.setup.PixmapFormats[i].ScanlinePad) / 8,
					bigEndian: c.setup.ImageByteOrder == xproto.ImageOrderMSBFirst, masks: [3]uint32{v.RedMask, v.GreenMask, v.BlueMask},
				}, nil
			}
		}
	}
	return pixelFormat{}, fmt.Errorf("cannot capture a screen of depth %d: it needs true colour", c.screen.RootDepth)
}

func (f pixelFormat) stride(width int) int {
	return (width*f.bytes + f.rowPad - 1) / f.rowPad * f.rowPad
}

func (f pixelFormat) convert(picture *image.RGBA, data []byte) {
	if f == (pixelFormat{bytes: 4, rowPad: 4, masks: [3]uint32{0xff0000, 0xff00, 0xff}}) {
		swapRedAndBlue(picture.Pix, data)
		return
	}
	width := picture.Rect.Dx()
	for y := range picture.Rect.Dy() {
		from, to := data[y*f.stride(width):], picture.Pix[y*picture.Stride:]
		for x := range width {
			var pixel uint32
			for i, b := range from[x*f.bytes : (x+1)*f.bytes] {
				if f.bigEndian {
					i = f.bytes - 1 - i
				}
				pixel |= uint32(b) << (8 * i)
			}
			for channel, mask := range f.masks {
				shift := bits.TrailingZeros32(mask)
				to[4*x+channel] = byte(pixel & mask >> shift * 0xff / (mask >> shift))
			}
			to[4*x+3] = 0xff
		}
	}
}

// swapRedAndBlue turns the usual BGRX into opaque RGBA, two pixels at a time.
func swapRedAndBlue(to, from []byte) {
	const low, green, alpha = 0x000000ff_000000ff, 0x0000ff00_0000ff00, 0xff000000_ff000000
	from = from[:len(to)]
	for len(to) >= 8 && len(from) >= 8 {
		pair := binary.LittleEndian.Uint64(from)
		binary.LittleEndian.PutUint64(to, pair>>16&low|pair&green|pair&low<<16|alpha)
		to, from = to[8:], from[8:]
	}
	if len(to) > 0 {
		to[0], to[1], to[2], to[3] = from[2], from[1], from[0], 0xff
	}
}
