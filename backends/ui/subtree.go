package ui

// MaxSubtreeNodes is the most nodes that a Subtree may have.
const MaxSubtreeNodes = 20_000

// TextRole is the role of a run of plain text in a Subtree. The text is the node's Value.
const TextRole = "text"

// Subtree is an element and the visible elements inside it.
type Subtree struct {
	// Nodes starts with the element, at depth 0, and is in reading order. A node need not have a Rect.
	Nodes []Node
	// Partial says what Nodes lacks, such as `list "Files" draws 205 of its 600 rows`. It is "" if it lacks nothing.
	Partial string
}
