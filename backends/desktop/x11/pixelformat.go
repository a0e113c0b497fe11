package x11

import (
	"encoding/binary"
	"fmt"
	"image"
	"math/bits"
	"slices"

	"github.com/jezek/xgb/xproto"
)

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
