package run

import (
	"context"
	"sync"
	"time"

	"kasmstar/engine"
	"kasmstar/engine/run/worker"
)

// watch stops a worker that runs over its time or whose run is interrupted, and
// kills one that will not stop. It works on timers of its own, so that it holds
// even while the console's reader does not read.
type watch struct {
	worker *worker.Worker
	grace  time.Duration
	clock  *engine.Clock

	mu   sync.Mutex
	why  *worker.Stop
	undo []func() bool
	over bool
}

// watch sets no time limit when limit is 0.
func (r *Runner) watch(w *worker.Worker, limit time.Duration, late *worker.Stop, grace time.Duration) *watch {
	v := &watch{worker: w, grace: grace}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.undo = []func() bool{
		context.AfterFunc(r.stopping, func() { v.stop(r.stopped()) }),
		context.AfterFunc(r.killing, w.Kill),
	}
	// The worker keeps its own time, from a moment later, and gets the first word.
	v.clock = engine.StartClock(limit+time.Second, func() { v.stop(late) })
	if limit == 0 {
		v.clock.Stop()
	}
	return v
}

func (v *watch) stop(why *worker.Stop) {
	v.mu.Lock()
	first := v.why == nil && !v.over
	if first {
		v.why, v.undo = why, append(v.undo, time.AfterFunc(v.grace, v.worker.Kill).Stop)
	}
	v.mu.Unlock()
	if first {
		v.worker.Stop(why)
	}
}

func (v *watch) end() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.over = true
	v.clock.Stop()
	for _, undo := range v.undo {
		undo()
	}
}

// death explains a worker that has ended before its work did.
func (v *watch) death() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.why != nil {
		return v.why.Fault()
	}
	return v.worker.Death()
}
