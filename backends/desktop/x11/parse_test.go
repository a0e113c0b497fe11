package x11

import (
	"bytes"
	"image"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"
	"pgregory.net/rapid"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/ui"
)

func TestDisplayNames(t *testing.T) {
	for name, want := range map[string]address{
		":1": {number: 1}, "unix:2.1": {number: 2, screen: 1},
		"box:10.0": {host: "box", number: 10}, "tcp/[::1]:3": {host: "::1", number: 3},
	} {
		if got, err := parseDisplay(name); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for _, name := range []string{"", "1", ":", ":x", ":1.", ":-1"} {
		if _, err := parseDisplay(name); err == nil {
			t.Errorf("%q was taken for a display", name)
		}
	}
}

func TestEveryKeyHasAKeysym(t *testing.T) {
	for _, key := range ui.NamedKeys() {
		if input.KeysymOfKey(key) == 0 {
			t.Errorf("%s has none", key)
		}
	}
	if cyrillicZhe := input.Keysym(0x6d6); cyrillicZhe.Canonical() != input.KeysymOfRune('ж') {
		t.Errorf("the old keysym of ж types %q", cyrillicZhe.Character())
	}
	rapid.Check(t, func(t *rapid.T) {
		if r := rapid.Rune().Draw(t, "r"); !unicode.IsControl(r) && input.KeysymOfRune(r).Character() != r {
			t.Fatalf("got %q", input.KeysymOfRune(r).Character())
		}
	})
}

func TestDecodeText(t *testing.T) {
	for encoded, want := range map[string]string{"Zoë": "Zoë", "Zo\xeb": "Zoë", "a\x1b-L\xb6\x1b%G中\x1b%@!": "aЖ中!"} {
		if got := decodeText([]byte(encoded)); got != want {
			t.Errorf("%q: got %q", encoded, got)
		}
	}
}

func TestSixteenBitPixels(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 1, 2))
	pixelFormat{bytes: 2, rowPad: 4, masks: [3]uint32{0xf800, 0x7e0, 0x1f}}.convert(picture, []byte{0, 0xf8, 9, 9, 0xff, 0x07, 9, 9})
	if want := []byte{255, 0, 0, 255, 0, 255, 255, 255}; !bytes.Equal(picture.Pix, want) {
		t.Errorf("got %v", picture.Pix)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(authorityFile("7", []byte("0123456789abcdef")))
	f.Add(append(make([]byte, 15), append([]byte{1, 0, 8, 0, 0, 1}, make([]byte, 60)...)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		ours := []byte("fedcba9876543210")
		if got := cookieFor(append(authorityFile("8", ours), data...), address{number: 8}); !bytes.Equal(got, ours) {
			t.Errorf("got the cookie %q", got)
		}
		cookieFor(data, address{number: 7})
		if text := decodeText(data); !utf8.ValidString(text) {
			t.Errorf("got the title %q", text)
		}
		if m, err := parseKeymap(data); err == nil {
			for code := m.first; code <= m.last; code++ {
				m.lookup(xproto.Keycode(code), byte(code%4), byte(code))
			}
		}
	})
}
