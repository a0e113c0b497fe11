package engine

// This file finds the reasons why a locator could match nothing although the thing that it stands for is there.

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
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
	if role, _ := ui.CanonicalRole(matches.Target.Subject().Role); a.wasSeenBefore || isWindow(role) || matches.Target.Subject().Kind == ui.ByWindow {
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
			return unsure("first expect something that shows that the answer has come, or add hold = 1",
				"%s was accepted as absent while %s %s had no answer yet", a.target, request.Method, request.URL)
		}
	}
	return nil
}

// doubtLocator returns the warning about a locator that matched nothing and seems unable to, or nil.
func (s *Session) doubtLocator(matches Matches) *decl.Warning {
	app, target := matches.App, matches.Target
	for _, anchor := range anchorsOf(target) {
		if s.absences.proven[anchor.String()] {
			continue
		}
		if found, ok := s.glanceFor(app, anchor); ok && found.Count == 0 {
			return unsure(fmt.Sprintf("check the anchor's spelling, and expect(%s) first", anchor),
				"%s is absent only because its anchor %s matches nothing", target, anchor)
		}
	}
	subject := target.Subject()
	if subject.Pattern != nil && subject.Pattern.Regexp == nil && (app.Page != nil || subject.Pattern.Text != "" && subject.Pattern.Text[0] == '#') {
		if warning := decl.SelectorWarning(subject.Pattern.Text); warning != nil {
			return warning
		}
	}
	for _, other := range alternativesTo(target) {
		found, _ := s.glanceFor(app, other.locator)
		if i := slices.IndexFunc(found.Elements, other.accepts); i >= 0 {
			return unsure(fmt.Sprintf("if that is the one, write %s", other.advice),
				"%s matches nothing, but %s is there", target, describeWithText(found.Elements[i]))
		}
	}
	if app.Page == nil || target.Uses(func(kind ui.LinkKind) bool { return kind == ui.ByFrame || kind == ui.ByWindow }) {
		return nil
	}
	inFrame, _ := Ask(s.glance(), app, func(ctx context.Context) (*ui.Locator, error) { return app.Page.FindInFrames(ctx, target) })
	if inFrame != nil {
		return unsure(fmt.Sprintf("if that is the one, write %s", inFrame), "%s matches nothing in the page itself, but does in a frame", target)
	}
	return nil
}

func describeWithText(e ui.Element) string {
	if e.Text == "" || e.Text == e.Name {
		return e.String()
	}
	return fmt.Sprintf("%s with the text %q", e, e.Text)
}

func anchorsOf(target ui.Locator) (anchors []ui.Locator) {
	for _, link := range target.Links {
		if link.Other != nil && link.Kind != ui.Filter {
			anchors = append(anchors, *link.Other)
		}
	}
	return anchors
}

// alternative is a locator of another kind that the author may have meant.
type alternative struct {
	locator, advice ui.Locator
	accepts         func(ui.Element) bool
}

// similarRoles groups the roles that look alike on the screen.
var similarRoles = [][]string{
	{"button", "link"}, {"alert", "status", "alertdialog"}, {"textbox", "searchbox", "combobox", "spinbutton"}, {"checkbox", "switch"},
}

// alternativesTo returns the locators that differ from target only in the kind of its last finding link.
func alternativesTo(target ui.Locator) (all []alternative) {
	at := target.SubjectIndex()
	subject := target.Links[at]
	replace := func(links ...ui.Link) ui.Locator {
		other := target
		other.Links = slices.Concat(target.Links[:at], links, target.Links[at+1:])
		return other
	}
	add := func(accepts func(ui.Element) bool, links ...ui.Link) {
		all = append(all, alternative{replace(links...), replace(links...), accepts})
	}
	always := func(ui.Element) bool { return true }
	name := subject.Pattern
	if subject.Kind == ui.ByCSS {
		name = new(ui.Plain(subject.Source))
	}
	if name == nil {
		return nil
	}
	switch subject.Kind {
	case ui.ByRole:
		// Roles such as alert and status take no name from their text.
		add(func(e ui.Element) bool { return e.Name == "" || name.Equals(e.Text) },
			ui.Link{Kind: ui.ByRole, Role: subject.Role}, ui.Link{Kind: ui.Filter, Pattern: name})
		role, _ := ui.CanonicalRole(subject.Role)
		if group := slices.IndexFunc(similarRoles, func(roles []string) bool { return slices.Contains(roles, role) }); group >= 0 {
			add(func(e ui.Element) bool { return slices.Contains(similarRoles[group], e.Role) }, ui.Link{Kind: ui.ByName, Pattern: name})
		}
	case ui.ByName:
		if name.Regexp == nil {
			add(always, ui.Link{Kind: ui.ByText, Pattern: asPhrase(name.Text)})
			all[len(all)-1].advice = replace(ui.Link{Kind: ui.ByText, Pattern: name})
		}
		if name.Regexp == nil && identifier.MatchString(name.Text) {
			add(func(e ui.Element) bool { return e.Text != "" }, ui.Link{Kind: ui.ByID, Pattern: name})
		}
	case ui.ByLabel:
		add(func(e ui.Element) bool { return e.Is(ui.Editable) || e.Is(ui.Checked) || e.Is(ui.Unchecked) }, ui.Link{Kind: ui.ByName, Pattern: name})
	case ui.ByText, ui.ByID, ui.ByCSS, ui.ByDescription:
		add(always, ui.Link{Kind: ui.ByName, Pattern: name})
	}
	return all
}

var identifier = regexp.MustCompile(`^[a-z][\w-]*$`)

// asPhrase returns a pattern for a text in which a name, in any case, is a whole sentence or clause. A name that is only
// one word among others, as "Milk" in "Milk removed", is not meant.
func asPhrase(name string) *ui.Pattern {
	quoted := regexp.QuoteMeta(ui.Normalize(name))
	phrase, err := regexp.Compile(`(?i)(?:^[^\pL\pN"']*|[.:!] )` + quoted + `(?:[.!:]*$|[.:!] | \()`)
	if err != nil {
		return new(ui.Plain(name))
	}
	return &ui.Pattern{Regexp: phrase}
}
