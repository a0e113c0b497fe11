package tree

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"kasmstar/backends/ui"
)

// Embedded is the placeholder that a text has for each child object.
const Embedded = "\ufffc"

// maxTextNodes limits how many nodes are read to build a container's text.
const maxTextNodes = 200

// ownText returns the node's text, else its name if that is drawn. A field's is its content.
func (n *Node) ownText() string {
	text := n.Text
	if strings.Contains(text, Embedded) {
		text = strings.TrimSpace(strings.ReplaceAll(text, Embedded, ""))
	}
	if text != "" || n.holdsContent() || n.Role == TableCell && n.HoldsParagraphs() || n.hidesName() {
		return text
	}
	return n.name
}

// holdsContent reports whether a node's text counts even when it is empty, with no fallback to the name. The name of a
// spreadsheet cell, for example, is its address.
func (n *Node) holdsContent() bool {
	return n.IsField() || n.Role == TableCell && n.Interfaces.Has(HasText) && len(n.Children) == 0
}

// HoldsParagraphs reports whether a table's cell is one in a text document, whose name is only its address.
func (n *Node) HoldsParagraphs() bool {
	return n.Has(CellsHoldParagraphs) && n.Interfaces.Has(HasSelection) && !n.Interfaces.Has(HasText)
}

// allText joins the texts in and below a node.
func (s *search) allText(n *Node) string {
	if s.load([]*Node{n}, Content); strings.Contains(n.Text, Embedded) {
		text := n.Text
		for _, child := range n.Children {
			text = strings.Replace(text, Embedded, s.allText(child), 1)
		}
		return strings.ReplaceAll(text, Embedded, "")
	}
	var texts []string
	for _, inner := range s.visible(s.withText(append([]*Node{n}, s.candidates([]*Node{n})...), func(string) bool { return true })) {
		// Skip a label that repeats its control's text.
		if text := inner.ownText(); len(texts) == 0 || inner.owner == nil || texts[len(texts)-1] != text {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}

// Describe loads every fact about some nodes, and returns them as elements.
func (t *Tree) Describe(ctx context.Context, nodes []*Node) ([]ui.Element, error) {
	s := &search{Tree: t, ctx: ctx}
	asked := append([]*Node(nil), nodes...)
	for _, n := range nodes {
		if n.name == "" || n.Role == ComboBox {
			s.load(n.parts, Visibility)
		}
		if n.Role == TableCell && n.Has(ChecksAreCells) {
			s.load(Keep(n.Children, func(part *Node) bool { return part.RawName == "" }), Abilities)
		}
		if field := t.Field(n); field != n {
			asked = append(asked, field)
		}
	}
	s.load(asked, Everything)
	elements := make([]ui.Element, len(nodes))
	for i, n := range nodes {
		elements[i] = t.Summary(n)
		unnamed := elements[i].Text == "" && !n.holdsContent() && n.Role != ComboBox
		isJoined := unnamed || strings.Contains(n.Text, Embedded)
		if isJoined && n.end > n.order+1 && (len(nodes) > maxTextNodes || n.end-n.order > maxTextNodes) {
			elements[i].TextUnread = true
			continue
		}
		if isJoined {
			elements[i].Text = s.allText(n)
		}
		elements[i].TextUnread = t.showsMoreThanText(n, isJoined)
	}
	return elements, s.err
}

// Summary describes a node from the facts that are already known.
func (t *Tree) Summary(n *Node) ui.Element {
	e := ui.Element{
		Ref: n.Ref.String(), Role: n.Kind(), Name: n.Name(), Text: n.ownText(), Value: t.value(n),
		Description: n.Description, ID: n.identifier(), States: t.states(n), Attrs: n.Attrs, Rect: n.Rect,
		Masked: n.Role == PasswordText, Numeric: n.Is(SpinButton, Slider, Dial), Hidden: n.Hidden,
		Window: n.Top().Window.Title, WindowID: n.Top().Window.ID, MayToggle: n.Has(TogglesLookPlain) && n.Is(PushButton, MenuItem),
	}
	e.OpensMenu = n.Role == Menu || n.Role == MenuItem && (n.States.Has(HasPopup) || len(Keep(n.Children, (*Node).IsMenu)) > 0)
	if n.Interfaces.Has(HasValue) && n.Known&Content != 0 {
		e.Attrs = map[string]string{ui.NumberAttr: FormatNumber(n.Number)}
		maps.Copy(e.Attrs, n.Attrs)
	}
	label, placeholder := t.label(n)
	e.Label = label
	if !placeholder && (e.Name == "" || n.Role == ComboBox) {
		e.Name = label
	}
	if e.Name == "" && n.IsWindow() {
		e.Name = n.Window.Title
	}
	switch {
	case n.Role == ComboBox:
		e.Text = e.Value
	case n.Role == SpinButton:
		e.Text = cmp.Or(t.Field(n).Text, e.Value)
	case e.Text == "" && !n.holdsContent() && !n.hidesName() && (n.Role != TableCell || !n.HoldsParagraphs()):
		e.Text = e.Name
	}
	return e
}

func (t *Tree) value(n *Node) string {
	field := t.Field(n)
	switch {
	case n.Role == SpinButton && n.Interfaces.Has(HasValue) && field.Text != "" && n.Known&Content != 0:
		return t.spinValue(n, field.Text)
	case field.IsField() && field.Interfaces.Has(HasText):
		return field.Text
	case n.Role == ComboBox:
		return t.selectedOption(n)
	case n.Has(ButtonsHaveValues) && n.Is(CheckBox, RadioButton, CheckMenuItem, RadioMenuItem, PageTab):
	case n.Interfaces.Has(HasValue) && !n.Is(PushButton, ToggleButton, Menu, MenuItem, Panel, Separator):
		return FormatNumber(n.Number)
	case n.Is(List, ListBox, PageTabList):
		for _, item := range n.Children {
			if item.States.Has(Selected) {
				return item.Name()
			}
		}
	}
	return ""
}

// selectedOption returns the option that a combo box shows.
func (t *Tree) selectedOption(n *Node) string {
	if n.Has(ComboValueIsLabel) || n.Has(CombosHoldFields) && len(n.parts) > 0 {
		for _, part := range n.parts {
			if part.isLabel() && !part.Hidden {
				return part.name
			}
		}
		return ""
	}
	for _, option := range t.Below(n) {
		if option.States.Has(Selected) && n.Above(isDocument) != nil {
			return option.Name()
		}
	}
	return n.name
}

func isDocument(n *Node) bool { return n.Role == DocumentWeb }

// List describes the nodes in reading order, with each control and its label as one.
func (t *Tree) List(ctx context.Context) ([]ui.Node, error) {
	return t.list(ctx, Keep(t.Nodes[1:], isWhole))
}

// ListVisible is List without the nodes that are known to be hidden.
func (t *Tree) ListVisible(ctx context.Context) ([]ui.Node, error) {
	return t.list(ctx, t.shownWholes())
}

// Outline is ListVisible with only the facts that are known already.
func (t *Tree) Outline(limit int) (nodes []ui.Node, isPartial bool) {
	shown := t.shownWholes()
	return t.summaries(shown[:min(limit, len(shown))]), len(shown) > limit
}

func (t *Tree) shownWholes() []*Node {
	return Keep(t.Nodes[1:], func(n *Node) bool { return isWhole(n) && !n.Hidden })
}

func (t *Tree) list(ctx context.Context, nodes []*Node) ([]ui.Node, error) {
	if err := t.Source.Load(ctx, nodes, Everything); err != nil {
		return nil, err
	}
	return t.summaries(nodes), nil
}

func (t *Tree) summaries(nodes []*Node) []ui.Node {
	depths := map[*Node]int{t.Root: -1}
	list := make([]ui.Node, 0, len(nodes))
	for _, n := range nodes {
		depths[n] = depths[n.Above(isWhole)] + 1
		list = append(list, ui.Node{Element: t.Summary(n), Depth: depths[n]})
	}
	return list
}

// At returns the innermost element of a window at a point, or nil. Of two that
// overlap, the later is on top.
func (t *Tree) At(ctx context.Context, window *Node, at ui.Point) (*Node, error) {
	s := &search{Tree: t, ctx: ctx}
	nodes := append([]*Node{window}, s.candidates([]*Node{window})...)
	s.load(nodes, Position)
	under := s.visible(Keep(nodes, func(n *Node) bool { return n.Rect.Contains(at) && !clippedAt(n, at) }))
	if offered := Keep(under, func(n *Node) bool { return n.Above(offersChoices) != nil }); len(offered) > 0 {
		under = offered
	}
	if len(under) == 0 {
		return nil, s.err
	}
	// An icon or a box inside a button counts as the button.
	n := under[len(under)-1].whole()
	if around := n.Above((*Node).IsControl); around != nil && !n.IsControl() && !isItem(n) &&
		around.Rect.Contains(at) && !around.States.Has(Expandable) {
		n = around
	}
	return n.whole(), s.err
}

func clippedAt(n *Node, at ui.Point) bool {
	pane := n.Above(func(a *Node) bool { return a.Role == ScrollPane || a.IsMenu() })
	return pane != nil && pane.Role == ScrollPane && !pane.Rect.Contains(at)
}

// Message returns a dialog's text, without its buttons and its title.
func (t *Tree) Message(ctx context.Context, dialog *Node) (string, error) {
	labels, err := t.Visible(ctx, Keep(t.Below(dialog), func(n *Node) bool {
		return n.isLabel() && n.owner == nil && n.name != "" && n.name != dialog.Window.Title
	}))
	lines := make([]string, len(labels))
	for i, label := range labels {
		lines[i] = label.name
	}
	return strings.Join(lines, "\n"), err
}
