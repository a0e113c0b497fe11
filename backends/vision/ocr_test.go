package vision

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

func TestReadBothThemesAtOnce(t *testing.T) {
	screen := canvas(900, 620, color.Black)
	places := map[string][]image.Rectangle{}
	for i, th := range []theme{light, dark} {
		left := 20 + 440*i
		fill(screen, image.Rect(left, 20, left+420, 600), th.background)
		put := func(label string, box image.Rectangle) { places[label] = append(places[label], box) }
		put("Save As...", th.button(screen, left+10, 30, th.text, "Save As..."))
		put("Save", th.button(screen, left+150, 30, th.text, "Save"))
		put("Delete", th.button(screen, left+260, 30, th.disabledText, "Delete"))
		for j, key := range "134567=" {
			put(string(key), th.button(screen, left+10+50*j, 80, th.text, string(key)))
		}
		selection := image.Rect(left+30, 138, left+100, 160)
		fill(screen, selection, color.RGBA{53, 132, 228, 255})
		write(screen, left+36, 154, 14, color.White, "Selected")
		put("Selected", selection)
		write(screen, left+10, 200, 13, th.text, "Balance: -42.75 is receivd")
		put("-42.75", image.Rect(left+55, 185, left+115, 205))
		put("receivd", image.Rect(left+105, 185, left+190, 205))
		write(screen, left+40, 300, 48, th.text, "New Game")
		put("New Game", image.Rect(left, 250, left+300, 320))
		write(screen, left+70, 480, 80, th.text, "Play")
		put("Play", image.Rect(left, 380, left+400, 570))
	}
	reader := NewReader("tesseract", "eng")
	text, err := reader.Read(t.Context(), Crop(screen, image.Rect(7, 9, 900, 620)))
	if err != nil {
		t.Fatal(err)
	}
	for label, boxes := range places {
		found := text.Find(ui.Plain(label))
		if len(found) != 2 || !found[0].Box().In(boxes[0].Inset(-2)) || !found[1].Box().In(boxes[1].Inset(-2)) {
			t.Errorf("%q: got %v, want it in %v", label, found, boxes)
		}
	}
	for _, absent := range []string{"received", "42.75", "Sav", "save"} {
		if found := text.Find(ui.Plain(absent)); len(found) > 0 {
			t.Errorf("%q was found as %v", absent, found)
		}
	}
	if t.Failed() {
		t.Log(text)
	}

	reader.program = "no-such-tesseract"
	if again, err := reader.Read(t.Context(), Crop(screen, image.Rect(7, 9, 900, 620))); err != nil || again.String() != text.String() {
		t.Errorf("the same pixels needed tesseract again: %v", err)
	}
}

func TestReadSaysWhatIsMissing(t *testing.T) {
	screen := canvas(120, 50, light.background)
	if text, err := NewReader("tesseract", "eng").Read(t.Context(), screen); err != nil || len(text) > 0 {
		t.Errorf("a blank picture gave %v, %v", text, err)
	}
	light.button(screen, 5, 5, light.text, "Open")
	for want, reader := range map[string]*Reader{
		"apt-get install tesseract-ocr)": NewReader("no-such-tesseract", "eng"),
		`language "zzz"`:                 NewReader("tesseract", "zzz"),
		"read nothing":                   NewReader("true", "eng"),
	} {
		if _, err := reader.Read(t.Context(), screen); !fault.Is(err, fault.Environment) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFindText(t *testing.T) {
	var text Text
	for y, line := range []string{"Name: Ada", "Count:1", "1 2", "lnsert “it” (now)", "Total 15 of 150"} {
		var words Line
		for x, word := range strings.Fields(line) {
			words = append(words, Word{word, image.Rect(50*x, 20*y, 50*x+40, 20*y+15), 95})
		}
		text = append(text, words)
	}
	for pattern, want := range map[ui.Pattern]string{
		ui.Plain("Name"): "Name:", ui.Plain("Count: 1"): "Count:1", ui.Plain("12"): "", ui.Plain("Count"): "",
		ui.Plain(`Insert "it"`): "lnsert “it”", ui.Plain("now"): "(now)", ui.Plain("15"): "15", ui.Plain(""): "",
		{Regexp: regexp.MustCompile(`\d+ of \d`)}: "15 of 150", {Regexp: regexp.MustCompile(`^Ada`)}: "",
	} {
		var got []string
		for _, line := range text.Find(pattern) {
			got = append(got, line.String())
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func FuzzParseWords(f *testing.F) {
	f.Add("5\t1\t1\t1\t1\t1\t12\t12\t60\t26\t96.1\tOpen\n", "Open")
	f.Fuzz(func(t *testing.T, table, wanted string) {
		for _, words := range parseWords(table, 2) {
			for _, run := range (Text{words}).Find(ui.Plain(wanted)) {
				if len(run) == 0 {
					t.Error("an empty run was found")
				}
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := decode("fuzzed", bytes.NewReader(file)); err != nil && !fault.Is(err, fault.Scenario) {
			t.Errorf("not a scenario error: %v", err)
		}
	})
}

// A worker ends and reaps the orphans that it has adopted, at any moment.
func TestTesseractIsNotTakenForAnOrphan(t *testing.T) {
	gate, program := filepath.Join(t.TempDir(), "gate"), filepath.Join(t.TempDir(), "tesseract")
	script := fmt.Sprintf("#!/bin/sh\nif [ -p '%[1]s' ]; then cat '%[1]s'; rm -f '%[1]s'; fi\nexec tesseract \"$@\"\n", gate)
	if err := errors.Join(syscall.Mkfifo(gate, 0o600), os.WriteFile(program, []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	go func() {
		if held, err := os.OpenFile(gate, os.O_WRONLY, 0); err == nil { // which waits for the program
			proc.EndOrphans(0)
			held.Close()
		}
	}()
	screen := canvas(120, 50, light.background)
	light.button(screen, 5, 5, light.text, "Open")
	if text, err := NewReader(program, "eng").Read(t.Context(), screen); err != nil || len(text.Find(ui.Plain("Open"))) != 1 {
		t.Errorf("got %v, %v", text, err)
	}
}
