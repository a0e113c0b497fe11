package proc

import (
	"bytes"
	"errors"
	"os"
	"sync"
	"syscall"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// tail keeps the last bytes written to it.
type tail struct {
	mu      sync.Mutex
	keep    int
	data    []byte
	written int64
}

func (t *tail) add(chunk []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += int64(len(chunk))
	t.data = append(t.data, chunk...)
	if len(t.data) > 2*t.keep {
		t.data = t.data[:copy(t.data, t.data[len(t.data)-t.keep:])]
	}
}

func (t *tail) truncated() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written > int64(t.keep)
}

// String returns the kept text. Truncated text starts at a line boundary where possible, because redaction would miss
// half of a secret. Otherwise it starts with an ellipsis, after which redaction looks for the end of one.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.written <= int64(t.keep) {
		return string(t.data)
	}
	kept := t.data[len(t.data)-t.keep:]
	if _, rest, found := bytes.Cut(kept, []byte("\n")); found && len(rest) >= len(kept)/2 {
		return string(rest)
	}
	for skipped := 0; skipped < utf8.UTFMax-1 && len(kept) > 0 && !utf8.RuneStart(kept[0]); skipped++ {
		kept = kept[1:]
	}
	return "…" + string(kept)
}

// stream copies a pipe into two tails until every writer has closed the pipe.
type stream struct {
	own, combined *tail
	rewrite       func([]byte) []byte // may be nil

	mu     sync.Mutex // keeps chunks in order
	pipe   syscall.RawConn
	buffer []byte
}

// open starts reading, and returns the write end of the pipe.
func (s *stream) open() (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.pipe, _ = r.SyscallConn() // fails only for a nil file
	s.buffer = make([]byte, 32<<10)
	go func() {
		defer r.Close()
		_ = s.pipe.Read(func(fd uintptr) (finished bool) {
			for {
				if n, err := s.readOnce(fd); n <= 0 {
					return !errors.Is(err, unix.EAGAIN)
				}
			}
		})
	}()
	return w, nil
}

func (s *stream) readOnce(fd uintptr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := unix.Read(int(fd), s.buffer)
	if n > 0 {
		chunk := s.buffer[:n]
		if s.rewrite != nil {
			chunk = s.rewrite(chunk)
		}
		s.own.add(chunk)
		s.combined.add(chunk)
	}
	return n, err
}

// drain reads what the pipe holds, without waiting for more.
func (s *stream) drain() {
	if s.pipe == nil {
		return
	}
	// Control fails on a closed pipe, and a closed pipe has already been read to its end.
	_ = s.pipe.Control(func(fd uintptr) {
		s.mu.Lock()
		waiting, _ := unix.IoctlGetUint32(int(fd), unix.TIOCINQ)
		s.mu.Unlock()
		for left, n := int(waiting), 1; left > 0 && n > 0; left -= n {
			n, _ = s.readOnce(fd)
		}
	})
}

func (s *stream) text() string {
	s.drain()
	return s.own.String()
}
