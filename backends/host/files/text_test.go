package files

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := "# a line that is mostly ASCII\n" + rapid.StringOfN(rapid.SampledFrom([]rune("a\n\té中😀\ufffd")), 0, 10, -1).Draw(t, "text")
		saved := strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end"))
		data, _ := rapid.SampledFrom(encodings).Draw(t, "encoding").NewEncoder().Bytes([]byte(saved))
		if got, err := Decode(data); err != nil || got != text {
			t.Fatalf("got %q, %v; want %q", got, err, text)
		}
	})
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		"a\r\nb\x00c":               "line 2: found a NUL",
		"#\x00fail()":               "line 1: found a NUL",
		"a\ncaf\xe9":                "line 2: unknown encoding: byte 0xE9",
		"\xff\xfe\x00\x00a\x00\x00": "line 1: the encoding is UTF-32",
		"\xff\xfea\x00\n\x00b":      "line 2: broken UTF-16",
		"\xff\xfea\x00\x00\x00":     "line 1: found a NUL",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("\xef\xbb\xbfZo\xc3\xab\r\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Decode(data)
		if err != nil {
			return
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r") {
			t.Fatalf("%q gives %q", data, text)
		}
		saved := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		if again, err := Decode([]byte(saved)); err != nil || again != text {
			t.Errorf("%q, saved on Windows, gives %q, %v", text, again, err)
		}
	})
}
