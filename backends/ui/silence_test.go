package ui

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySilenceEndsARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := WithSilenceLimit(t.Context(), 5*time.Second)
		defer cancel()
		inner, cancelInner := context.WithCancel(ctx)
		defer cancelInner()
		for range 100 {
			time.Sleep(4 * time.Second)
			NoteAnswer(inner)
		}
		lastAnswer := time.Now()
		<-inner.Done()
		if silent := time.Since(lastAnswer); silent != 5*time.Second || !errors.Is(inner.Err(), context.DeadlineExceeded) {
			t.Errorf("it ended %s after the last answer, with %v", silent, inner.Err())
		}
	})
}

func TestAReadEndsWithItsParent(t *testing.T) {
	parent, stop := context.WithCancel(t.Context())
	ctx, cancel := WithSilenceLimit(parent, time.Hour)
	defer cancel()
	stop()
	if <-ctx.Done(); !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("got %v", ctx.Err())
	}
}
