package run

import (
	"context"
	"sync"
	"time"

	"kasmstar/engine"
	"kasmstar/engine/run/worker"
)

// watchdog stops a worker that exceeds its time limit or whose run is interrupted, and
// kills a worker that does not stop. It has its own timers, so that it works even
// while a write to the console is blocked.
type watchdog struct {
	worker    *worker.Worker
	killDelay time.Duration
	clock     *engine.Clock

	mu       sync.Mutex
	reason   *worker.Stop
	cleanups []func() bool
	ended    bool
}

// stoppingFor returns the context at whose end an item must stop. A teardown goes on after the first interrupt.
func (r *Runner) stoppingFor(item *Item) context.Context {
	if item.Scenario.Teardown {
		return r.killing
	}
	return r.stopping
}

// startWatchdog starts a watchdog for a worker, which also stops it when stopping ends. A limit of 0 means no time limit.
func (r *Runner) startWatchdog(
	stopping context.Context, w *worker.Worker, limit time.Duration, timeoutStop *worker.Stop, killDelay time.Duration,
) *watchdog {
	d := &watchdog{worker: w, killDelay: killDelay}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cleanups = []func() bool{
		context.AfterFunc(stopping, func() { d.stop(r.stopReason()) }),
		context.AfterFunc(r.killing, w.Kill),
	}
	// The worker enforces the same limit, but starts its clock slightly later. The extra second lets it report the timeout first.
	d.clock = engine.StartClock(limit+time.Second, func() { d.stop(timeoutStop) })
	if limit == 0 {
		d.clock.Stop()
	}
	return d
}

func (d *watchdog) stop(reason *worker.Stop) {
	d.mu.Lock()
	first := d.reason == nil && !d.ended
	if first {
		d.reason, d.cleanups = reason, append(d.cleanups, time.AfterFunc(d.killDelay, d.worker.Kill).Stop)
	}
	d.mu.Unlock()
	if first {
		d.worker.Stop(reason)
	}
}

func (d *watchdog) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
	d.clock.Stop()
	for _, cleanup := range d.cleanups {
		cleanup()
	}
}

// exitError explains why the worker exited before it finished its work.
func (d *watchdog) exitError() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.reason != nil {
		return d.reason.Fault()
	}
	return d.worker.ExitError()
}
