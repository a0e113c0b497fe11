package crash

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"kasmstar/backends/host/proc"
)

const (
	// A program's processes are sampled often at first, while a start script changes folders.
	firstSampleDelay = 10 * time.Millisecond
	maxSampleDelay   = time.Second
	// maxDumpTime ends the writing of a core file before the app would count as hung.
	maxDumpTime = 3 * time.Second
	// searchTimeout limits the search for a core file in a folder that no sample saw.
	searchTimeout = 2 * time.Second
	// maxCores is how many of a program's latest crashes have a backtrace.
	maxCores = 3
)

// Watch finds the core files of one launched program and its descendants, and removes them from the disk.
type Watch struct {
	policy policy
	// obstacle says why there will be no core file, or is nil.
	obstacle error
	began    time.Time
	leader   *proc.Process
	// places holds the folders that a start script is likely to change to, the launch's own first.
	places []string
	stop   func()

	mu sync.Mutex
	// folders holds places and the working folders that were sampled. The kernel puts a core file in the working folder.
	folders map[string]bool
	// pids holds the processes that were sampled, each with the time when it was first seen dying.
	pids  map[int]time.Time
	cores []*core
	// dumped is set once the program is known to have written a core file.
	dumped, searched bool
}

// Start starts a process so that it may write a core file, if a backtrace can be made from one. Close the Watch once the
// process and its descendants have ended.
func Start(spec proc.Spec) (*proc.Process, *Watch, error) { return start(readPolicy(), spec) }

func start(p policy, spec proc.Spec) (*proc.Process, *Watch, error) {
	w := &Watch{
		policy: p, obstacle: p.obstacle(), began: time.Now(), places: likelyFolders(spec), stop: func() {},
		folders: map[string]bool{}, pids: map[int]time.Time{},
	}
	if w.obstacle == nil {
		w.obstacle = w.endangeredFile()
	}
	if w.obstacle == nil && p.writesFiles() && !p.keepsCores() {
		spec.CoreLimit = min(p.limit.Max, maxCoreBytes)
	}
	var err error
	if w.leader, err = proc.Start(spec); err != nil {
		return nil, nil, err
	}
	if w.obstacle == nil {
		w.pids[w.leader.PID()] = time.Time{}
		for _, folder := range append(w.places, "/") { // a daemon changes to the root
			w.folders[folder] = true
		}
		stopped := make(chan struct{})
		w.stop = sync.OnceFunc(func() { close(stopped) })
		go w.follow(stopped)
	}
	return w.leader, w, nil
}

// likelyFolders lists the launch's folder, the folders of the files on its command line, and its home and temporary folders.
func likelyFolders(spec proc.Spec) []string {
	dir, _ := filepath.Abs(spec.Dir)
	folders := []string{dir}
	for _, word := range spec.Argv {
		if !filepath.IsAbs(word) {
			word = filepath.Join(dir, word)
		}
		if path, err := filepath.EvalSymlinks(word); err == nil {
			folders = append(folders, filepath.Dir(path))
		}
	}
	return slices.DeleteFunc(append(folders, proc.Getenv(spec.Env, "HOME"), os.TempDir()), func(folder string) bool { return folder == "" })
}

// endangeredFile returns an error if a core file would replace one of the user's files.
func (w *Watch) endangeredFile() error {
	if !w.policy.writesFiles() || w.policy.glob() != w.policy.pattern || filepath.IsAbs(w.policy.pattern) {
		return nil
	}
	for _, folder := range w.places {
		path := filepath.Join(folder, w.policy.pattern)
		if info, err := os.Lstat(path); err == nil && !info.IsDir() && !isFreshCore(path, info) {
			return fmt.Errorf("its core file could replace %s: remove or rename that file", path)
		}
	}
	return nil
}

// isFreshCore reports whether a file is a core that another scenario is about to remove. It may be unfinished, or gone by now.
func isFreshCore(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Mode().Perm()&^0o600 != 0 || time.Since(info.ModTime()) > maxDumpTime {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(elf.ELFMAG))))
	return string(start) == elf.ELFMAG[:len(start)]
}

func openCore(path string) *core {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	c := readCore(file)
	if c == nil {
		file.Close()
	}
	return c
}

