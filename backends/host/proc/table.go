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

// Info is what the kernel says of a process.
type Info struct {
	PID, Parent, Group int
	// Name is the program's name, cut to 15 bytes.
	Name string
	// Born is when it started, in ticks since boot. It tells apart two processes with one id.
	Born uint64
	// RSS is its resident memory in bytes.
	RSS int64
	// CPU is the processor time that it has used.
	CPU time.Duration
	// Dead is set for a process that has ended and that its parent has yet to collect.
	Dead bool
	// Dying is set from the moment that the process starts to exit or to dump core.
	Dying bool

	wait     syscall.WaitStatus
	headless bool // its first thread has ended, and others have not
	loading  bool // a new program is not in memory yet
}

// Inspect describes a process, if there is one with that id.
func Inspect(pid int) (Info, bool) {
	line, err := readAtOnce(pid, "stat", 1<<10)
	if err != nil {
		return Info{}, false
	}
	info, ok := parseStat(pid, line)
	if info.headless && !info.Dying {
		info.Dying = threadsAllDying(pid)
	}
	return info, ok
}

func threadsAllDying(pid int) bool {
	for _, thread := range threadsOf(pid) {
		line, _ := readAtOnce(pid, "task/"+thread+"/stat", 1<<10) // it may have ended
		if info, ok := parseStat(pid, line); ok && !info.Dying && !info.headless {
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

// readAtOnce takes a process's file in one read, so that it is all of one moment.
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

// parseStat reads the line that proc_pid_stat(5) describes, whose field numbers these are.
func parseStat(pid int, line []byte) (Info, bool) {
	const (
		state, parent, group, flags, userTime, systemTime, threads, startTime, rss, startCode, exitCode = 3, 4, 5, 9, 14, 15, 20, 22, 24, 26, 52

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
	// A first thread that has left the others running looks like a dead process.
	zombie := fields[0] == "Z" || fields[0] == "X"
	alone := number(threads) <= 1
	return Info{
		PID: pid, Parent: int(number(parent)), Group: int(number(group)),
		Name: string(line[opening+1 : closing]),
		Born: uint64(number(startTime)), RSS: number(rss) * int64(os.Getpagesize()),
		CPU:   time.Duration(number(userTime)+number(systemTime)) * tick,
		Dead:  zombie && alone,
		Dying: number(flags)&(dumpingCore|signalled) != 0 || number(flags)&exiting != 0 && (alone || !zombie),
		wait:  syscall.WaitStatus(number(exitCode)),

		headless: zombie && !alone,
		loading:  !zombie && number(startCode) == 0 && number(flags)&kernelThread == 0,
	}, true
}

// All describes every process that we can see, without the kernel's own threads.
func All() []Info {
	var all []Info
	kernels := kernelThreads()
	for _, name := range namesIn("/proc") {
		if pid, err := strconv.Atoi(name); err == nil && !slices.Contains(kernels, name) {
			if info, ok := Inspect(pid); ok {
				all = append(all, info)
			}
		}
	}
	return all
}

// kernelThreads names what is most of a small machine's /proc. A container shows none.
func kernelThreads() []string {
	const kthreadd = 2
	if info, _ := Inspect(kthreadd); info.Name != "kthreadd" || info.Parent != 0 {
		return nil
	}
	children, _ := os.ReadFile("/proc/2/task/2/children") // some kernels lack the file
	return strings.Fields(string(children))
}

// Descendants lists the living processes below one.
func Descendants(pid int) []int {
	return living(All(), func(info Info) bool { return info.Parent == pid })
}

// living lists the living processes that are roots, or lie below one.
func living(all []Info, isRoot func(Info) bool) []int {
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
	return time.Duration(now.Nano()) - time.Duration(i.Born)*tick
}

// Ours reports whether a process belongs to our own user.
func Ours(pid int) bool {
	var stat unix.Stat_t
	return unix.Stat("/proc/"+strconv.Itoa(pid), &stat) == nil && int(stat.Uid) == os.Geteuid()
}

// Environ returns the environment that a process started with, or nil if it may not be read.
func Environ(pid int) []string { return nulSeparated(pid, "environ") }

// Argv returns a process's command line, or nil.
func Argv(pid int) []string { return nulSeparated(pid, "cmdline") }

// nulSeparated waits for a process that is in the middle of an exec, when these files are empty.
func nulSeparated(pid int, name string) []string {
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
