package locators

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"kasmstar/backends/ui"
)

// key is one way to find elements: a single link.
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

// A longer name is content, which changes more often than a name does.
const longestName = 80

func keyOf(node ui.Node, kind ui.LinkKind, role, text string) []key {
	if text = ui.Normalize(text); text == "" || len(text) > longestName {
		return nil
	}
	return []key{{kind, role, text, strings.Join(node.Frames, "\x00")}}
}

// generatedID matches the ids that frameworks number or hash anew at each load:
// ":r1:", "_r_1_", "ember412", "mui-7", "a3f09c1e".
var generatedID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[:«]|^_r_|\d{3}|^(ember|mui|radix|react|headlessui|ext|mat|cdk|select2|ui-id)\D*\d|[0-9a-f]{4}-[0-9a-f]{4}|\d[a-f]+\d[a-f]+\d`)
})

// keysOf lists the links that find a node, the most stable first. The last is
// its role alone.
func keysOf(node ui.Node, hasOwnText bool) []key {
	words := keyOf(node, ui.ByRole, node.Role, node.Name)
	if node.Name == "" && hasOwnText && !ui.IsControl(node.Role) {
		words = keyOf(node, ui.ByName, "", node.Text)
	}
	var id []key
	// Qt makes up a long path of class names for every widget.
	if !generatedID().MatchString(node.ID) && strings.Count(node.ID, ".") < 2 {
		id = keyOf(node, ui.ByID, "", node.ID)
	}
	// What a label or a status says is likely to be the very thing that changes.
	if !ui.IsControl(node.Role) && (node.Name == "" || strings.ContainsAny(node.Name, "0123456789")) {
		words, id = id, words
	}
	role := key{kind: ui.ByRole, role: node.Role, frames: strings.Join(node.Frames, "\x00")}
	return slices.Concat(words, id, keyOf(node, ui.ByLabel, "", node.Label), keyOf(node, ui.ByDescription, "", node.Description), []key{role})
}

// hiddenKeys lists the links that find a node too, and are never suggested for it.
func hiddenKeys(node ui.Node) []key { return keyOf(node, ui.ByName, "", node.Name) }
