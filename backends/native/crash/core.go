package crash

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"strings"
	"syscall"
)

// The types of a core file's notes, and the entry of the auxiliary vector that has the program's first instruction.
const (
	noteStatus    = 1
	noteAuxiliary = 6
	noteFiles     = 0x46494c45
	entryPoint    = 9

	idsPerThread = 4
	maxNoteBytes = 64 << 20
)

// core is an open core file.
type core struct {
	file *os.File
	// pid is the thread that crashed. relatives holds every thread, the parent, the process group and the session.
	pid       int
	relatives []int
	program   string
	signal    syscall.Signal
	// size is how long the whole file is, which it may not be yet, or ever.
	size int64
}

// readCore reads what a core file says about its process. It returns nil for any other file.
func readCore(file *os.File) *core {
	parsed, err := elf.NewFile(file)
	if err != nil || parsed.Type != elf.ET_CORE {
		return nil
	}
	c := &core{file: file}
	notes := noteReader{order: parsed.ByteOrder, wordSize: 4 * int(parsed.Class)}
	for _, segment := range parsed.Progs {
		c.size = max(c.size, int64(segment.Off+segment.Filesz))
		if segment.Type == elf.PT_NOTE {
			data, _ := io.ReadAll(io.LimitReader(segment.Open(), maxNoteBytes)) // the file may be cut short
			notes.read(data, c)
		}
	}
	if c.pid == 0 {
		return nil
	}
	return c
}

type noteReader struct {
	order    binary.ByteOrder
	wordSize int
	entry    uint64
}

func (r *noteReader) read(data []byte, c *core) {
	const headerSize = 12
	padded := func(size uint32) int { return (int(size) + 3) &^ 3 }
	for len(data) >= headerSize {
		start := headerSize + padded(r.order.Uint32(data))
		end := start + padded(r.order.Uint32(data[4:]))
		if end > len(data) {
			return
		}
		switch note := data[start:end]; r.order.Uint32(data[8:]) {
		case noteStatus:
			r.readStatus(note, c)
		case noteAuxiliary:
			for i := 0; (i+2)*r.wordSize <= len(note); i += 2 {
				if r.word(note, i) == entryPoint {
					r.entry = r.word(note, i+1)
				}
			}
		case noteFiles:
			c.program = r.fileAtEntry(note)
		}
		data = data[end:]
	}
}

func (r *noteReader) word(note []byte, index int) uint64 {
	switch at := index * r.wordSize; {
	case at+r.wordSize > len(note):
		return 0
	case r.wordSize == 4:
		return uint64(r.order.Uint32(note[at:]))
	default:
		return r.order.Uint64(note[at:])
	}
}

// readStatus reads the signal and the ids of a struct elf_prstatus. The first thread is the one that crashed.
func (r *noteReader) readStatus(note []byte, c *core) {
	at := 16 + 2*r.wordSize
	if len(note) < at+4*idsPerThread {
		return
	}
	for i := range idsPerThread {
		c.relatives = append(c.relatives, int(r.order.Uint32(note[at+4*i:])))
	}
	if c.pid == 0 {
		c.pid, c.signal = c.relatives[0], syscall.Signal(r.order.Uint16(note[12:]))
	}
}

// fileAtEntry reads the list of mapped files: their count and the page size, three words for each, and then their names.
func (r *noteReader) fileAtEntry(note []byte) string {
	count := int(min(r.word(note, 0), uint64(len(note))))
	names := strings.Split(string(note[min(len(note), (2+3*count)*r.wordSize):]), "\x00")
	for i := range min(count, len(names)) {
		if r.word(note, 2+3*i) <= r.entry && r.entry < r.word(note, 3+3*i) {
			return names[i]
		}
	}
	return ""
}

func (c *core) written() int64 {
	info, err := c.file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// endHolds reports whether a text is near the end of the file, where the stack has the process's environment.
func (c *core) endHolds(text string) bool {
	end := make([]byte, min(c.written(), 1<<20))
	n, _ := c.file.ReadAt(end, c.written()-int64(len(end)))
	return bytes.Contains(end[:n], []byte(text))
}
