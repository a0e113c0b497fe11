package proc

import (
	"bufio"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestEndingAProcessFreesTheSegmentThatItNeverMarked(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	const script = "import ctypes, time; print(ctypes.CDLL(None).shmget(0, 4096, 0o600), flush=True); time.sleep(600)"
	p, err := Start(Spec{Argv: []string{"/usr/bin/python3", "-c", script}, Stdout: writer})
	if err != nil {
		t.Fatal(err)
	}
	defer p.End(0)
	line, _ := bufio.NewReader(reader).ReadString('\n')
	id, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	exists := func() bool {
		_, err := unix.SysvShmCtl(id, unix.IPC_STAT, &unix.SysvShmDesc{})
		return err == nil
	}
	if FreeSegments(p.PID()); !exists() {
		t.Fatal("a living process lost its segment")
	}
	if p.End(Grace); exists() {
		t.Error("the segment outlived its process")
	}
}
