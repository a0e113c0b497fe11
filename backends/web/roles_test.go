package web

import (
	"fmt"
	"os"
	"testing"

	"kasmstar/backends/ui"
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
	for i, element := range found.Elements {
		wantRole, wantName := d.browserRoleAndName(i)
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

// browserRoleAndName asks Chromium about one of the elements that are marked with data-t.
func (d testTab) browserRoleAndName(index int) (role, name string) {
	type property struct {
		Value string `json:"value"`
	}
	element := devTools[struct {
		Result struct {
			ID string `json:"objectId"`
		} `json:"result"`
	}](d, "Runtime.evaluate", fmt.Sprintf(`{"expression": "document.querySelectorAll('[data-t]')[%d]"}`, index)).Result
	node := devTools[map[string][]struct {
		Role property `json:"role"`
		Name property `json:"name"`
	}](d, "Accessibility.getPartialAXTree", fmt.Sprintf(`{"objectId": %q, "fetchRelatives": false}`, element.ID))["nodes"][0]
	role, _ = ui.CanonicalRole(node.Role.Value)
	return role, ui.Normalize(node.Name.Value)
}
