package ui

import (
	"context"
	"sync"
	"time"
)

// silenceContext ends once an app has not answered for a time. Its deadline moves with each answer.
type silenceContext struct {
	context.Context
	done  chan struct{}
	limit time.Duration
	timer *time.Timer

	mu       sync.Mutex
	deadline time.Time
	err      error
}

type silenceKey struct{}

// WithSilenceLimit is context.WithTimeout for a read of many calls: NoteAnswer starts the time again.
func WithSilenceLimit(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	c := &silenceContext{Context: parent, done: make(chan struct{}), limit: limit, deadline: time.Now().Add(limit)}
	c.timer = time.AfterFunc(limit, func() { c.end(context.DeadlineExceeded) })
	if err := parent.Err(); err != nil {
		c.end(err)
	}
	stop := context.AfterFunc(parent, func() { c.end(parent.Err()) })
	return c, func() {
		stop()
		c.timer.Stop()
		c.end(context.Canceled)
	}
}

// NoteAnswer says that the app has just answered a call that was made with a context.
func NoteAnswer(ctx context.Context) {
	c, limited := ctx.Value(silenceKey{}).(*silenceContext)
	if !limited {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.deadline = time.Now().Add(c.limit)
		c.timer.Reset(c.limit)
	}
}

func (c *silenceContext) end(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = err
		close(c.done)
	}
}

func (c *silenceContext) Done() <-chan struct{} { return c.done }

func (c *silenceContext) Deadline() (time.Time, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.deadline, true
}

func (c *silenceContext) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

func (c *silenceContext) Value(key any) any {
	if key == (silenceKey{}) {
		return c
	}
	return c.Context.Value(key)
}
