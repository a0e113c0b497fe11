package elements

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/starlib/kit"
)

const (
	// openDelay is how long a combo box gets to open its list, before it is taken for one that opens when it is typed into.
	openDelay = 500 * time.Millisecond
	// stallDelay is how long a list must stay the same before the next way of searching it is tried.
	stallDelay = time.Second
	// maxGuessDelay limits how long a click may take to open something, before a list that was there is considered.
	maxGuessDelay = 2 * time.Second
	// maxScrollTime limits how long a list that keeps showing new rows extends the timeout.
	maxScrollTime = time.Minute
)

// openedList is the list or menu of a control, in an app that can follow one.
type openedList struct {
	ui.List
	c       *engine.Call
	app     *engine.App
	control ui.Element
	// click clicks the control, with the action that opening returns.
	click func(item ui.Pattern) error
	// refollow, if set, finds the control anew. A page may replace a list as it loads.
	refollow func() error
	// clicked is set once the control has been clicked, so that the list is this call's to close.
	clicked bool
	// searched is the search field as it was before it was typed into.
	searched *ui.Element
}

// followList returns nil if the app cannot follow the control's list, so that a ui.Choice link must find the items.
func followList(c *engine.Call, app *engine.App, control ui.Element) (*openedList, error) {
	if app.FollowList == nil || control.Ref == "" || control.WindowID != 0 {
		return nil, nil
	}
	list, err := engine.Ask(c, app, func(ctx context.Context) (ui.List, error) { return app.FollowList(ctx, control) })
	if err != nil {
		return nil, err
	}
	return &openedList{List: list, c: c, app: app, control: control}, nil
}

// opening is the action that clicks the control.
func (l *openedList) opening(target ui.Locator, item ui.Pattern) engine.Action {
	return engine.Action{Target: target, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, _ *engine.App, spot ui.Spot) error {
			err := l.Open(ctx, spot, item)
			l.clicked = l.clicked || err == nil
			return err
		}}
}

// itemSearch is the search for one item of a list.
type itemSearch struct {
	*openedList
	item ui.Pattern
	noun string // "option" or "item"
	// queries holds the texts that have yet to be typed to narrow the list.
	queries []string
	// seen holds every text that the list has offered, in order.
	seen     []string
	isSeen   map[string]bool
	offered  []string
	start    time.Time
	changed  time.Time
	reopened bool
	// isGone is set if the last look found no list.
	isGone bool
}

// find waits for an item, and calls use with it until that meets no obstacle. It does not call use for an option that is
// chosen, and that the list therefore leaves out.
func (l *openedList) find(noun string, item ui.Pattern, use func(ui.Element) error) error {
	c := l.c
	c.ResetTimeout(c.Timeout())
	s := &itemSearch{openedList: l, item: item, noun: noun, isSeen: map[string]bool{}, start: time.Now(), changed: time.Now()}
	if noun == "option" && item.Regexp == nil {
		s.queries = queriesFor(ui.Normalize(item.Text), c.Env().Redactor().Holds(item.Text))
	}
	wanted := fmt.Sprintf("one visible, enabled %s %s in the list of %s", noun, item, l.control)
	for {
		var next func() error
		err := c.Wait(engine.Goal{Wanted: wanted, FastPoll: true, Look: func() (err error) {
			next, err = s.look(use)
			return err
		}})
		if err == nil && next != nil {
			err = next()
		}
		if err != nil || next == nil {
			return err
		}
	}
}

// queriesFor leaves out the last character at first. A field that then shows the whole option has taken the pick.
func queriesFor(option string, isSecret bool) []string {
	const minPrefix = 3
	if letters := []rune(option); len(letters) > minPrefix && !isSecret {
		return []string{string(letters[:len(letters)-1]), option}
	}
	return []string{option}
}

