// Package vision reads pixels with no model: it searches for images, compares them, recognises text through tesseract
// and summarises a screen.
package vision

import (
	"image"
	"image/draw"
)

// luma is a pixel's brightness times 256. It is left unrounded so that the
// luma of a sum of pixels is exactly the sum of their lumas.
func luma(r, g, b int32) int32 { return 77*r + 150*g + 29*b }

// pixelRow returns the bytes of one row of an image, counted from its top.
func pixelRow(picture *image.RGBA, y int) []uint8 {
	return picture.Pix[y*picture.Stride:][:4*picture.Rect.Dx()]
}

// Crop returns the part of an image that lies in a box. The result shares the image's pixels and keeps its coordinates.
func Crop(picture *image.RGBA, box image.Rectangle) *image.RGBA {
	return picture.SubImage(box).(*image.RGBA)
}

// Copy returns an image's pixels in a new image whose top left is 0,0.
func Copy(picture image.Image) *image.RGBA {
	copied := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(copied, copied.Rect, picture, picture.Bounds().Min, draw.Src)
	return copied
}

// greyOf returns an image's brightness, with its top left at 0,0.
func greyOf(picture *image.RGBA) *image.Gray {
	grey := image.NewGray(image.Rectangle{Max: picture.Rect.Size()})
	for y := range grey.Rect.Dy() {
		greyLine(greyRow(grey, y), pixelRow(picture, y))
	}
	return grey
}

func greyLine(to, from []uint8) {
	for x := range to {
		p := from[4*x : 4*x+3]
		to[x] = uint8(luma(int32(p[0]), int32(p[1]), int32(p[2])) >> 8)
	}
}

func greyRow(grey *image.Gray, y int) []uint8 { return grey.Pix[y*grey.Stride:][:grey.Rect.Dx()] }

func abs[T int | int32](n T) T { return max(n, -n) }

// shrink divides an image's sides by a factor.
func shrink(grey *image.Gray, factor int) *image.Gray {
	small := image.NewGray(image.Rectangle{Max: grey.Rect.Size().Div(factor)})
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			sum := 0
			for j := range factor {
				for _, value := range greyRow(grey, y*factor+j)[x*factor:][:factor] {
					sum += int(value)
				}
			}
			small.Pix[y*small.Stride+x] = uint8(sum / (factor * factor))
		}
	}
	return small
}
