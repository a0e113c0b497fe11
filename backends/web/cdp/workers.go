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
	// dedicated is set for a worker of one page instead. It is attached through that page, which also routes its requests.
	dedicated bool
}

var workerTypes = target.Filter{{Type: "service_worker"}, {Type: "shared_worker"}}

func isWebWorker(info *target.Info) bool {
	return strings.HasSuffix(info.Type, "_worker") && !strings.HasPrefix(info.URL, "chrome")
}

func (b *Browser) prepareWorker(session *wire.Session, info *target.Info) {
	b.workers[session.ID] = worker{Session: session, player: b.playerOf(info.BrowserContextID)}
	wire.Send(session, runtime.Enable, cdp.Empty{})
	b.enableNetwork(session)
	b.prepareWorkerOptions(session)
	if b.pausedRequests(session, nil) != nil {
		b.intercept(session, nil)
	}
	wire.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// prepareDedicatedWorker has a worker report its requests, which its page does not.
func (b *Browser) prepareDedicatedWorker(session *wire.Session, info *target.Info) {
	b.workers[session.ID] = worker{Session: session, player: b.playerOf(info.BrowserContextID), dedicated: true}
	b.enableNetwork(session)
	b.prepareWorkerOptions(session)
	attachToChildren(session)
	wire.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// attachToChildren attaches to the workers that a worker starts.
func attachToChildren(session *wire.Session) {
	wire.Send(session, target.SetAutoAttach, autoAttach(target.Filter{{Type: "worker"}}))
}

// handleWorker routes and logs a worker's requests, and copies its console to its player's tabs.
func (b *Browser) handleWorker(event wire.Event) {
	w, known := b.workers[event.Session]
	if !known {
		return
	}
	// A stopped worker is paused again each time that it restarts.
	wire.On(event, inspector.TargetReloadedAfterCrash, func(inspector.EventTargetReloadedAfterCrash) {
		wire.Send(w.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	})
	wire.On(event, fetch.RequestPaused, func(e fetch.EventRequestPaused) { b.answerRequest(w.Session, nil, e) })
	b.logTraffic(w.player, w.Session, event)
	for _, tab := range b.tabs {
		if tab.player == w.player && !tab.hasEnded {
			tab.handleConsole(event)
		}
	}
}
