package proc

import (
	"slices"
	"strconv"
	"strings"
)

// Activity is the state of a process's threads. If two samples are equal and not Running, the process slept between them.
type Activity struct {
	Running, Stopped bool
	// Sleeps counts how often its threads have gone to sleep.
	Sleeps uint64
}

// jvmReader is the thread in which a JVM reads from the display.
const jvmReader = "AWT-XAWT"

// jvmInputThreads holds the starts of the names of the threads through which a JVM's input passes: the reader, the event
// thread and the accessibility bridge. It also holds those of the collector, which suspends them.
var jvmInputThreads = []string{jvmReader, "AWT-EventQueue", "JNI main loop", "VM Thread", "GC Thread"}

// ActivityOf samples the threads of a process that may handle its input. It returns false if there is no such process.
// In a JVM that leaves out most threads, because its timers and compilers never rest.
func ActivityOf(pid int) (Activity, bool) {
	threads := threadsOf(pid)
	var all, jvm Activity
	isJVM := false
	for _, thread := range threads {
		status, _ := readAtOnce(pid, "task/"+thread+"/status", 4<<10) // the thread may have ended
		name := strings.TrimPrefix(string(status), "Name:\t")
		isJVM = isJVM || strings.HasPrefix(name, jvmReader)
		if slices.ContainsFunc(jvmInputThreads, func(start string) bool { return strings.HasPrefix(name, start) }) {
			jvm.add(string(status))
		}
		all.add(string(status))
	}
	if isJVM {
		return jvm, true
	}
	return all, len(threads) > 0
}

// add counts a thread, from the content of its status file.
func (a *Activity) add(status string) {
	for line := range strings.Lines(status) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); {
		case name == "State" && value != "":
			a.Running = a.Running || value[0] == 'R' || value[0] == 'D'
			a.Stopped = a.Stopped || value[0] == 'T'
		case name == "voluntary_ctxt_switches":
			sleeps, _ := strconv.ParseUint(value, 10, 64)
			a.Sleeps += sleeps
		}
	}
}
