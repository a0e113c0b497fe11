package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// tick is USER_HZ, on every architecture that we build for.
const tick = time.Second / 100

// Info is a process's entry in /proc.
type Info struct {
	PID, Parent, Group int
	// Name is the program's name, cut to 15 bytes.
	Name string
	// StartTime is when it started, in ticks since boot. It tells apart two processes with one id.
	StartTime uint64
	// RSS is its resident memory in bytes.
	RSS int64
	// CPU is the processor time that it has used.
	CPU time.Duration
	// Dead is set for a zombie: a process that has ended and that its parent has not reaped.
	Dead bool
	// Dying is set from the moment that the process starts to exit or to dump core.
	Dying bool

	state            string
	wait             syscall.WaitStatus
	firstThreadEnded bool // its first thread has ended, and others have not
	loading          bool // it is inside exec, and the new program is not in memory yet
}

// Inspect describes a process, if there is one with that id.
func Inspect(pid int) (Info, bool) {
	line, err := readAtOnce(pid, "stat", 1<<10)
	if err != nil {
		return Info{}, false
	}
	info, ok := parseStat(pid, line)
	if info.firstThreadEnded && !info.Dying {
		info.Dying = threadsAllDying(pid)
	}
	return info, ok
}

func threadsAllDying(pid int) bool {
	for _, thread := range threadsOf(pid) {
		line, _ := readAtOnce(pid, "task/"+thread+"/stat", 1<<10) // the thread may have ended
		if info, ok := parseStat(pid, line); ok && !info.Dying && !info.firstThreadEnded {
			return false
		}
	}
	return true
}

func threadsOf(pid int) []string { return namesIn("/proc/" + strconv.Itoa(pid) + "/task") }

func namesIn(folder string) []string {
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	return names
}

// readAtOnce reads a file under /proc/PID in one system call, so that the content is consistent.
func readAtOnce(pid int, name string, size int) ([]byte, error) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	for ; ; size *= 8 {
		buffer := make([]byte, size)
		if n, err := unix.Pread(fd, buffer, 0); n < size {
			return buffer[:max(n, 0)], err
		}
	}
}

// parseStat parses /proc/PID/stat. The field numbers are those of proc_pid_stat(5).
func parseStat(pid int, line []byte) (Info, bool) {
	const (
		state, parent, group, flags, userTime, systemTime = 3, 4, 5, 9, 14, 15
		threads, startTime, rss, startCode, exitCode      = 20, 22, 24, 26, 52

		// The bits of the flags field.

		exiting, dumpingCore, signalled, kernelThread = 0x4, 0x200, 0x400, 0x200000
	)
	opening, closing := bytes.IndexByte(line, '('), bytes.LastIndexByte(line, ')')
	if opening < 0 || closing < opening {
		return Info{}, false
	}
	fields := strings.Fields(string(line[closing+1:]))
	if len(fields) <= rss-state {
		return Info{}, false
	}
	number := func(field int) int64 {
		if field-state >= len(fields) {
			return 0
		}
		n, _ := strconv.ParseInt(fields[field-state], 10, 64)
		return n
	}
	// A process whose first thread has ended looks like a zombie, even while its other threads run.
	zombie := fields[0] == "Z" || fields[0] == "X"
	singleThreaded := number(threads) <= 1
	return Info{
		PID: pid, Parent: int(number(parent)), Group: int(number(group)),
		Name:      string(line[opening+1 : closing]),
		StartTime: uint64(number(startTime)), RSS: number(rss) * int64(os.Getpagesize()),
		CPU:   time.Duration(number(userTime)+number(systemTime)) * tick,
		Dead:  zombie && singleThreaded,
		Dying: number(flags)&(dumpingCore|signalled) != 0 || number(flags)&exiting != 0 && (singleThreaded || !zombie),
		state: fields[0],
		wait:  syscall.WaitStatus(number(exitCode)),

		firstThreadEnded: zombie && !singleThreaded,
		loading:          !zombie && number(startCode) == 0 && number(flags)&kernelThread == 0,
	}, true
}

// All describes every process that we can see, without the kernel's own threads.
func All() []Info {
	var all []Info
	kernelPIDs := kernelThreads()
	for _, name := range namesIn("/proc") {
		if pid, err := strconv.Atoi(name); err == nil && !slices.Contains(kernelPIDs, name) {
			if info, ok := Inspect(pid); ok {
				all = append(all, info)
			}
		}
	}
	return all
}

// kernelThreads lists the ids of the kernel's threads, which fill most of a small machine's /proc. A container shows none.
func kernelThreads() []string {
	const kthreadd = 2
	if info, _ := Inspect(kthreadd); info.Name != "kthreadd" || info.Parent != 0 {
		return nil
	}
	children, _ := os.ReadFile("/proc/2/task/2/children") // some kernels lack the file
	return strings.Fields(string(children))
}

// Descendants lists the running descendants of a process.
func Descendants(pid int) []int {
	return runningTrees(All(), func(info Info) bool { return info.Parent == pid })
}

// runningTrees lists the running processes that are roots, or descend from one.
func runningTrees(all []Info, isRoot func(Info) bool) []int {
	children := map[int][]Info{}
	var queue []Info
	for _, info := range all {
		if isRoot(info) {
			queue = append(queue, info)
		} else {
			children[info.Parent] = append(children[info.Parent], info)
		}
	}
	var pids []int
	for ; len(queue) > 0; queue = queue[1:] {
		if !queue[0].Dead {
			pids = append(pids, queue[0].PID)
		}
		queue = append(queue, children[queue[0].PID]...)
	}
	return pids
}

// RSS returns a process's resident memory in bytes, or 0 once it has gone.
func RSS(pid int) int64 {
	info, _ := Inspect(pid)
	return info.RSS
}

// Age says how long ago the process started.
func (i Info) Age() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every kernel that runs Go has it
	return time.Duration(now.Nano()) - time.Duration(i.StartTime)*tick
}

// OwnedByCurrentUser reports whether a process belongs to our own user.
func OwnedByCurrentUser(pid int) bool {
	var stat unix.Stat_t
	return unix.Stat("/proc/"+strconv.Itoa(pid), &stat) == nil && int(stat.Uid) == os.Geteuid()
}

// Environ returns the environment that a process started with, or nil if it may not be read.
func Environ(pid int) []string { return readNulSeparated(pid, "environ") }

// Maps returns a process's memory map, which names the libraries that it has loaded, or "".
func Maps(pid int) string {
	maps, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/maps") // another user's process cannot be read
	return string(maps)
}

// Argv returns a process's command line, or nil.
func Argv(pid int) []string { return readNulSeparated(pid, "cmdline") }

// readNulSeparated reads environ or cmdline. Both are empty during an exec, so it waits up to a second for one to finish.
func readNulSeparated(pid int, name string) []string {
	settled := false
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		data, err := readAtOnce(pid, name, 8<<10)
		if len(data) > 0 {
			return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
		}
		info, ok := Inspect(pid)
		if err != nil || !ok || info.Dying || info.Dead || settled && !info.loading {
			break
		}
		settled = !info.loading
	}
	return nil
}
