package engine

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// stallInterval is the pause between two samples of a StallWatch.
const stallInterval = 100 * time.Millisecond

// The parts whose delay is not the app's doing.
const (
	stalledRunner = iota
	stalledDesktop
	stalledApp
)

var stallCauses = [...]string{
	stalledRunner:  "kasmstar itself got no processor time",
	stalledDesktop: "kasmstar, the X server or a bus got no processor time",
	stalledApp:     "the app was ready to run and got no processor time",
}

// StallWatch measures how much of a wait for an app was lost to a loaded machine. An app that blocks or is stopped loses
// nothing. One that spins does, but it also uses the processor, which a starved app does not.
type StallWatch struct {
	began   time.Time
	timeout time.Duration
	// Stop ends the measuring.
	Stop func()

	mu sync.Mutex
	// due is when the next sample should be taken.
	due  time.Time
	lost [len(stallCauses)]time.Duration
	// ran is the processor time that the app's processes have used since the first sample.
	ran time.Duration
	// ownWait is how long our own threads have queued for a processor since the first sample.
	ownWait time.Duration
	// decided is set once more waiting cannot help: a dependency is broken, or the app is stopped.
	decided bool
}

// WatchStalls starts measuring a wait for an app. It costs nothing during the first fifth of the timeout.
func (v Apps) WatchStalls(app ui.Lifecycle, timeout time.Duration) *StallWatch {
	return v.call.session.watchStalls(app, timeout)
}

func (s *Session) watchStalls(app ui.Lifecycle, timeout time.Duration) *StallWatch {
	delay := min(timeout/5, time.Second)
	w := &StallWatch{began: time.Now(), due: time.Now().Add(delay), timeout: timeout}
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(delay, func() { w.sample(ctx, app.PID(), s.brokenDependency) })
	w.Stop = func() {
		timer.Stop()
		cancel()
	}
	return w
}

// sample measures until the context ends. check makes a round trip to everything that lies between kasmstar and the app.
func (w *StallWatch) sample(ctx context.Context, pid int, check func() *fault.Error) {
	var pids []int
	if pid != 0 {
		pids = append(proc.Descendants(pid), pid)
	}
	previous, previousAt, initialWait := map[int]proc.Scheduling{}, time.Now(), proc.TotalWait(os.Getpid())
	for {
		woke := time.Now()
		broken := check() != nil
		current := map[int]proc.Scheduling{}
		for _, pid := range pids {
			if sample, running := proc.SchedulingOf(pid); running {
				current[pid] = sample
			}
		}
		ownWait := proc.TotalWait(os.Getpid()) - initialWait

		w.mu.Lock()
		now := time.Now()
		w.lost[stalledRunner] += max(0, woke.Sub(w.due))
		w.lost[stalledDesktop] += now.Sub(woke)
		// The app's wait overlaps the delays above, so only the rest of it is added.
		w.lost[stalledApp] += max(0, w.addSamples(previous, current, now.Sub(previousAt))-max(0, now.Sub(w.due)))
		w.due, w.ownWait, w.decided = now.Add(stallInterval), ownWait, w.decided || broken
		w.mu.Unlock()

		previous, previousAt = current, now
		if broken || ui.Sleep(ctx, stallInterval) != nil {
			return
		}
	}
}

// addSamples records what the app's processes did in an interval, and returns the longest wait among them.
func (w *StallWatch) addSamples(previous, current map[int]proc.Scheduling, interval time.Duration) (longest time.Duration) {
	for pid, sample := range current {
		if earlier, ok := previous[pid]; ok {
			w.ran += sample.Ran - earlier.Ran
			w.decided = w.decided || sample.Stopped && earlier.Stopped
			longest = max(longest, sample.WaitedSince(earlier, interval))
		}
	}
	return longest
}

// losses returns the time lost so far to each part, and the total. The caller holds the lock.
func (w *StallWatch) losses() (parts [len(stallCauses)]time.Duration, total time.Duration) {
	parts = w.lost
	parts[stalledDesktop] += max(0, time.Since(w.due)) // the sample is overdue
	for _, lost := range parts {
		total += lost
	}
	return parts, total
}

// usableTime returns for how long the app has been able to answer, and whether more time could change the verdict.
func (w *StallWatch) usableTime() (usable time.Duration, undecided bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, lost := w.losses()
	return time.Since(w.began) - lost, !w.decided
}

// Overload returns an error of the environment if the machine's load explains why the app did not finish in time, or else nil.
// answered says that the app has responded since, and so neither spins nor blocks.
func (w *StallWatch) Overload(app ui.Lifecycle, answered bool) *fault.Error {
	// An app that has computed for this long without answering is taken to spin. Handling an event takes far less.
	const spinTime = 500 * time.Millisecond
	w.mu.Lock()
	defer w.mu.Unlock()
	parts, lost := w.losses()
	elapsed, cause := time.Since(w.began), slices.Index(parts[:], slices.Max(parts[:]))
	if answered && w.ownWait > lost {
		lost, cause = min(w.ownWait, elapsed), stalledRunner // reading a large app is our own work
	}
	switch {
	case answered && lost < elapsed/2:
		return nil
	case !answered && (w.decided || elapsed-lost >= w.timeout/2 || w.ran >= spinTime):
		return nil
	}
	const precision = 100 * time.Millisecond
	return fault.New(fault.Environment, "the machine is too loaded to judge %s: for %s of %s, %s; "+
		"run fewer jobs at once, or raise the timeout", app.Name(), lost.Round(precision), elapsed.Round(precision), stallCauses[cause])
}
