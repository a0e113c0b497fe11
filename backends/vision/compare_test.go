package vision

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/backends/fault"
)

// defaultTolerance is the default of baseline.tolerance.
const defaultTolerance = 0.08

func TestOneChangedDigitIsCaughtAndNoiseIsNot(t *testing.T) {
	for name, th := range themes {
		total := func(digit rune) *image.RGBA {
			screen := canvas(300, 120, th.background)
			th.button(screen, 20, 70, th.text, "Pay now")
			write(screen, 101, 40, 12, th.text, "Total: 1"+string(digit))
			return screen
		}
		for _, was := range "0123456789" {
			reference := total(was)
			if c := Compare(compressed(t, reference, 60), reference, nil, defaultTolerance); !c.Same {
				t.Errorf("%s: noise on %c differs by %v", name, was, c.Difference)
			}
			for now := was + 1; now <= '9'; now++ {
				c := Compare(total(now), reference, nil, defaultTolerance)
				if c.Same || c.Changed.Empty() || !c.Changed.In(image.Rect(135, 28, 155, 43)) {
					t.Errorf("%s: %c for %c differs by %v in %v", name, now, was, c.Difference, c.Changed)
				}
			}
		}
	}
}

func TestMasksSizesAndThePicture(t *testing.T) {
	reference, screen := canvas(40, 30, color.White), canvas(100, 100, color.White)
	actual := Crop(screen, image.Rect(50, 60, 90, 90))
	clock, stain := image.Rect(0, 0, 10, 10), image.Rect(20, 20, 24, 25)
	fill(screen, clock.Add(actual.Rect.Min), color.Black)
	if c := Compare(actual, reference, []image.Rectangle{clock}, 0); !c.Same || c.Difference != 0 {
		t.Errorf("a masked change differs by %v", c.Difference)
	}
	fill(screen, stain.Add(actual.Rect.Min), color.Black)
	c := Compare(actual, reference, []image.Rectangle{clock}, defaultTolerance)
	if c.Same || c.Changed != stain {
		t.Errorf("the change is in %v, want %v", c.Changed, stain)
	}
	picture := c.Picture()
	red, blue, rest := picture.RGBAAt(21, 21), picture.RGBAAt(1, 1), picture.RGBAAt(30, 5)
	if red.G > 50 || blue.B <= blue.R || rest != grey(255) {
		t.Errorf("the picture shows %v, %v and %v", red, blue, rest)
	}
	c = Compare(canvas(41, 29, color.White), reference, nil, 1)
	if c.Same || c.Picture().Rect != image.Rect(0, 0, 41, 30) {
		t.Errorf("another size: same is %v, with a picture of %v", c.Same, c.Picture().Rect)
	}
}

func TestSaveAndLoad(t *testing.T) {
	dir := t.TempDir()
	picture := canvas(30, 20, light.background)
	write(picture, 2, 15, 12, light.text, "ok")
	path := filepath.Join(dir, "new", "a.png")
	if err := Save(path, picture); err != nil {
		t.Fatal(err)
	}
	if loaded, err := Load(path); err != nil || !Identical(loaded, picture) {
		t.Errorf("the picture came back changed: %v", err)
	}
	whole, _ := os.ReadFile(path)
	var wide bytes.Buffer
	_ = png.Encode(&wide, image.NewGray(image.Rect(0, 0, maxSide+1, 1)))
	for want, content := range map[string][]byte{
		"is not a PNG": []byte("hello"), "damaged": whole[:len(whole)-30], "8193x1": wide.Bytes(),
		"git lfs pull": []byte("version https://git-lfs.github.com/spec/v1\n"),
	} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); !fault.Is(err, fault.Scenario) || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Load(filepath.Join(dir, "none.png")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := Load(dir); !fault.Is(err, fault.Scenario) {
		t.Errorf("a folder gave %v", err)
	}
}
