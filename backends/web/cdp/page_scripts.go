package cdp

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// pageScripts tracks the scripts that a session runs in its documents' own worlds. The browser's lock guards it.
type pageScripts struct {
	// clock and options are the replies to the commands that added those scripts.
	clock, options *wire.Reply
	// worlds holds the ID of each document's own world, oldest first.
	worlds []string
}

func (p *pageScripts) handle(event wire.Message) {
	on(event, runtime.ExecutionContextCreated, func(e runtime.EventExecutionContextCreated) {
		var kind struct {
			IsDefault bool `json:"isDefault"`
		}
		if wire.Decode(e.Context.AuxData, &kind) == nil && kind.IsDefault {
			p.worlds = append(p.worlds, e.Context.UniqueID)
		}
	})
	on(event, runtime.ExecutionContextDestroyed, func(e runtime.EventExecutionContextDestroyed) {
		p.worlds = slices.DeleteFunc(p.worlds, func(id string) bool { return id == e.ExecutionContextUniqueID })
	})
	on(event, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) { p.worlds = nil })
}

// replaceScript has new documents run a script, in place of the one that old added. If now is set, the present ones run it too.
// It removes the old script last, so that no document starts with neither.
func replaceScript(session *wire.Session, old *wire.Reply, script string, now bool) *wire.Reply {
	reply := send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: script, RunImmediately: &now,
	})
	if old != nil {
		go func() {
			var added page.AddScriptToEvaluateOnNewDocumentResult
			if old.Wait(context.Background(), &added) == nil {
				send(session, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
			}
		}()
	}
	return reply
}

func (b *chromium) SetClock(in driver.ContextID, script string, now bool) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contexts[in].clock = script
	var replies []*wire.Reply
	for _, s := range b.sessionsOf(in) {
		s.scripts.clock = replaceScript(s.Session, s.scripts.clock, script, now)
		replies = append(replies, s.scripts.clock)
	}
	return driver.Each(replies...)
}

func (t *tab) Worlds() (worlds []func(context.Context, string) (wire.JSON, error)) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, s := range t.sessions() {
		for _, id := range s.scripts.worlds {
			worlds = append(worlds, func(ctx context.Context, expression string) (wire.JSON, error) {
				result, err := objectOf(ctx, send(s.Session, runtime.Evaluate, runtime.EvaluateParams{
					Expression: expression, UniqueContextID: id, AwaitPromise: new(true), ReturnByValue: new(true),
				}))
				if err != nil {
					return nil, err
				}
				return result.Value, nil
			})
		}
	}
	return worlds
}

func (b *chromium) SetRecorder(script string, keep bool) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.recorder = ""; keep {
		b.recorder = script
	}
	var replies []*wire.Reply
	for _, session := range b.sessions {
		replies = append(replies, runInEveryDocument(session.Session, script))
	}
	return driver.Each(replies...)
}

func runInEveryDocument(session *wire.Session, script string) *wire.Reply {
	return send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: script, WorldName: inject.World, RunImmediately: new(true),
	})
}
