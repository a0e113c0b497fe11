package run

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"kasmstar/engine"
)

func itemWithLocks(locks ...string) *Item { return &Item{Scenario: engine.Scenario{Locks: locks}} }

func TestQueuePassesOverOnlyWhatIsLocked(t *testing.T) {
	items := []*Item{itemWithLocks("a"), itemWithLocks("a", "b"), itemWithLocks("a"), itemWithLocks(), itemWithLocks("b"), itemWithLocks()}
	q := newQueue(items)
	var order []int
	take := func() []string {
		item, locks := q.take()
		order = append(order, slices.Index(items, item))
		return locks
	}
	a, _, b := take(), take(), take()
	q.release(a)
	q.release(b)
	both := take()
	take()
	q.release(both)
	take()
	take()
	if want := []int{0, 3, 4, 1, 5, 2, -1}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestQueueGivesEachItemOnceAndNeverSharesALock(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var items []*Item
		for range 200 {
			locks := slices.DeleteFunc([]string{"a", "b", "c"}, func(string) bool { return random.IntN(3) > 0 })
			items = append(items, itemWithLocks(locks...))
		}
		var held, taken sync.Map
		var jobs sync.WaitGroup
		q := newQueue(items)
		use := func(item *Item) {
			if _, twice := taken.LoadOrStore(item, true); twice {
				t.Errorf("seed %d: an item was given twice", seed)
			}
			for _, lock := range item.Scenario.Locks {
				if _, shared := held.LoadOrStore(lock, true); shared {
					t.Errorf("seed %d: %s was held twice", seed, lock)
				}
				defer held.Delete(lock)
			}
			runtime.Gosched()
		}
		for range 1 + random.IntN(8) {
			jobs.Go(func() {
				for item := range q.all {
					use(item)
				}
			})
		}
		jobs.Wait()
		if i := slices.IndexFunc(items, func(item *Item) bool { _, ok := taken.Load(item); return !ok }); i >= 0 {
			t.Errorf("seed %d: item %d was never given", seed, i)
		}
	}
}
