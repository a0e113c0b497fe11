package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// FreeSegments removes the private shared memory that some ended processes made
// and nobody has attached. A toolkit marks a segment for removal only once the X
// server has it, so one that dies in between leaves it until the machine restarts.
func FreeSegments(creators ...int) {
	const key, id, creator, attached, changed = 0, 1, 4, 6, 13 // the columns
	table, _ := os.ReadFile("/proc/sysvipc/shm")               // a kernel may have no such memory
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
		// One from before our own start is from another process that had the same id.
		self, _ := Inspect(os.Getpid())
		recent := time.Since(time.Unix(int64(number(changed)), 0)) < self.Age()+time.Second
		if info, there := Inspect(number(creator)); recent && (!there || info.Dead) {
			_, _ = unix.SysvShmCtl(number(id), unix.IPC_RMID, nil) // it may be another user's
		}
	}
}
