package cdp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// emptyErrorReply is the browser's error for an HTTP error status with no body. The browser then shows its own error page.
const emptyErrorReply = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"

func replacesDocument(e page.EventFrameStartedNavigating) bool {
	return e.NavigationType != page.FrameStartedNavigatingNavigationTypeSameDocument &&
		e.NavigationType != page.FrameStartedNavigatingNavigationTypeHistorySameDocument
}

func (s *tabSession) handleLoading(event wire.Message) {
	if !strings.HasPrefix(event.Method, "Page.") {
		return
	}
	t, emit := s.tab, s.tab.browser.emit
	on(event, page.FrameRequestedNavigation, func(e page.EventFrameRequestedNavigation) {
		emit(driver.NavigationRequested{
			From: t.from(e.FrameID), URL: e.URL, ByLink: e.Reason == page.ClientNavigationReasonAnchorClick,
			InOwnTab: e.Disposition == page.ClientNavigationDispositionCurrentTab,
		})
	})
	on(event, page.FrameStartedNavigating, func(e page.EventFrameStartedNavigating) {
		if replacesDocument(e) {
			emit(driver.NavigationStarted{From: t.from(e.FrameID), URL: e.URL})
		}
	})
	on(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		f := e.Frame
		emit(driver.Committed{
			From: t.from(f.ID), Document: string(f.LoaderID), Request: string(f.LoaderID), ContentType: f.MimeType,
			URL: cmp.Or(f.UnreachableURL, f.URL+f.URLFragment), Unreachable: f.UnreachableURL != "",
			IsInternal: strings.HasPrefix(f.URL, "chrome"), Restored: e.Type == page.NavigationTypeBackForwardCacheRestore,
		})
	})
	on(event, page.NavigatedWithinDocument, func(e page.EventNavigatedWithinDocument) {
		emit(driver.AddressChanged{From: t.from(e.FrameID), URL: e.URL})
	})
	on(event, page.DomContentEventFired, func(page.EventDomContentEventFired) { emit(driver.Parsed{From: s.from()}) })
	on(event, page.LoadEventFired, func(page.EventLoadEventFired) { emit(driver.Loaded{From: s.from()}) })
	on(event, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) { emit(driver.LoadingStopped{From: t.from(e.FrameID)}) })
	on(event, page.FrameDetached, func(e page.EventFrameDetached) { emit(driver.FrameDetached{From: t.from(e.FrameID)}) })
}

func (t *tab) Navigate(ctx context.Context, address string) (driver.Navigation, error) {
	result, err := call(ctx, t.session.Session, page.Navigate, page.NavigateParams{URL: address})
	if refusal, refused := errors.AsType[*wire.Refusal](err); refused && strings.Contains(refusal.Message, "invalid URL") {
		err = driver.ErrBadAddress
	}
	navigation := driver.Navigation{
		Document: string(result.LoaderID), IsDownload: result.IsDownload, CalledOff: result.ErrorText == aborted,
	}
	if result.ErrorText != emptyErrorReply {
		navigation.Failure = result.ErrorText
	}
	return navigation, err
}

func (t *tab) Reload(ctx context.Context) error {
	return send(t.session.Session, page.Reload, page.ReloadParams{}).Wait(ctx, nil)
}

func (t *tab) HistoryStep(ctx context.Context, steps int) (string, driver.Pending, error) {
	history, err := call(ctx, t.session.Session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return "", nil, err
	}
	at := int(history.CurrentIndex) + steps
	// The blank page that a tab opens on is no part of the scenario's history.
	if at < 0 || at >= len(history.Entries) || at == 0 && history.Entries[0].URL == driver.BlankPage {
		return "", nil, driver.ErrNoHistory
	}
	entry := history.Entries[at]
	return entry.URL, func(ctx context.Context) error {
		return send(t.session.Session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.ID}).Wait(ctx, nil)
	}, nil
}

func (t *tab) ForgetHistory(ctx context.Context) error {
	return send(t.session.Session, page.ResetNavigationHistory, cdp.Empty{}).Wait(ctx, nil)
}

func (t *tab) StopLoading() { send(t.session.Session, page.StopLoading, cdp.Empty{}) }
