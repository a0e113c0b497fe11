package web

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// choice is what a page shows of a control's choice at one moment. Texts come in the pieces in which they are drawn.
type choice struct {
	// Kind is "select" for a select element, "list" for a control that shows its options, "combobox", or else "button".
	Kind string `json:"kind"`
	URL  string `json:"url"`
	// Shown is the control's own text, Around that of the box around it, and Page the whole page's. None has the options.
	Shown  []string `json:"shown"`
	Around []string `json:"around"`
	Page   []string `json:"page"`
	// Chosen is the caption or the chips of a drop-down, without the text of its input.
	Chosen []string `json:"chosen"`
	// typed is the text that was typed to narrow the list.
	typed string

	// List is the ref of the element that holds the options.
	List   string   `json:"list"`
	Others []string `json:"others"`
	// Marked lists the other options that are selected, checked or current. Selected lists only the first kind.
	Marked   []string `json:"marked"`
	Selected []string `json:"selected"`

	// The remaining fields describe the option.
	Label string `json:"label"`
	Role  string `json:"role"`
	// Mark is markedChosen, markedNotChosen, or "" for an option that does not say.
	Mark     string `json:"mark"`
	Multiple bool   `json:"multiple"`
	Visible  bool   `json:"visible"`
	// Active is set if the keyboard is on the option.
	Active bool `json:"active"`
	// marksPointer is set for a list that marks the option under the pointer, and not those that are chosen.
	marksPointer bool
	// Pressed is set for a toggle button that is on.
	Pressed bool `json:"pressed"`
	// Look holds its attributes.
	Look string `json:"look"`
}

const (
	markedChosen    = "true"
	markedNotChosen = "false"
)

// isChosen reports whether the option is chosen already, so that a click might take it out. The mark of a single-choice list may
// only follow the pointer, so the control must show the option too. Its input counts only if it held it while the list was closed.
func (c choice) isChosen(option ui.Pattern, wasClosed bool) bool {
	if c.Kind == "select" {
		return slices.Contains(c.Shown, c.Label)
	}
	if c.Kind == "list" && slices.Contains([]string{"radio", "button", "switch"}, c.Role) {
		return c.Mark == markedChosen && c.Role != "button" || c.Pressed
	}
	if c.Multiple && c.Mark != "" || c.Kind == "list" || strings.HasPrefix(c.Role, "menuitem") {
		return c.Multiple && c.Mark == markedChosen
	}
	isOption := func(text string) bool {
		return ui.Normalize(text) == ui.Normalize(c.Label) || option.Regexp == nil && option.Equals(text)
	}
	if c.Mark != markedChosen {
		// The mark of an option that has a chip may follow the pointer as well. A caption's option can be clicked again.
		return c.Kind == "combobox" && slices.ContainsFunc(c.Chosen, isOption) && (c.Mark == "" || len(c.Chosen) > 1)
	}
	pick := ui.NewPick(option, c.Label, c.Others)
	return pick.IsIn(c.Chosen) && (c.Kind == "combobox" || c.Role == "option") ||
		wasClosed && c.typed == "" && c.Kind == "combobox" && slices.ContainsFunc(c.Shown, isOption)
}

// choiceChange is a choice before and after a pick.
type choiceChange struct {
	before, now choice
	pick        ui.Pick
}

func newChoiceChange(before, now choice, option ui.Pattern) choiceChange {
	if now.marksPointer = before.marksPointer; now.marksPointer {
		now.Mark = ""
	}
	others := before.Others
	if now.Kind == "select" && slices.Contains(now.Others, before.Label) {
		others = slices.Concat(others, now.Others) // a new name is then another option's, and not this one's
	}
	return choiceChange{before, now, ui.NewPick(option, before.Label, others)}
}

// judge returns what a ui.ReadBack does.
func (c choiceChange) judge() error {
	switch c.before.Kind {
	case "select":
		return c.judgeSelect()
	case "list":
		return c.judgeList()
	case "combobox":
		return c.judgeComboBox()
	}
	return c.judgeButton()
}

// stillHolds judges a choice that was confirmed when it was as in c.before.
func (c choiceChange) stillHolds() error {
	wasShown := c.pick.IsIn(slices.Concat(c.before.Shown, c.before.Chosen))
	shown := slices.Concat(c.now.Shown, c.now.Chosen)
	// A control with several choices may show some of them, and a count such as "+2".
	abridges := slices.ContainsFunc(shown, func(text string) bool {
		return strings.ContainsAny(text, "0123456789") && c.pick.OtherIn([]string{text}) == "" || strings.Contains(text, "+")
	})
	switch {
	case c.pick.IsIn(shown), c.now.Mark == markedChosen && (c.now.Visible || !wasShown), c.navigated():
		return nil
	case wasShown && !abridges, c.before.Mark == markedChosen && c.now.Mark != markedChosen && c.now.Label != "" && c.now.Visible:
		return ui.Obstructed("the option was selected, and now is not: the control may take only one option")
	}
	return nil
}

func (c choiceChange) judgeSelect() error {
	switch unchanged := slices.Equal(c.before.Shown, c.now.Shown); {
	case slices.Contains(c.now.Shown, c.before.Label), c.pick.IsShown(c.before.Shown, c.now.Shown):
		return nil
	case unchanged && c.navigated():
		return pageMoved
	case strings.Join(c.now.Shown, "") != "" && len(c.now.Page) == 0:
		return ui.Obstructed("it shows %q", strings.Join(c.now.Shown, ", "))
	case unchanged && c.pageChanged():
		return &ui.Unconfirmed{Reason: "it shows no option again, though the page changed"}
	}
	return &ui.Unconfirmed{Evidence: ui.Cleared, Reason: "it shows no option"}
}

