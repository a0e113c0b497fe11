package driver

import (
	"image"

	"golang.org/x/image/draw"
)

// averaging shrinks a picture by a factor. Each pixel counts by the area that it covers, so that no colour spreads beyond its box.
func averaging(factor float64) *draw.Kernel {
	support := 0.5 + 0.5/factor
	return &draw.Kernel{Support: support, At: func(distance float64) float64 { return min(support-distance, 1/factor) }}
}

// DrawScaled fills an area of a picture with the whole of another.
func DrawScaled(picture *image.RGBA, area image.Rectangle, source image.Image) {
	switch size := source.Bounds().Size(); {
	case size == area.Size():
		draw.Draw(picture, area, source, source.Bounds().Min, draw.Src)
	case size.X > area.Dx():
		averaging(float64(size.X)/float64(area.Dx())).Scale(picture, area, source, source.Bounds(), draw.Src, nil)
	default:
		draw.ApproxBiLinear.Scale(picture, area, source, source.Bounds(), draw.Src, nil)
	}
}
