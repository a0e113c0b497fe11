package vision

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// maxTableSize limits tesseract's output, which has about 50 bytes for a word.
const maxTableSize = 64 << 20

// recognize reads all the lines in one run of tesseract. Each word's box is in the coordinates of its ocrLine.
func (r *Reader) recognize(ctx context.Context, lines []ocrLine, pass ocrPass) ([][]Word, error) {
	process, err := proc.Start(proc.Spec{
		Argv: []string{r.program, "stdin", "stdout", "-l", r.language, "--psm", pass.mode, "--dpi", "150",
			"-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1",
			// The dictionaries are off, because they would correct the typos that a test should catch.
			"-c", "load_system_dawg=0", "-c", "load_freq_dawg=0"},
		// On images this small, more threads only make tesseract slower.
		Env:   append(os.Environ(), "OMP_THREAD_LIMIT=1"),
		Stdin: bytes.NewReader(tiffOf(lines)),
		Keep:  maxTableSize,
	})
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fault.MissingProgram(r.program, "tesseract-ocr", "runner.tesseract")
	} else if err != nil {
		return nil, fault.New(fault.Environment, "cannot start %s: %v", r.program, err)
	}
	status, err := process.Wait(ctx)
	if err != nil {
		process.End(0)
		return nil, err
	}
	table, messages := process.Stdout(), strings.TrimSpace(process.Stderr())
	switch {
	case strings.Contains(messages, "Failed loading language"):
		return nil, fault.New(fault.Environment, "tesseract has no data for the language %q: "+
			"install it (apt-get install tesseract-ocr-LANGUAGE) or change runner.ocr_language", r.language)
	case status.Code != 0 || !strings.HasPrefix(table, "level\t"):
		lastLine := messages[strings.LastIndex(messages, "\n")+1:]
		return nil, fault.New(fault.Environment, "%s read nothing (it %s): %s", r.program, status, lastLine)
	}
	return parseWords(table, len(lines)), nil
}

// parseWords parses tesseract's TSV output, and groups the words by page.
func parseWords(table string, pages int) [][]Word {
	const page, left, top, width, height, confidence, text = 1, 6, 7, 8, 9, 10, 11
	words := make([][]Word, pages)
	for line := range strings.Lines(table) {
		fields := strings.Split(line, "\t")
		if len(fields) <= text || strings.TrimSpace(fields[text]) == "" {
			continue
		}
		number := func(field int) int {
			whole, _, _ := strings.Cut(fields[field], ".")
			n, _ := strconv.Atoi(whole)
			return n
		}
		if i := number(page) - 1; i >= 0 && i < pages {
			box := image.Rect(0, 0, number(width), number(height)).Add(image.Pt(number(left), number(top)))
			words[i] = append(words[i], Word{Text: strings.TrimSpace(fields[text]), Box: box, Confidence: number(confidence)})
		}
	}
	return words
}

// tiffOf writes one uncompressed page for each line. TIFF is the only multi-page format that tesseract reads, and no Go
// library writes a multi-page TIFF.
func tiffOf(lines []ocrLine) []byte {
	order := binary.LittleEndian
	file := []byte("II*\x00\x00\x00\x00\x00")
	link := 4
	for _, line := range lines {
		pixels := len(file)
		file = append(file, line.Pix...)
		file = append(file, make([]byte, len(file)%2)...)
		order.PutUint32(file[link:], uint32(len(file)))
		tags := []struct{ tag, value int }{
			{256, line.Rect.Dx()}, // width
			{257, line.Rect.Dy()}, // height
			{258, 8},              // bits per sample
			{259, 1},              // no compression
			{262, 1},              // zero is black
			{273, pixels},         // where the pixels are
			{278, line.Rect.Dy()}, // rows per strip
			{279, len(line.Pix)},  // their length
		}
		file = order.AppendUint16(file, uint16(len(tags)))
		for _, t := range tags {
			const long = 4
			file = order.AppendUint16(order.AppendUint16(file, uint16(t.tag)), long)
			file = order.AppendUint32(order.AppendUint32(file, 1), uint32(t.value))
		}
		link = len(file)
		file = order.AppendUint32(file, 0)
	}
	return file
}
