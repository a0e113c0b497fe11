package cdp

import (
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/web/cdp/wire"
)

// worker is a service worker or a shared worker, which does not belong to one tab.
// It is attached through the browser's session. A session made through a tab would end with the tab's page,
// and that stalls the worker for seconds if requests are routed.
type worker struct {
	*wire.Session
	player string
}

var workerTypes = target.Filter{{Type: "service_worker"}, {Type: "shared_worker"}}

func isWebWorker(info *target.Info) bool {
	return strings.HasSuffix(info.Type, "_worker") && !strings.HasPrefix(info.URL, "chrome")
}

func (b *Browser) prepareWorker(session *wire.Session, info *target.Info) {
	b.workers[session.ID] = worker{session, b.playerOf(info.BrowserContextID)}
	wire.Send(session, runtime.Enable, cdp.Empty{})
	if len(b.rules.Routes) > 0 {
		interceptRequests(session, true)
	}
	wire.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// handleWorker routes a worker's requests, and copies its console to its player's tabs.
func (b *Browser) handleWorker(event wire.Event) {
	w, known := b.workers[event.Session]
	if !known {
		return
	}
	// A stopped worker is paused again each time that it restarts.
	wire.On(event, inspector.TargetReloadedAfterCrash, func(inspector.EventTargetReloadedAfterCrash) {
		wire.Send(w.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	})
	wire.On(event, fetch.RequestPaused, func(e fetch.EventRequestPaused) { answerRequest(w.Session, e, b.rules.Routes) })
	for _, tab := range b.tabs {
		if tab.player == w.player && !tab.hasEnded {
			tab.handleConsole(event)
		}
	}
}
