package native

import (
	"image"

	"kasmstar/backends/ui"
)

// minContrast is the least difference in brightness between neighbouring pixels that counts as the edge of something drawn.
const minContrast = 24

func brightness(screen *image.RGBA, x, y int) int {
	pixel := screen.RGBAAt(x, y)
	return (int(pixel.R) + 2*int(pixel.G) + int(pixel.B)) / 4
}

// drawnPart returns the bounds of the text and the icons in an area of the screen. Backgrounds and horizontal lines do not count.
func drawnPart(screen *image.RGBA, area ui.Rect) ui.Rect {
	var drawn image.Rectangle
	bounds := area.Bounds().Intersect(screen.Bounds())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X + 1; x < bounds.Max.X; x++ {
			if abs(brightness(screen, x, y)-brightness(screen, x-1, y)) >= minContrast {
				drawn = drawn.Union(image.Rect(x-1, y, x+1, y+1))
			}
		}
	}
	return ui.RectOf(drawn)
}
