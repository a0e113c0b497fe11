package proc

import (
	"strconv"
	"strings"
)

// Activity is the state of a process's threads. If two samples are equal and not Running, the process slept between them.
type Activity struct {
	Running, Stopped bool
	// Sleeps counts how often its threads have gone to sleep.
	Sleeps uint64
}

// ActivityOf samples a process. It returns false if there is no such process.
func ActivityOf(pid int) (Activity, bool) {
	threads := threadsOf(pid)
	var activity Activity
	for _, thread := range threads {
		status, _ := readAtOnce(pid, "task/"+thread+"/status", 4<<10) // the thread may have ended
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
