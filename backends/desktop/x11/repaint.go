package x11

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// damageHasMore is the bit of an event's level that says that another follows.
const damageHasMore = 0x80

// repaintWatcher receives one damage event each time that it is armed, so it costs
// nothing while nobody waits.
type repaintWatcher struct {
	create sync.Once
	id     damage.Damage
	armed  atomic.Bool
	signal ui.Signal
}

func (c *Conn) handleDamage(e damage.NotifyEvent) {
	if e.Level&^damageHasMore == damage.ReportLevelBoundingBox {
		c.screenCopy.addDamage(e.Area)
		return
	}
	c.repaints.armed.Store(false)
	c.repaints.signal.Fire()
}

// Repainted returns a channel that is closed when any pixel may next have changed.
func (c *Conn) Repainted() <-chan struct{} {
	r := &c.repaints
	next := r.signal.Next()
	if r.armed.Swap(true) {
		return next
	}
	if c.extensions[extDamage] == nil {
		const pollInterval = 20 * time.Millisecond
		time.AfterFunc(pollInterval, func() {
			r.armed.Store(false)
			r.signal.Fire()
		})
		return next
	}
	// The error is ignored: if the server is lost, repaints no longer matter.
	_ = c.exchange(context.Background(), func() error {
		r.create.Do(func() {
			r.id, _ = damage.NewDamageId(c.x)
			damage.QueryVersion(c.x, 1, 1)
			damage.Create(c.x, r.id, xproto.Drawable(c.root), damage.ReportLevelNonEmpty)
			_, _ = c.syncEvents() // skip the first event: a new damage object reports the whole screen
			next = r.signal.Next()
			r.armed.Store(true)
		})
		damage.Subtract(c.x, r.id, 0, 0)
		return nil
	})
	return next
}
