package engine

import (
	"fmt"
	"io"
	"slices"
)

type resource struct {
	key   string
	value io.Closer
}

// Shared returns the session's one value under a key, such as a desktop or a
// browser, and opens it on first use. Values are closed when the session ends,
// after its apps and last first.
func Shared[T io.Closer](s *Session, key string, open func() (T, error)) (T, error) {
	if value, ok := Existing[T](s, key); ok {
		return value, nil
	}
	value, err := open()
	if err == nil {
		s.resources = append(s.resources, resource{key, value})
	}
	return value, err
}

// Existing returns a shared value if it has been opened.
func Existing[T io.Closer](s *Session, key string) (T, bool) {
	for _, r := range s.resources {
		if value, ok := r.value.(T); ok && r.key == key {
			return value, true
		}
	}
	var none T
	return none, false
}

// lastLooks calls the shared values that want the apps still up at their end, such as a video.
func (s *Session) lastLooks() {
	for _, r := range s.resources {
		if watcher, ok := r.value.(interface{ LastLook() }); ok {
			watcher.LastLook()
		}
	}
}

func (s *Session) closeResources() {
	for _, r := range slices.Backward(s.resources) {
		if err := r.value.Close(); err != nil {
			s.Note(fmt.Sprintf("closing %s: %v", r.key, err))
		}
	}
	s.resources = nil
}
