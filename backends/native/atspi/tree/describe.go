package tree

import (
	"cmp"
	"context"
	"maps"
	"strconv"
	"strings"

	"kasmstar/backends/ui"
)

// Embedded stands in a text for each child object.
const Embedded = "\ufffc"

// NumberAttr is the attribute that holds a range's number, however it is shown.
const NumberAttr = "valuenow"

// largestRead is the most nodes that are read to give a container a text.
const largestRead = 200

// ownText returns the node's text, else its name. A field's is its content.
func (n *Node) ownText() string {
	text := n.Text
	if strings.Contains(text, Embedded) {
		text = strings.TrimSpace(strings.ReplaceAll(text, Embedded, ""))
	}
	if text != "" || n.holdsContent() {
		return text
	}
	return n.name
}

// holdsContent reports whether an empty text is the node's text. A sheet's cell
// is named after its address.
func (n *Node) holdsContent() bool {
	return n.IsField() || n.Role == TableCell && n.Interfaces.Has(HasText) && len(n.Children) == 0
}

func (n *Node) identifier() string {
	for _, id := range []string{n.Attrs["data-testid"], n.ID, n.Attrs["id"]} {
		if id != "" {
			return id
		}
	}
	return ""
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
	for _, inner := range s.visible(s.withText(append([]*Node{n}, s.pool([]*Node{n})...), func(string) bool { return true })) {
		// A label repeats its control.
		if text := inner.ownText(); len(texts) == 0 || inner.owner == nil || texts[len(texts)-1] != text {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}

// AllText returns everything that is written in a node and below it.
func (t *Tree) AllText(ctx context.Context, n *Node) (string, error) {
	s := &search{Tree: t, ctx: ctx}
	return s.allText(n), s.err
}

// Describe reads all there is to know about some nodes.
func (t *Tree) Describe(ctx context.Context, nodes []*Node) ([]ui.Element, error) {
	s := &search{Tree: t, ctx: ctx}
	asked := append([]*Node(nil), nodes...)
	for _, n := range nodes {
		if n.name == "" || n.Role == ComboBox {
			s.load(n.parts, Visibility)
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
		if (unnamed || strings.Contains(n.Text, Embedded)) && len(nodes) <= largestRead && n.end-n.order <= largestRead {
			elements[i].Text = s.allText(n)
		}
	}
	return elements, s.err
}

// Summary describes a node from the facts that are already known.
func (t *Tree) Summary(n *Node) ui.Element {
	e := ui.Element{
		Ref: n.Ref.String(), Role: n.Kind(), Name: n.Name(), Text: n.ownText(), Value: t.value(n),
		Description: n.Description, ID: n.identifier(), States: t.states(n), Attrs: n.Attrs, Rect: n.Rect,
		Masked: n.Role == PasswordText, Numeric: n.Role == SpinButton, Hidden: n.Hidden,
		Window: n.Top().Window.Title, WindowID: n.Top().Window.ID,
	}
	if n.Interfaces.Has(HasValue) && n.Known&Content != 0 {
		e.Attrs = map[string]string{NumberAttr: formatNumber(n.Number)}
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
	case e.Text == "" && !n.holdsContent():
		e.Text = e.Name
	}
	return e
}

func (t *Tree) value(n *Node) string {
	field := t.Field(n)
	_, notNumber := strconv.ParseFloat(strings.TrimSpace(field.Text), 64)
	switch {
	case n.Role == SpinButton && n.Interfaces.Has(HasValue) && field.Text != "" && notNumber != nil:
		return formatNumber(n.Number) // its text has a unit, or the locale's comma
	case field.IsField() && field.Interfaces.Has(HasText):
		return field.Text
	case n.Role == ComboBox:
		return t.chosen(n)
	case n.Interfaces.Has(HasValue) && !n.Is(PushButton, ToggleButton, Menu, MenuItem, Panel, Separator):
		return formatNumber(n.Number)
	case n.Is(List, ListBox, PageTabList):
		for _, item := range n.Children {
			if item.States.Has(Selected) {
				return item.Name()
			}
		}
	}
	return ""
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// chosen returns the option that a combo box shows.
func (t *Tree) chosen(n *Node) string {
	if n.Toolkit == GTK4 {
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
	nodes := Keep(t.Nodes[1:], isWhole)
	if err := t.Source.Load(ctx, nodes, Everything); err != nil {
		return nil, err
	}
	depths := map[*Node]int{t.Root: -1}
	list := make([]ui.Node, 0, len(nodes))
	for _, n := range nodes {
		depths[n] = depths[n.Above(isWhole)] + 1
		list = append(list, ui.Node{Element: t.Summary(n), Depth: depths[n]})
	}
	return list, nil
}

// At returns the innermost element of a window at a point, or nil. Of two that
// overlap, the later is on top.
func (t *Tree) At(ctx context.Context, window *Node, at ui.Point) (*Node, error) {
	s := &search{Tree: t, ctx: ctx}
	nodes := append([]*Node{window}, s.pool([]*Node{window})...)
	s.load(nodes, Position)
	under := s.visible(Keep(nodes, func(n *Node) bool { return n.Rect.Contains(at) && !clippedAt(n, at) }))
	if offered := Keep(under, func(n *Node) bool { return n.Above(offersChoices) != nil }); len(offered) > 0 {
		under = offered
	}
	if len(under) == 0 {
		return nil, s.err
	}
	// An icon or a box inside a button is the button.
	n := under[len(under)-1]
	if around := n.Above((*Node).IsControl); around != nil && !n.IsControl() && !isItem(n) && around.Rect.Contains(at) && !around.States.Has(Expandable) {
		n = around
	}
	return n.whole(), s.err
}

func clippedAt(n *Node, at ui.Point) bool {
	pane := n.Above(func(a *Node) bool { return a.Role == ScrollPane || a.IsMenu() })
	return pane != nil && pane.Role == ScrollPane && !pane.Rect.Contains(at)
}

// Message returns what a dialog says, without its buttons and its title.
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
