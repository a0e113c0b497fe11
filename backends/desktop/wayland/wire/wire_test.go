package wire

import (
	"net"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

func socketPair(t rapid.TB) (ends [2]*net.UnixConn) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, fd := range fds {
		file := os.NewFile(uintptr(fd), "socket")
		conn, err := net.FileConn(file)
		if file.Close(); err != nil {
			t.Fatal(err)
		}
		ends[i] = conn.(*net.UnixConn)
	}
	return ends
}

func TestMessagesAndFilesArriveHoweverTheyAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts, fileCount := rapid.SliceOfN(rapid.String(), 1, 8).Draw(t, "texts"), rapid.IntRange(0, 70).Draw(t, "files")
		var data []byte
		for i, text := range texts {
			data = New(uint32(i), 7, 1<<31).WithText(text).With(5).AppendTo(data)
		}
		ends := socketPair(t)
		defer ends[0].Close()
		defer ends[1].Close()
		var got []string
		gotFiles := 0
		reader := NewReader(ends[1], func(messages []Message, files []int) {
			gotFiles += len(files)
			CloseFiles(files)
			for _, m := range messages {
				first, text, last := m.Int(), m.Text(), m.Uint()
				if m.Object == uint32(len(got)) && m.Opcode == 7 && first == -1<<31 && last == 5 {
					got = append(got, text)
				}
			}
		})
		cut := rapid.IntRange(4, len(data)).Draw(t, "cut")
		for i, files := range [][]int{make([]int, fileCount), nil} { // copies of standard input
			if err := Write(ends[0], [][]byte{data[:cut], data[cut:]}[i], files); err != nil {
				t.Fatal(err)
			}
			reader.Drain()
		}
		if strings.Join(got, "|") != strings.Join(texts, "|") || gotFiles != fileCount {
			t.Fatalf("got %q and %d files", got, gotFiles)
		}
	})
}
