package cdp

import (
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// worker is a service worker or a shared worker, which does not belong to one tab.
// It is attached through the browser's session. A session made through a tab would end with the tab's page,
// and that stalls the worker for seconds if requests are routed.
type worker struct {
	*wire.Session
	context driver.ContextID
	// dedicated is set for a worker of one page instead. It is attached through that page, which also routes its requests.
	dedicated bool
}

var workerTypes = target.Filter{{Type: "service_worker"}, {Type: "shared_worker"}}

func isWebWorker(info *target.Info) bool {
	return strings.HasSuffix(info.Type, "_worker") && !strings.HasPrefix(info.URL, "chrome")
}

func (b *chromium) prepareWorker(session *wire.Session, info *target.Info) {
	b.workers[session.ID] = worker{Session: session, context: b.contextOf(info)}
	send(session, runtime.Enable, cdp.Empty{})
	b.enableNetwork(session)
	b.prepareWorkerOptions(session)
	if b.pausedRequests(session, nil) != nil {
		b.intercept(session, nil)
	}
	send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// prepareDedicatedWorker has a worker report its requests, which its page does not.
func (b *chromium) prepareDedicatedWorker(session *wire.Session, info *target.Info) {
	b.workers[session.ID] = worker{Session: session, context: b.contextOf(info), dedicated: true}
	b.enableNetwork(session)
	b.prepareWorkerOptions(session)
	attachToChildren(session)
	send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

// attachToChildren attaches to the workers that a worker starts.
func attachToChildren(session *wire.Session) {
	send(session, target.SetAutoAttach, autoAttach(target.Filter{{Type: "worker"}}))
}

// handleWorker reports a worker's requests and its console.
func (b *chromium) handleWorker(event wire.Message) {
	w, known := b.workers[event.Session]
	if !known {
		return
	}
	// A stopped worker is paused again each time that it restarts.
	on(event, inspector.TargetReloadedAfterCrash, func(inspector.EventTargetReloadedAfterCrash) {
		send(w.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	})
	from := driver.From{Context: w.context}
	b.handleInterception(w.Session, from, event)
	b.handleNetwork(w.Session, from, event)
	b.handleConsole(from, event)
}
