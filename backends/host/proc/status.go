package proc

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// SignalledBase is what a shell adds to a signal's number to make an exit code.
const SignalledBase = 128

// Status is how a process ended.
type Status struct {
	// Code is the exit code, or as in a shell 128 plus the signal's number.
	Code int
	// Signal is what killed the process, or 0.
	Signal syscall.Signal
	// DumpedCore is set if it wrote a core file.
	DumpedCore bool
}

func statusOf(wait syscall.WaitStatus) Status {
	if wait.Signaled() {
		return Status{Code: SignalledBase + int(wait.Signal()), Signal: wait.Signal(), DumpedCore: wait.CoreDump()}
	}
	return Status{Code: wait.ExitStatus()}
}

// String completes a sentence about the process: "was killed by SIGSEGV".
func (s Status) String() string {
	if s.Signal != 0 {
		return "was killed by " + SignalName(s.Signal)
	}
	return fmt.Sprintf("exited with code %d", s.Code)
}

// AskedToEnd reports whether the process ended on a signal that only asks for that. It accepts the exit code that a shell or
// the process's own handler gives for the signal.
func (s Status) AskedToEnd() bool {
	signal := syscall.Signal(s.Code - SignalledBase)
	return signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP
}

// SignalName returns a name such as "SIGSEGV".
func SignalName(signal syscall.Signal) string {
	if name := unix.SignalName(signal); name != "" {
		return name
	}
	return fmt.Sprintf("signal %d", int(signal))
}
