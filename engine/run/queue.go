package run

import (
	"slices"
	"strings"
	"sync"
)

// queue hands out items in order, except that it passes over those that need a lock which a running item holds.
// An item gets all its locks at once and before it starts, so no two can wait for each other.
type queue struct {
	mu       sync.Mutex
	released *sync.Cond
	held     map[string]bool
	// lanes is sorted by the position of each lane's first item.
	lanes []*lane
}

// lane holds the waiting items that need the same locks, so that one test passes over all of them.
type lane struct {
	locks     []string
	items     []*Item
	positions []int
}

func newQueue(items []*Item) *queue {
	q := &queue{held: map[string]bool{}}
	q.released = sync.NewCond(&q.mu)
	byLocks := map[string]*lane{}
	for position, item := range items {
		locks := item.locks()
		key := strings.Join(locks, "\x00")
		if byLocks[key] == nil {
			byLocks[key] = &lane{locks: locks}
			q.lanes = append(q.lanes, byLocks[key])
		}
		l := byLocks[key]
		l.items, l.positions = append(l.items, item), append(l.positions, position)
	}
	return q
}

// locks returns the locks that the item needs. One that will not run needs none.
func (i *Item) locks() []string {
	if i.Ended != nil || i.Scenario.Skip != "" {
		return nil
	}
	return i.Scenario.Locks
}

// all yields items until none is left, and holds each one's locks while the loop's body runs. Each job ranges over it.
func (q *queue) all(yield func(*Item) bool) {
	for more := true; more; {
		item, locks := q.take()
		if item == nil {
			return
		}
		more = yield(item)
		q.release(locks)
	}
}

func (q *queue) take() (item *Item, locks []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	isFree := func(l *lane) bool {
		return !slices.ContainsFunc(l.locks, func(name string) bool { return q.held[name] })
	}
	for ; len(q.lanes) > 0; q.released.Wait() {
		i := slices.IndexFunc(q.lanes, isFree)
		if i < 0 {
			continue
		}
		l := q.lanes[i]
		item, l.items, l.positions = l.items[0], l.items[1:], l.positions[1:]
		for _, name := range l.locks {
			q.held[name] = true
		}
		if q.lanes = slices.Delete(q.lanes, i, i+1); len(l.items) > 0 {
			at, _ := slices.BinarySearchFunc(q.lanes, l.positions[0], func(other *lane, next int) int { return other.positions[0] - next })
			q.lanes = slices.Insert(q.lanes, at, l)
		}
		return item, l.locks
	}
	return nil, nil
}

func (q *queue) release(locks []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, name := range locks {
		delete(q.held, name)
	}
	q.released.Broadcast()
}
