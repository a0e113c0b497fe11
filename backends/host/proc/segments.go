package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// FreeSegments removes the private shared memory segments that the given processes created, if the creator has ended
// and no process is attached. A toolkit marks a segment for removal only after the X server has attached it. An app
// that dies before that leaks the segment until the machine restarts.
func FreeSegments(creators ...int) {
	const key, id, creator, attached, changed = 0, 1, 4, 6, 13 // the columns
	table, _ := os.ReadFile("/proc/sysvipc/shm")               // the kernel may lack System V shared memory
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		if len(fields) <= changed || fields[key] != "0" || fields[attached] != "0" {
			continue
		}
		number := func(column int) int {
			n, _ := strconv.Atoi(fields[column])
			return n
		}
		if !slices.Contains(creators, number(creator)) {
			continue
		}
		// A segment older than this process was created by an earlier process with the same id.
		self, _ := Inspect(os.Getpid())
		recent := time.Since(time.Unix(int64(number(changed)), 0)) < self.Age()+time.Second
		if info, there := Inspect(number(creator)); recent && (!there || info.Dead) {
			_, _ = unix.SysvShmCtl(number(id), unix.IPC_RMID, nil) // it may be another user's
		}
	}
}
