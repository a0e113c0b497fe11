package wire

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// maxFiles is how many file descriptors libwayland takes with one write.
const maxFiles = 28

// Reader passes what arrives on a socket to a function.
type Reader struct {
	conn    *net.UnixConn
	receive func(messages []Message, files []int)

	mu            sync.Mutex
	buffer, extra []byte
	// partial is the start of a message, and files holds the descriptors that came with it.
	partial []byte
	files   []int
	err     error
}

// NewReader returns a reader that calls receive, one call at a time. A descriptor comes no later than its message, and receive
// must close it. The messages are valid only during the call.
func NewReader(conn *net.UnixConn, receive func(messages []Message, files []int)) *Reader {
	const bufferSize, mostFiles = 16 << 10, 253
	return &Reader{conn: conn, receive: receive, buffer: make([]byte, bufferSize), extra: make([]byte, unix.CmsgSpace(4*mostFiles))}
}

// Run reads until the socket ends.
func (r *Reader) Run() {
	if raw, err := r.conn.SyscallConn(); err == nil {
		_ = raw.Read(func(fd uintptr) bool { return r.drain(fd) != nil }) // either error ends the connection
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	CloseFiles(r.files)
	r.files, r.err = nil, io.EOF
}

// Drain returns once all that had reached the socket has been received.
func (r *Reader) Drain() {
	if raw, err := r.conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if r.drain(fd) != nil {
				_ = unix.Shutdown(int(fd), unix.SHUT_RD) // wakes Run
			}
		})
	}
}

func (r *Reader) drain(fd uintptr) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.err == nil {
		n, extraSize, _, _, err := unix.Recvmsg(int(fd), r.buffer, r.extra, unix.MSG_DONTWAIT|unix.MSG_CMSG_CLOEXEC)
		switch {
		case errors.Is(err, unix.EAGAIN):
			return nil
		case errors.Is(err, unix.EINTR):
		case err != nil:
			r.err = err
		case n == 0:
			r.err = io.EOF
		default:
			r.err = r.deliver(r.buffer[:n], r.extra[:extraSize])
		}
	}
	return r.err
}

func (r *Reader) deliver(data, extra []byte) error {
	controls, _ := unix.ParseSocketControlMessage(extra) // the kernel wrote it
	for _, control := range controls {
		files, _ := unix.ParseUnixRights(&control)
		r.files = append(r.files, files...)
	}
	if len(r.partial) > 0 {
		data = append(r.partial, data...)
	}
	messages, rest, err := Split(data)
	if r.partial = slices.Clone(rest); len(messages) > 0 {
		files := r.files
		r.files = nil
		r.receive(messages, files)
	}
	return err
}

// Write sends encoded messages and their descriptors.
func Write(conn *net.UnixConn, data []byte, files []int) error {
	for len(data) > 0 {
		piece, count := data, min(len(files), maxFiles)
		if count < len(files) {
			piece = data[:1]
		}
		var rights []byte
		if count > 0 {
			rights = unix.UnixRights(files[:count]...)
		}
		n, _, err := conn.WriteMsgUnix(piece, rights, nil)
		if err != nil {
			return err
		}
		data, files = data[n:], files[count:]
	}
	return nil
}

// CloseFiles closes descriptors.
func CloseFiles(files []int) {
	for _, fd := range files {
		_ = unix.Close(fd) // nothing was written through it
	}
}
