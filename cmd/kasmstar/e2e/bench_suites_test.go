//go:build bench

package e2e

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestBenchScaleOfSuites checks that the CPU time and the disk space of a test do not grow with the tests in its file.
func TestBenchScaleOfSuites(t *testing.T) {
	const small, large = 500, 5000
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	const check = "def check_one(n):\n    expect(n >= 0)\n\n"
	for _, shape := range []struct {
		name  string
		write func(n int) string
	}{
		{"def test_x", func(n int) string { return repeat(n, "def test_%d():\n    expect_equal(%[1]d, %[1]d)\n\n") }},
		{"cases in a list", func(n int) string { return check + "test(check_one, cases = [\n" + repeat(n, "    %d,\n") + "])\n" }},
		{"cases in a range", func(n int) string { return check + fmt.Sprintf("test(check_one, cases = range(%d))\n", n) }},
	} {
		measure := func(n int) (ms, kB float64) {
			w := newWorld(t)
			w.Write("suite.star", shape.write(n))
			cmd := w.Command(w.Binary, "run", "suite.star", "--quiet", "--jobs", "2", "--out", w.Out)
			must(t, cmd.Run()) // a child of the world would be given too little time
			cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return cpu.Seconds() * 1000 / float64(n), diskKB(t, w.Out) / float64(n)
		}
		smallMS, smallKB := measure(small)
		largeMS, largeKB := measure(large)
		what := fmt.Sprintf("%s: CPU time of a test, %.1f ms among %d and %.1f ms among %d", shape.name, smallMS, small, largeMS, large)
		expectUnder(t, what, largeMS/smallMS, 1.5, "x")
		what = fmt.Sprintf("%s: disk space of a test among %d (%.0f KB among %d)", shape.name, large, smallKB, small)
		expectUnder(t, what, largeKB, 45, " KB")
	}
}

// diskKB returns the space that a folder takes, as du does.
func diskKB(t *testing.T, dir string) (total float64) {
	seen := map[uint64]bool{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var info syscall.Stat_t
		if err == nil {
			err = syscall.Lstat(path, &info)
		}
		if !seen[info.Ino] {
			seen[info.Ino], total = true, total+float64(info.Blocks)*512/1000
		}
		return err
	}))
	return total
}
