package x11

import (
	"fmt"
	"image"
	"math/bits"
	"slices"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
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
		ui.FromBGRX(picture.Pix, data)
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
