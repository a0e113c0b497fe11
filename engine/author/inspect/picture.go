package inspect

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// palette has colours that are dark enough for white digits and easy to tell apart.
var palette = []color.RGBA{{200, 30, 30, 255}, {20, 90, 200, 255}, {10, 120, 60, 255}, {150, 40, 170, 255}, {170, 85, 0, 255}}

// AnnotatedPicture returns the picture with a box and a number on each visible element.
func (l Listing) AnnotatedPicture() *image.RGBA {
	picture := image.NewRGBA(l.Picture.Bounds())
	draw.Draw(picture, picture.Bounds(), l.Picture, picture.Bounds().Min, draw.Src)
	paint := func(item Item, area image.Rectangle) {
		draw.Draw(picture, area, image.NewUniform(palette[item.Number%len(palette)]), image.Point{}, draw.Src)
	}
	var visible []Item
	for _, item := range l.Elements {
		if box := item.Rect.Bounds(); !item.Hidden && box.Overlaps(picture.Bounds()) {
			visible = append(visible, item)
			paint(item, image.Rect(box.Min.X, box.Min.Y, box.Max.X, box.Min.Y+1))
			paint(item, image.Rect(box.Min.X, box.Max.Y-1, box.Max.X, box.Max.Y))
			paint(item, image.Rect(box.Min.X, box.Min.Y, box.Min.X+1, box.Max.Y))
			paint(item, image.Rect(box.Max.X-1, box.Min.Y, box.Max.X, box.Max.Y))
		}
	}
	face := basicfont.Face7x13
	var tags []image.Rectangle
	for _, item := range visible {
		digits := strconv.Itoa(item.Number)
		corner := item.Rect.Bounds().Intersect(picture.Bounds()).Min
		tag := image.Rect(0, 0, face.Advance*len(digits)+3, face.Height).Add(corner)
		// Nested elements often share a corner, so move the tag right until it overlaps no other.
		for i := slices.IndexFunc(tags, tag.Overlaps); i >= 0; i = slices.IndexFunc(tags, tag.Overlaps) {
			tag = tag.Add(image.Pt(tags[i].Max.X+1-tag.Min.X, 0))
		}
		tags = append(tags, tag)
		paint(item, tag)
		(&font.Drawer{Dst: picture, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+2, tag.Min.Y+face.Ascent)}).DrawString(digits)
	}
	return picture
}
