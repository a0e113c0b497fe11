package locators

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"kasmstar/backends/ui"
)

// key is a single link in comparable form, for use as a map key.
type key struct {
	kind       ui.LinkKind
	role, text string
	// frames names the document that the link is evaluated in.
	frames string
}

func (k key) link() ui.Link {
	link := ui.Link{Kind: k.kind, Role: k.role}
	if k.text != "" {
		link.Pattern = &ui.Pattern{Text: k.text}
	}
	return link
}

// maxNameLength excludes long text, which is usually content and changes more often than a name.
const maxNameLength = 80

func keyOf(node ui.Node, kind ui.LinkKind, role, text string) []key {
	if text = ui.Normalize(text); text == "" || len(text) > maxNameLength {
		return nil
	}
	return []key{{kind, role, text, strings.Join(node.Frames, "\x00")}}
}

// generatedID matches the ids that frameworks generate again at each load:
// ":r1:", "_r_1_", "ember412", "mui-7", "a3f09c1e".
var generatedID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[:«]|^_r_|\d{3}|^(ember|mui|radix|react|headlessui|ext|mat|cdk|select2|ui-id)\D*\d|` +
		`[0-9a-f]{4}-[0-9a-f]{4}|\d[a-f]+\d[a-f]+\d`)
})

// keysOf returns the keys that match a node, the most stable first. The last is
// its role alone.
func keysOf(node ui.Node, hasOwnText bool) []key {
	text := keyOf(node, ui.ByRole, node.Role, node.Name)
	if node.Name == "" && hasOwnText && !ui.IsControl(node.Role) {
		text = keyOf(node, ui.ByName, "", node.Text)
	}
	var id []key
	// Qt generates an id for every widget: a long, dotted path of class names.
	if !generatedID().MatchString(node.ID) && strings.Count(node.ID, ".") < 2 {
		id = keyOf(node, ui.ByID, "", node.ID)
	}
	// The text of a label or a status is likely to change, so prefer its id.
	if !ui.IsControl(node.Role) && (node.Name == "" || strings.ContainsAny(node.Name, "0123456789")) {
		text, id = id, text
	}
	role := key{kind: ui.ByRole, role: node.Role, frames: strings.Join(node.Frames, "\x00")}
	label, description := keyOf(node, ui.ByLabel, "", node.Label), keyOf(node, ui.ByDescription, "", node.Description)
	return slices.Concat(text, id, label, description, []key{role})
}

// matchOnlyKeys returns the keys that also match a node, but are never suggested for it.
func matchOnlyKeys(node ui.Node) []key { return keyOf(node, ui.ByName, "", node.Name) }