// look looks once. If it has not used the item, it returns the step that may reveal it, or else what is in the way.
func (s *itemSearch) look(use func(ui.Element) error) (next func() error, err error) {
	c := s.c
	if s.Kind() == ui.ShownList && s.isGone && s.refollow != nil {
		if err := s.refollow(); err != nil {
			return nil, err
		}
	}
	guess := time.Since(s.start) >= min(c.Timeout()/2, maxGuessDelay)
	view, err := engine.Ask(c, s.app, func(ctx context.Context) (ui.ListView, error) { return s.Look(ctx, s.item, guess) })
	switch {
	case err != nil:
		return nil, err
	case len(view.Items) > 1:
		return nil, s.ambiguous(view.Items)
	case len(view.Items) == 1:
		err := use(view.Items[0])
		if miss, is := engine.AsNotYet(err); is {
			miss.Seen = fmt.Sprintf("%s, %s", view.Items[0], miss.Reason)
			return nil, miss
		}
		return nil, err
	case view.IsChosen && s.noun == "option" && (view.Open || guess):
		return nil, nil
	case view.Closed && !s.reopened:
		s.reopened = true
		return func() error { return s.click(s.item) }, nil
	}
	s.isGone = !view.Open
	s.note(view)
	if !time.Now().Before(c.Deadline()) {
		return nil, s.missing(view)
	}
	if text, due := s.nextQuery(view); due {
		return func() error { return s.search(*view.SearchField, text) }, nil
	}
	if view.Open && !view.Busy {
		stuck := time.Since(s.changed) >= stallDelay
		moved, err := engine.Ask(c, s.app, func(ctx context.Context) (bool, error) { return s.Scroll(ctx, stuck) })
		if err != nil || moved {
			s.changed = time.Now()
			return func() error { return nil }, err
		}
	}
	return nil, s.missing(view)
}

// note keeps what a list offers. Rows that are new give the search more time.
func (s *itemSearch) note(view ui.ListView) {
	if !slices.Equal(view.Offered, s.offered) || view.Busy {
		s.offered, s.changed = view.Offered, time.Now()
	}
	known := len(s.seen)
	for _, text := range view.Offered {
		if !s.isSeen[text] {
			s.isSeen[text], s.seen = true, append(s.seen, text)
		}
	}
	// One new text may be a clock or a counter.
	if known > 0 && len(s.seen) > known+1 && time.Since(s.start) < maxScrollTime {
		s.c.ResetTimeout(s.c.Timeout())
	}
}

// nextQuery returns the text to type now. The last is the field's own, for a list that searches by something else than the text.
func (s *itemSearch) nextQuery(view ui.ListView) (text string, due bool) {
	still := time.Since(s.changed)
	switch {
	case view.SearchField == nil || view.Busy:
		return "", false
	case len(s.queries) > 0 && (s.searched == nil && len(view.Offered) > 1 || still >= min(openDelay, s.c.Timeout()/4)):
		text, s.queries = s.queries[0], s.queries[1:]
		return text, true
	case len(s.queries) == 0 && s.searched != nil && len(s.seen) > len(view.Offered)+1 && still >= max(stallDelay, s.c.Timeout()/2):
		return s.searched.Text, view.SearchField.Text != s.searched.Text
	}
	return "", false
}

func (s *itemSearch) search(field ui.Element, text string) error {
	c := s.c
	if s.searched == nil {
		s.searched = &field
	}
	c.ConcealInput(s.app, &field, text)
	err := c.Send(s.app, typingAllowance(text), func(ctx context.Context) error { return s.Search(ctx, field, text) })
	if _, obstructed := engine.AsNotYet(err); obstructed {
		s.queries, s.searched, err = nil, nil, nil
	}
	s.changed = time.Now()
	c.ResetTimeout(c.Timeout())
	return err
}

func (s *itemSearch) missing(view ui.ListView) error {
	miss := &engine.NotYet{Reason: "no such " + s.noun, Explain: func(failure *fault.Error) {
		const maxNear = 4
		failure.Code = fault.NotFound
		if s.item.Regexp == nil {
			for _, text := range fault.Closest(s.item.Text, s.seen, maxNear) {
				failure.Near = append(failure.Near, fmt.Sprintf("%s %q", s.noun, text))
			}
		}
	}}
	switch {
	case view.Busy:
		miss.Reason = "its list is loading"
	case len(s.seen) > 0 || view.Open:
		miss.Seen = fmt.Sprintf("%s, no such %s among %s", s.control, s.noun, kit.QuotedList(s.seen))
	default:
		miss.Reason, miss.Seen = "no list", fmt.Sprintf("no match: %s has opened no list or menu", s.control)
	}
	return miss
}

func (s *itemSearch) ambiguous(items []ui.Element) error {
	reason := fmt.Sprintf("%d %ss match", len(items), s.noun)
	listed := engine.Matches{Found: ui.Found{Count: len(items), Elements: items}}.List()
	return &engine.NotYet{Reason: reason, Seen: reason + ": " + listed, Explain: func(failure *fault.Error) {
		failure.Kind, failure.Code = fault.Scenario, "ambiguous"
		failure.Err = fmt.Errorf("%s has %d %ss named %s: open it with click, and click one of them", s.control, len(items), s.noun, s.item)
	}}
}
