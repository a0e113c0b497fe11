package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"testing"

	"pgregory.net/rapid"
)

func paint(picture *image.RGBA, box image.Rectangle, shade uint8) {
	draw.Draw(picture, box, image.NewUniform(color.RGBA{shade, 255 - shade, shade / 2, 255}), image.Point{}, draw.Src)
}

func TestEachImageOfASeriesDecodesLikeAPlainJPEG(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		series := &JPEG{Quality: rapid.IntRange(1, 100).Draw(t, "quality")}
		side := rapid.IntRange(1, 170)
		var picture *image.RGBA
		for range 4 {
			if picture == nil || rapid.IntRange(0, 3).Draw(t, "resize") == 0 {
				picture = image.NewRGBA(image.Rect(0, 0, side.Draw(t, "width"), side.Draw(t, "height")))
			}
			box := image.Rect(side.Draw(t, "x0"), side.Draw(t, "y0"), side.Draw(t, "x1"), side.Draw(t, "y1"))
			paint(picture, box, rapid.Uint8().Draw(t, "shade"))

			var plain bytes.Buffer
			if err := jpeg.Encode(&plain, picture, &jpeg.Options{Quality: series.Quality}); err != nil {
				t.Fatal(err)
			}
			ours, err := series.Encode(picture)
			if err != nil {
				t.Fatal(err)
			}
			if !bytes.Equal(pixels(t, ours), pixels(t, plain.Bytes())) {
				t.Fatal("the pictures differ")
			}
		}
	})
}

func pixels(t *rapid.T, file []byte) []byte {
	decoded, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	flat := image.NewRGBA(decoded.Bounds())
	draw.Draw(flat, flat.Rect, decoded, image.Point{}, draw.Src)
	return flat.Pix
}

func BenchmarkAScreenInWhichOneControlChanges(b *testing.B) {
	screen, series := image.NewRGBA(image.Rect(0, 0, 1920, 1080)), &JPEG{Quality: 85}
	for shade := uint8(0); b.Loop(); shade++ {
		paint(screen, image.Rect(100, 100, 200, 134), shade)
		if _, err := series.Encode(screen); err != nil {
			b.Fatal(err)
		}
	}
}
