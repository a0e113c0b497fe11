package proc

import (
	"fmt"
	"time"
)

// Scheduling is what the kernel has done with a process's first thread, which runs the event loop in nearly every app.
type Scheduling struct {
	// Runnable is set while the thread is on a processor or waits for one. Stopped is set after a signal such as SIGSTOP.
	Runnable, Stopped bool
	// Ran is its time on a processor so far. Waited is its time in the queue for one, without a wait that is still going on.
	Ran, Waited time.Duration
}

// SchedulingOf samples a process. It returns false if the process has ended.
func SchedulingOf(pid int) (Scheduling, bool) {
	info, ok := Inspect(pid)
	if !ok || info.Dead {
		return Scheduling{}, false
	}
	sample := Scheduling{Runnable: info.state == "R", Stopped: info.state == "T"}
	if sample.Ran, sample.Waited = readSchedstat(pid, "schedstat"); sample.Ran == 0 {
		sample.Ran = info.CPU // the kernel was built without the file
	}
	return sample, true
}

// IsStopped reports whether a signal such as SIGSTOP has stopped a process.
func IsStopped(pid int) bool {
	info, _ := Inspect(pid)
	return info.state == "T"
}

// WaitedSince returns for how much of the interval after an earlier sample the thread could have run and got no processor.
func (s Scheduling) WaitedSince(earlier Scheduling, interval time.Duration) time.Duration {
	waited := s.Waited - earlier.Waited
	// The kernel counts a wait only once it is over, and a starved thread's wait can last longer than the interval.
	if earlier.Runnable && s.Runnable {
		waited = interval - (s.Ran - earlier.Ran)
	}
	return max(0, min(waited, interval))
}

// TotalWait returns the time that all the threads of a process have spent in the queue for a processor.
func TotalWait(pid int) (total time.Duration) {
	for _, thread := range threadsOf(pid) {
		_, waited := readSchedstat(pid, "task/"+thread+"/schedstat")
		total += waited
	}
	return total
}

// readSchedstat returns zeros if the file cannot be read.
func readSchedstat(pid int, name string) (ran, waited time.Duration) {
	line, _ := readAtOnce(pid, name, 128)
	_, _ = fmt.Sscan(string(line), &ran, &waited)
	return ran, waited
}
