package cdp

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/cdp/wire"
)

// pageScripts tracks the scripts that a session runs in its documents' own worlds. The browser's lock guards it.
type pageScripts struct {
	// clock and options are the replies to the commands that added those scripts.
	clock, options *wire.Reply
	// worlds holds the ID of each document's own world, oldest first.
	worlds []string
}

func (p *pageScripts) handle(event wire.Event) {
	wire.On(event, runtime.ExecutionContextCreated, func(e runtime.EventExecutionContextCreated) {
		var kind struct {
			IsDefault bool `json:"isDefault"`
		}
		if wire.Decode(e.Context.AuxData, &kind) == nil && kind.IsDefault {
			p.worlds = append(p.worlds, e.Context.UniqueID)
		}
	})
	wire.On(event, runtime.ExecutionContextDestroyed, func(e runtime.EventExecutionContextDestroyed) {
		p.worlds = slices.DeleteFunc(p.worlds, func(id string) bool { return id == e.ExecutionContextUniqueID })
	})
	wire.On(event, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) { p.worlds = nil })
}

// replaceScript has new documents run a script, in place of the one that old added. If now is set, the present ones run it too.
// It removes the old script last, so that no document starts with neither.
func replaceScript(session *wire.Session, old *wire.Reply, script string, now bool) *wire.Reply {
	reply := wire.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: script, RunImmediately: &now,
	})
	if old != nil {
		go func() {
			var added page.AddScriptToEvaluateOnNewDocumentResult
			if old.Wait(context.Background(), &added) == nil {
				wire.Send(session, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
			}
		}()
	}
	return reply
}
