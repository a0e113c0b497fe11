package vision

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"kasmstar/backends/fault"
)

// recognize reads each slip as one line, all in one run of tesseract. Boxes are
// in the slips' own pixels.
func (r *Reader) recognize(ctx context.Context, slips []slip, how style) ([][]Word, error) {
	command := exec.CommandContext(ctx, r.program, "stdin", "stdout", "-l", r.language, "--psm", how.mode, "--dpi", "150",
		"-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1",
		// Its word lists would mend the very typos that a test is there to catch.
		"-c", "load_system_dawg=0", "-c", "load_freq_dawg=0")
	// Its threads only get in each other's way on lines this small.
	command.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.WaitDelay = time.Second
	command.Stdin = bytes.NewReader(tiffOf(slips))
	var complaints bytes.Buffer
	command.Stderr = &complaints
	table, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return nil, fault.MissingProgram(r.program, "tesseract-ocr", "runner.tesseract")
	case strings.Contains(complaints.String(), "Failed loading language"):
		return nil, fault.New(fault.Environment, "tesseract has no data for the language %q: install it (apt-get install tesseract-ocr-LANGUAGE) or change runner.ocr_language", r.language)
	case err != nil || !bytes.HasPrefix(table, []byte("level\t")):
		lines := strings.Split(strings.TrimSpace(complaints.String()), "\n")
		return nil, fault.New(fault.Environment, "%s read nothing (%s): %s", r.program, command.ProcessState, lines[len(lines)-1])
	}
	return parseWords(string(table), len(slips)), nil
}

// parseWords sorts the words of tesseract's table by page.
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

// tiffOf writes one uncompressed page for each slip. No Go library writes a
// TIFF of several pages, which is the only such format that tesseract reads.
func tiffOf(slips []slip) []byte {
	order := binary.LittleEndian
	file := []byte("II*\x00\x00\x00\x00\x00")
	link := 4
	for _, s := range slips {
		pixels := len(file)
		file = append(file, s.Pix...)
		file = append(file, make([]byte, len(file)%2)...)
		order.PutUint32(file[link:], uint32(len(file)))
		tags := []struct{ tag, value int }{
			{256, s.Rect.Dx()}, // width
			{257, s.Rect.Dy()}, // height
			{258, 8},           // bits per sample
			{259, 1},           // no compression
			{262, 1},           // zero is black
			{273, pixels},      // where the pixels are
			{278, s.Rect.Dy()}, // rows per strip
			{279, len(s.Pix)},  // their length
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
