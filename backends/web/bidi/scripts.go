package bidi

import (
	"context"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// target is where a script runs. Without a sandbox it is the page's own world. It never names a realm, because the browser would
// ask every page for that, and wait for those that are busy.
type target struct {
	Context driver.FrameID `json:"context"`
	Sandbox string         `json:"sandbox,omitzero"`
}

// script has the parameters of script.evaluate and of script.callFunction.
type script struct {
	Target     target        `json:"target"`
	Expression string        `json:"expression,omitzero"`
	Function   string        `json:"functionDeclaration,omitzero"`
	Arguments  []remoteValue `json:"arguments,omitzero"`
	This       *remoteValue  `json:"this,omitzero"`
	Await      bool          `json:"awaitPromise"`
	// Ownership is "root" to get a handle on an object.
	Ownership   string `json:"resultOwnership,omitzero"`
	UserGesture bool   `json:"userActivation,omitzero"`
	// Depth keeps the browser from writing out the parts of a result, which nothing here reads.
	Depth struct {
		Objects int `json:"maxObjectDepth"`
	} `json:"serializationOptions"`
}

func (s script) send(session *wire.Session) *wire.Reply {
	if s.Await = true; s.Function != "" {
		return session.Send("script.callFunction", s)
	}
	return session.Send("script.evaluate", s)
}

func evaluate(session *wire.Session, in target, expression string) *wire.Reply {
	return script{Target: in, Expression: expression}.send(session)
}

// inEachFrame evaluates an expression in the present document of some frames. The caller holds the lock.
func (b *firefox) inEachFrame(wanted func(*frame) bool, sandbox, expression string) driver.Pending {
	var replies []*wire.Reply
	for _, f := range b.frames {
		if wanted(f) && !f.tab.hasEnded {
			replies = append(replies, evaluate(f.tab.session, target{f.id, sandbox}, expression))
		}
	}
	return driver.Each(replies...)
}

// preloadScript is a function that each new document runs before its own scripts.
type preloadScript struct {
	inContext
	Tabs      []driver.FrameID `json:"contexts,omitzero"`
	Function  string           `json:"functionDeclaration"`
	Arguments []remoteValue    `json:"arguments,omitzero"`
	Sandbox   string           `json:"sandbox,omitzero"`
}

// remove undoes the command that added a script or an intercept. Its result has the form that the undoing command takes.
func (b *firefox) remove(method string, added *wire.Reply) {
	if added == nil {
		return
	}
	go func() {
		var id wire.JSON
		if added.Wait(context.Background(), &id) == nil {
			b.root.Send(method, id)
		}
	}()
}

// thenInEachFrame waits until new documents get a script, and then has the present ones run it.
func (b *firefox) thenInEachFrame(added *wire.Reply, wanted func(*frame) bool, sandbox, expression string) driver.Pending {
	return func(ctx context.Context) error {
		if err := added.Wait(ctx, nil); err != nil {
			return err
		}
		return locked(b, func() driver.Pending { return b.inEachFrame(wanted, sandbox, expression) })(ctx)
	}
}

func (b *firefox) SetClock(in driver.ContextID, source string, now bool) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.contexts[in]
	added := b.root.Send("script.addPreloadScript", preloadScript{inContext: c.scope(), Function: "() => {" + source + "}"})
	b.remove("script.removePreloadScript", c.clock)
	c.clock = added
	return b.thenInEachFrame(added, func(f *frame) bool { return now && f.tab.context == c }, "", source)
}

func (b *firefox) SetRecorder(source string, keep bool) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := func(*frame) bool { return true }
	b.remove("script.removePreloadScript", b.recorder)
	if b.recorder = nil; !keep {
		return b.inEachFrame(all, inject.World, source)
	}
	b.recorder = b.root.Send("script.addPreloadScript", preloadScript{Function: "() => {" + source + "}", Sandbox: inject.World})
	return b.thenInEachFrame(b.recorder, all, inject.World, source)
}

func (t *tab) Worlds() (worlds []func(context.Context, string) (wire.JSON, error)) {
	for _, f := range locked(t.browser, t.frames) {
		worlds = append(worlds, func(ctx context.Context, expression string) (wire.JSON, error) {
			value, err := valueOf(ctx, evaluate(t.session, target{Context: f.id}, "(async () => JSON.stringify(await ("+expression+")))()"))
			return value.json(), err
		})
	}
	return worlds
}
