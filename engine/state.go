package engine

import (
	"fmt"
	"io"
	"slices"
)

// Host is a *Call or a *Session.
type Host interface {
	Env() Env
	Record() Record
}

// State is the key of a value that a scenario opens once, such as a desktop or a
// browser. Keys are equal when their types and labels are. The values are closed
// when the session ends, after its apps and in reverse order.
type State[T io.Closer] struct {
	// Label names the value in the note about a failed Close.
	Label string
}

type stateEntry struct {
	key   fmt.Stringer // a State
	value io.Closer
}

func (k State[T]) String() string { return k.Label }

// Open returns the value, and calls open if there is none yet.
func (k State[T]) Open(host Host, open func() (T, error)) (T, error) {
	if value, ok := k.Get(host); ok {
		return value, nil
	}
	value, err := open()
	if s := host.Env().session; err == nil {
		s.state = append(s.state, stateEntry{k, value})
	}
	return value, err
}

// Ensure is Open for a value that cannot fail to open.
func (k State[T]) Ensure(host Host, create func() T) T {
	value, _ := k.Open(host, func() (T, error) { return create(), nil })
	return value
}

// Get returns the value if it has been opened.
func (k State[T]) Get(host Host) (value T, opened bool) {
	for _, entry := range host.Env().session.state {
		if entry.key == k {
			return entry.value.(T), true
		}
	}
	return value, false
}

func (s *Session) closeState() {
	for _, entry := range slices.Backward(s.state) {
		if err := entry.value.Close(); err != nil {
			s.Record().Note(fmt.Sprintf("closing %s: %v", entry.key, err))
		}
	}
	s.state = nil
}
