package tree

import (
	"context"
	"slices"
	"strings"
)

// MessageBox is the content of a dialog that only shows a message and offers some buttons.
type MessageBox struct {
	Lines   []string
	Buttons []string
	// Icon is the image beside the message, or nil.
	Icon *Node
	// IsErrorMessage is set for Qt's QErrorMessage.
	IsErrorMessage bool
}

// MessageBox describes a dialog. It returns nil if the dialog has more than a message box has, such as a field or a list.
func (t *Tree) MessageBox(ctx context.Context, dialog *Node) (*MessageBox, error) {
	const maxLabels = 5
	nodes, err := t.Visible(ctx, Keep(t.Below(dialog), isWhole))
	if err != nil {
		return nil, err
	}
	box := &MessageBox{}
	checkBoxes := 0
	for _, n := range nodes {
		switch kind := n.Kind(); {
		case n.isLabel():
			if strings.TrimSpace(n.name) != "" {
				box.Lines = append(box.Lines, n.name)
			}
		case kind == "img":
			if box.Icon == nil && n.Above((*Node).IsControl) == nil {
				box.Icon = n
			}
		case kind == "button" && !n.States.Has(Expandable):
			box.Buttons = append(box.Buttons, n.Name())
		case kind == "checkbox":
			checkBoxes++ // one may offer not to show the message again
		case kind == "button", kind == "link", n.IsField() && !t.IsEditable(n):
			// These show the details.
		case n.IsControl(), isPane(n) && n.Role != ScrollPane, kind == "progressbar":
			return nil, nil
		}
	}
	if isErrorMessage(dialog) {
		text := dialog.Children[1]
		err = t.Source.Load(ctx, []*Node{text}, Content)
		box.Lines, box.IsErrorMessage = []string{text.Text}, true
	}
	if len(box.Lines) == 0 || len(box.Lines) > maxLabels || checkBoxes > 1 {
		return nil, err
	}
	return box, err
}

// isErrorMessage recognises a QErrorMessage by its parts. It has no role of its own, and the icon of an information box.
func isErrorMessage(dialog *Node) bool {
	return dialog.Has(BoxesHideTheirIcon) && slices.EqualFunc(dialog.Children, []string{"img", "textbox", "checkbox", "button"},
		func(n *Node, kind string) bool { return n.Kind() == kind })
}