func (c choiceChange) judgeList() error {
	newlyMarked := addedTexts(c.before.Marked, c.now.Marked)
	switch {
	case c.now.Mark == markedChosen:
		return nil
	case !c.now.Visible:
		return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the option is no longer in the list"}
	case len(newlyMarked) > 0:
		return ui.Obstructed("%q is selected", newlyMarked[0])
	case len(c.now.Selected) > 0:
		return ui.Obstructed("%q is selected", c.now.Selected[0])
	case c.now.Mark == markedNotChosen:
		return ui.Obstructed("it is not selected")
	}
	return c.reaction("the list marks no option", c.pageChanged() || c.now.Look != c.before.Look)
}

func (c choiceChange) judgeComboBox() error {
	// What was typed to narrow the list is no choice, unless it is the option and the pick has closed the list.
	if typed := c.before.typed; typed != "" && (c.now.Visible || !c.pick.IsIn([]string{typed})) {
		c.before, c.now = c.before.without(typed), c.now.without(typed)
		if !c.pick.IsIn(c.now.Around) && c.now.Mark != markedChosen && !c.pageChanged() && len(c.now.Shown) == 0 && !c.navigated() {
			return &ui.Unconfirmed{Evidence: ui.Cleared, Reason: "it shows only what was typed to find the option"}
		}
	}
	shown, other := strings.Join(c.now.Shown, " "), c.pick.OtherIn(c.now.Around)
	// While a single-choice list is open, its mark may only follow the pointer.
	marked := c.now.Mark == markedChosen && (c.now.Multiple || !c.now.Visible && other == "")
	switch {
	case c.pick.IsShown(c.before.Shown, c.now.Shown), marked, !c.pick.IsIn(c.before.Chosen) && c.pick.IsIn(c.now.Chosen):
		return nil
	case c.pick.OtherIn(c.now.Shown) == "" && c.pick.IsShown(c.before.Around, c.now.Around) && (shown == "" || c.pickAppeared()):
		return nil
	case c.navigated() && slices.Equal(c.before.Shown, c.now.Shown):
		return pageMoved
	case shown != "":
		return ui.Obstructed("it shows %q", shown)
	case other != "" && !c.pickAppeared() && !c.navigated():
		return ui.Obstructed("it shows %q", other)
	case c.now.Mark == markedNotChosen && c.now.Role == "option" && !c.pageChanged() && !c.navigated():
		return &ui.Unconfirmed{Evidence: ui.Cleared, Reason: "it shows no option"}
	}
	return c.reaction("the control shows no option", false)
}

// without leaves the text of a search field out of what the page shows.
func (c choice) without(typed string) choice {
	for _, texts := range []*[]string{&c.Shown, &c.Around, &c.Page} {
		if at := slices.Index(*texts, typed); at >= 0 {
			*texts = slices.Delete(slices.Clone(*texts), at, at+1)
		}
	}
	return c
}

// judgeButton judges a control that opens a list. That may be a drop-down, or a menu of commands, which has no state.
func (c choiceChange) judgeButton() error {
	isCommand := c.before.Mark == "" && c.before.Role != "option"
	other, changed := c.pick.OtherIn(c.now.Shown), !slices.Equal(c.before.Shown, c.now.Shown)
	// The button of a menu may be named after one of its commands, whichever is checked.
	marked := c.now.Mark == markedChosen && (other == "" || c.now.Multiple || !changed && c.before.Role != "option")
	switch {
	case c.pick.IsShown(c.before.Shown, c.now.Shown) && (changed || !isCommand), marked:
		return nil
	case other != "" && changed && c.before.Role != "menuitem":
		return ui.Obstructed("it shows %q", other)
	case other != "" && (changed || !c.pageChanged()) && !c.navigated():
		return &ui.Unconfirmed{Reason: fmt.Sprintf("the control shows %q", other)}
	case c.now.Mark == markedNotChosen && !c.navigated() && !c.pickAppeared():
		return &ui.Unconfirmed{Reason: "the option is not marked as chosen"}
	}
	return c.reaction("the control has no state", c.pageChanged() || isCommand && !c.now.Visible)
}

var pageMoved = &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the page went to another address"}

// reaction judges a control that does not show its choice, by the rest of the page. reacted says that the page took the click.
func (c choiceChange) reaction(reason string, reacted bool) error {
	other := c.pick.OtherIn(addedTexts(c.before.Page, c.now.Page))
	switch {
	case c.navigated():
		return pageMoved
	case c.pickAppeared():
		return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: reason + ", but the page now names the option"}
	case other != "":
		return &ui.Unconfirmed{Reason: fmt.Sprintf("%s, and the page now names %q", reason, other)}
	case reacted:
		return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: reason + ", but the page changed"}
	}
	return &ui.Unconfirmed{Reason: reason}
}

func (c choiceChange) navigated() bool   { return c.now.URL != c.before.URL }
func (c choiceChange) pageChanged() bool { return !slices.Equal(c.before.Page, c.now.Page) }

func (c choiceChange) pickAppeared() bool { return c.pick.IsIn(addedTexts(c.before.Page, c.now.Page)) }

// addedTexts returns the texts that now has more of than before.
func addedTexts(before, now []string) (added []string) {
	counts := map[string]int{}
	for _, text := range before {
		counts[text]++
	}
	for _, text := range now {
		if counts[text]--; counts[text] < 0 {
			added = append(added, text)
		}
	}
	return added
}
