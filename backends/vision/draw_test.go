package vision

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

type theme struct{ background, face, border, text, disabledText color.RGBA }

func grey(level uint8) color.RGBA { return color.RGBA{level, level, level, 0xff} }

var (
	light  = theme{grey(246), grey(237), grey(200), grey(48), grey(146)}
	dark   = theme{grey(53), grey(58), grey(27), grey(238), grey(145)}
	themes = map[string]theme{"light": light, "dark": dark}
)

func canvas(width, height int, background color.Color) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	fill(picture, picture.Rect, background)
	return picture
}

func fill(picture *image.RGBA, box image.Rectangle, paint color.Color) {
	draw.Draw(picture, box, image.NewUniform(paint), image.Point{}, draw.Src)
}

// write draws text from the left end of its baseline.
func write(picture *image.RGBA, x, y int, size float64, textColor color.Color, text string) {
	(&font.Drawer{Dst: picture, Src: image.NewUniform(textColor), Face: fontOf(size), Dot: fixed.P(x, y)}).DrawString(text)
}

func widthOf(size float64, text string) int { return font.MeasureString(fontOf(size), text).Ceil() }

func fontOf(size float64) font.Face {
	typeface, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72, Hinting: font.HintingFull})
	return face
}

func (t theme) button(picture *image.RGBA, x, y int, textColor color.Color, label string) image.Rectangle {
	box := image.Rect(x, y, x+24+8*len(label), y+32)
	fill(picture, box, t.border)
	fill(picture, box.Inset(1), t.face)
	write(picture, x+12, y+21, 14, textColor, label)
	return box
}

func compressed(t testing.TB, picture *image.RGBA, quality int) *image.RGBA {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, picture, &jpeg.Options{Quality: quality}); err != nil {
		t.Fatal(err)
	}
	decoded, err := decode("compressed", &file)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}
