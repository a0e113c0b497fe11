package engine

// This file finds the reasons why a locator could match nothing although the thing that it stands for is there.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
)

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
	// On a desktop, a name that starts with a dot is a hidden file's.
	if name := target.Subject().Pattern; name != nil && (app.Page != nil || !strings.HasPrefix(name.Text, ".")) {
		if warning := decl.SelectorWarning(name.Text); warning != nil {
			return warning
		}
	}
	for _, other := range alternativesTo(target) {
		found, _ := s.glanceFor(app, other.locator)
		if i := slices.IndexFunc(found.Elements, other.accepts); i >= 0 {
			return unsure(fmt.Sprintf("if that is the element that you meant, write %s", other.advice),
				"%s matches nothing, but %s is there", target, s.quoteApp(describeWithText(found.Elements[i])))
		}
	}
	if app.Page == nil || target.Uses(func(kind ui.LinkKind) bool { return kind == ui.ByFrame || kind == ui.ByWindow }) {
		return nil
	}
	inFrame, _ := Ask(s.glance(), app, func(ctx context.Context) (*ui.Locator, error) { return app.Page.FindInFrames(ctx, target) })
	if inFrame != nil {
		return unsure(fmt.Sprintf("if that is the element that you meant, write %s", inFrame),
			"%s matches nothing in the page itself, but does in a frame", target)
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
		add(func(e ui.Element) bool { return e.Is(ui.Editable) || e.Is(ui.Checked) || e.Is(ui.Unchecked) },
			ui.Link{Kind: ui.ByName, Pattern: name})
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