func (w *Watch) follow(stopped <-chan struct{}) {
	for delay := firstSampleDelay; ; delay = min(2*delay, maxSampleDelay) {
		select {
		case <-stopped:
			return
		case <-time.After(delay):
		}
		for _, pid := range w.leader.Family() {
			w.Sample(pid)
		}
		w.sweep()
	}
}

// Sample notes one of the program's processes and its working folder. It ends a process that takes too long over its core file.
func (w *Watch) Sample(pid int) {
	info, exists := proc.Inspect(pid)
	if w.obstacle != nil || !exists {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if folder, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid)); err == nil {
		w.folders[folder] = true
	}
	switch since := w.pids[pid]; {
	case !info.Dying:
		w.pids[pid] = time.Time{}
	case since.IsZero():
		w.pids[pid] = time.Now()
	case time.Since(since) >= maxDumpTime:
		_ = syscall.Kill(pid, syscall.SIGKILL) // its status stays that of the crash
	}
}

// NoteEnd takes the core file of a program that has just ended, before another app's crash in the same folder can replace it.
func (w *Watch) NoteEnd(dumpedCore bool) {
	w.sweep()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dumped = dumpedCore
}

// sweep takes the program's core files from the folders that are known.
func (w *Watch) sweep() {
	if w.obstacle != nil || !w.policy.writesFiles() {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if filepath.IsAbs(w.policy.pattern) {
		w.takeFrom("/")
		return
	}
	for folder := range w.folders {
		w.takeFrom(folder)
	}
}

// takeFrom takes the core files that the program's processes wrote while they were in a folder. The caller holds the lock.
func (w *Watch) takeFrom(folder string) {
	names, _ := fs.Glob(os.DirFS(folder), strings.TrimPrefix(filepath.Clean(w.policy.glob()), "/"))
	for _, name := range names {
		path := filepath.Join(folder, name)
		// A file's time comes from a coarse clock.
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(w.began.Add(-time.Second)) {
			continue
		}
		if c := openCore(path); c != nil && w.keep(c) && !w.policy.keepsCores() && c.isAt(path) {
			_ = os.Remove(path) // nothing else can be done about it
		}
	}
}

func (c *core) isAt(path string) bool {
	own, ownErr := c.file.Stat()
	other, otherErr := os.Lstat(path)
	return ownErr == nil && otherErr == nil && os.SameFile(own, other)
}

// keep reports whether a core is the program's and is new. It closes any other. The caller holds the lock.
func (w *Watch) keep(c *core) bool {
	isKnown := func(pid int) bool { _, known := w.pids[pid]; return known }
	isOwn := slices.ContainsFunc(c.relatives, isKnown) || c.endHolds(w.leader.Mark())
	if !isOwn || slices.ContainsFunc(w.cores, func(kept *core) bool { return kept.pid == c.pid }) {
		c.file.Close()
		return false
	}
	if w.cores = append(w.cores, c); len(w.cores) > maxCores {
		w.cores[0].file.Close()
		w.cores = w.cores[1:]
	}
	return true
}

// collect sweeps. If there should be a core file and that finds none, it searches below the likely folders, nearest first.
func (w *Watch) collect() {
	w.sweep()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.obstacle != nil || !w.policy.writesFiles() || filepath.IsAbs(w.policy.pattern) || w.searched {
		return
	}
	// A shell says so when its child dumps core, whatever it then exits with.
	if w.searched = w.dumped || strings.Contains(w.leader.Stderr(), "(core dumped)"); !w.searched {
		return
	}
	queue, seen := append(slices.Clone(w.places), "/"), map[string]bool{"/proc": true, "/sys": true, "/dev": true}
	for end := time.Now().Add(searchTimeout); len(queue) > 0 && len(w.cores) == 0 && time.Now().Before(end); queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		w.takeFrom(queue[0])
		entries, _ := os.ReadDir(queue[0]) // it may be another user's
		for _, entry := range entries {
			if entry.IsDir() {
				queue = append(queue, filepath.Join(queue[0], entry.Name()))
			}
		}
	}
}

// Close removes the core files that are left, and frees their space.
func (w *Watch) Close() {
	w.stop()
	w.collect()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.cores {
		c.file.Close()
	}
	w.cores, w.searched = nil, true
}
