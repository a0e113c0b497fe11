package engine

// This file finds the reasons why an app may not have been ready to show a thing, or may have shown only a part of itself.

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

func unsure(try, format string, args ...any) *decl.Warning {
	return &decl.Warning{Code: report.AbsenceUnsure, Message: fmt.Sprintf(format, args...), Try: try}
}

// stateDoubt is a reason for doubt that may pass, such as a page that is still blank.
type stateDoubt struct {
	decl.Warning
	// errorDocument is set for an error page. A check that finds something in it shows that the scenario meant to be there.
	errorDocument string
}

const shortenTheList = "filter the list in the app until it is short, or check its total instead"

// WarnIfPartial warns if a call takes some matches for all that there are, although the search left rows out.
func (c *Call) WarnIfPartial(matches Matches) {
	if matches.Partial != "" && !c.isGlance {
		message := fmt.Sprintf("%s may have more matches than were found: %s", matches.Target, matches.Partial)
		c.Warn(report.AbsenceUnsure, message, shortenTheList)
	}
}

// doubtState records why a look that matched nothing may have come too early, or seen too little.
func (s *Session) doubtState(a *absence, matches Matches) {
	a.stateDoubt, a.pending = nil, nil
	if matches.Partial != "" {
		a.stateDoubt = &stateDoubt{Warning: *unsure(shortenTheList,
			"%s was accepted as absent after a partial search: %s", matches.Target, matches.Partial)}
	}
	page := matches.App.Page
	if page == nil {
		s.doubtWindows(a, matches)
		return
	}
	// Once the thing has been seen to go, only a request that changes something can bring it back.
	a.pending = slices.DeleteFunc(page.Requests(a.actionStart), func(r ui.Request) bool {
		return !r.Answered.IsZero() || a.wasSeenBefore && r.Method == http.MethodGet
	})
	const try = "first expect something that shows that the right page has loaded"
	switch content, err := Ask(s.glance(), matches.App, page.Content); {
	case err != nil:
	case content.Status >= http.StatusBadRequest:
		a.stateDoubt = &stateDoubt{
			*unsure(try, "%s was accepted as absent from an error page: %s answered %d", matches.Target, page.URL(), content.Status),
			page.Document(),
		}
	case content.Blank && s.lastAction().target != matches.Target.String(): // a page's only button may remove itself
		a.stateDoubt = &stateDoubt{Warning: *unsure(try, "%s was accepted as absent from a blank page", matches.Target)}
	}
}

// doubtWindows doubts the absence of something that was never seen from an app that shows nothing at all.
func (s *Session) doubtWindows(a *absence, matches Matches) {
	subject := matches.Target.Subject()
	if role, _ := ui.CanonicalRole(subject.Role); a.wasSeenBefore || isWindow(role) || subject.Kind == ui.ByWindow {
		return
	}
	if windows, err := Ask(s.glance(), matches.App, matches.App.Windows); err == nil && len(windows) == 0 {
		a.stateDoubt = &stateDoubt{Warning: *unsure("first expect something that shows that the right window is open",
			"%s was accepted as absent while %s had no window", matches.Target, matches.App.Name())}
	}
}

// unsureWarning returns the warning about an absence whose doubts were never cleared, or nil.
func (s *Session) unsureWarning(a *absence) *decl.Warning {
	if doubt := a.stateDoubt; doubt != nil && !a.app.checkedDocuments[doubt.errorDocument] {
		return &doubt.Warning
	}
	if len(a.pending) == 0 {
		return nil
	}
	for _, request := range a.app.Page.Requests(a.actionStart) {
		if !slices.ContainsFunc(a.pending, func(r ui.Request) bool { return r.ID == request.ID }) {
			continue
		}
		answered := !request.Answered.IsZero()
		took := request.Answered.Sub(request.Started)
		if !answered {
			took = time.Since(request.Started)
		}
		isLongPoll := request.Method == http.MethodGet && took > s.Env().Config().Timing.Wait
		confirmsRemoval := a.wasSeenBefore && answered && !request.Failed
		if !isLongPoll && !confirmsRemoval {
			return unsure("first expect something that shows that the response has arrived, or add hold = 1",
				"%s was accepted as absent while %s %s had no response yet", a.target, request.Method, request.URL)
		}
	}
	return nil
}
