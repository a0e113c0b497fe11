package proc

import (
	"strconv"
	"strings"
)

// Activity is what a process's threads are doing. Two that are equal and not
// Running mean that it slept all the time between them.
type Activity struct {
	Running, Stopped bool
	// Sleeps counts how often its threads have gone to sleep.
	Sleeps uint64
}

// ActivityOf looks at a process, if it is there.
func ActivityOf(pid int) (Activity, bool) {
	threads := threadsOf(pid)
	var activity Activity
	for _, thread := range threads {
		status, _ := readAtOnce(pid, "task/"+thread+"/status", 4<<10) // it may have ended
		for line := range strings.Lines(string(status)) {
			switch name, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); {
			case name == "State" && value != "":
				activity.Running = activity.Running || value[0] == 'R' || value[0] == 'D'
				activity.Stopped = activity.Stopped || value[0] == 'T'
			case name == "voluntary_ctxt_switches":
				sleeps, _ := strconv.ParseUint(value, 10, 64)
				activity.Sleeps += sleeps
			}
		}
	}
	return activity, len(threads) > 0
}
