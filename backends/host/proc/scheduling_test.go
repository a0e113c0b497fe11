package proc

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestWaitedSinceStaysWithinTheInterval(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	duration := func() time.Duration { return time.Duration(random.Int64N(int64(time.Second))) }
	for range 1000 {
		earlier := Scheduling{Runnable: random.IntN(2) == 0, Ran: duration(), Waited: duration()}
		later := Scheduling{Runnable: random.IntN(2) == 0, Ran: earlier.Ran + duration(), Waited: earlier.Waited + duration()}
		interval := duration()
		if waited := later.WaitedSince(earlier, interval); waited < 0 || waited > interval {
			t.Fatalf("from %+v to %+v in %s: it waited %s", earlier, later, interval, waited)
		}
		// With no change in the counters, a thread has either slept or queued for the whole interval.
		if waited := earlier.WaitedSince(earlier, interval); earlier.Runnable && waited != interval || !earlier.Runnable && waited != 0 {
			t.Fatalf("%+v, unchanged for %s: it waited %s", earlier, interval, waited)
		}
	}
}
