package cdp

import (
	"os"
	"testing"

	"github.com/chromedp/cdproto/accessibility"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

func TestRolesAndNamesMatchTheBrowser(t *testing.T) {
	html, err := os.ReadFile("testdata/roles.html")
	if err != nil {
		t.Fatal(err)
	}
	d := show(t, string(html))
	found, err := d.Find(d.ctx, by(css("[data-t]")), 1000)
	d.must(err)
	wantEqual(t, found.Count, eval[int](d, "document.querySelectorAll('[data-t]').length"))
	for _, element := range found.Elements {
		wantRole, wantName := d.browserRoleAndName(element)
		if element.Role != wantRole || element.Name != wantName {
			t.Errorf("we see %s where the browser sees %s %q", element, wantRole, wantName)
		}
		if element.Name == "" {
			continue
		}
		// A search takes shortcuts, and must still find what a read reports.
		matches := d.find(by(ui.Link{Kind: ui.ByRole, Role: wantRole, Pattern: new(ui.Plain(wantName))}))
		if matches.Count == 0 {
			t.Errorf("%s is not found by its role and name", element)
		}
	}
}

func (d driver) browserRoleAndName(element ui.Element) (role, name string) {
	document, ref, err := d.resolve(d.ctx, element)
	d.must(err)
	object, err := document.nodeHandle(d.ctx, ref)
	d.must(err)
	tree, err := wire.Call(d.ctx, d.session.Session, accessibility.GetPartialAXTree,
		accessibility.GetPartialAXTreeParams{ObjectID: object, FetchRelatives: new(false)})
	d.must(err)
	node := tree.Nodes[0]
	d.must(wire.Decode(node.Role.Value, &role))
	if node.Name != nil && len(node.Name.Value) > 0 {
		d.must(wire.Decode(node.Name.Value, &name))
	}
	role, _ = ui.CanonicalRole(role)
	return role, ui.Normalize(name)
}
