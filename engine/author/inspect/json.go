package inspect

import "kasmstar/backends/ui"

// Document is the JSON form of a listing. It has its own types because its fields are a public format and a backend's are not.
type Document struct {
	App      string    `json:"app"`
	Elements []element `json:"elements"`
}

type element struct {
	Number      int               `json:"number"`
	Locator     string            `json:"locator"`
	Verified    bool              `json:"verified"`
	Depth       int               `json:"depth"`
	Hidden      bool              `json:"hidden"`
	Role        string            `json:"role"`
	Name        string            `json:"name"`
	Text        string            `json:"text"`
	Value       string            `json:"value"`
	Description string            `json:"description"`
	ID          string            `json:"id"`
	Label       string            `json:"label"`
	States      []ui.State        `json:"states"`
	Attrs       map[string]string `json:"attrs,omitempty"`
	Rect        ui.Rect           `json:"rect"`
}

// Document returns the JSON form of the listing.
func (l Listing) Document() Document {
	d := Document{App: l.App, Elements: make([]element, len(l.Elements))}
	for i, item := range l.Elements {
		d.Elements[i] = element{
			Number: item.Number, Locator: item.Locator, Verified: item.Verified, Depth: item.Depth, Hidden: item.Hidden,
			Role: item.Role, Name: item.Name, Text: item.Text, Value: item.Value, Description: item.Description,
			ID: item.ID, Label: item.Label, States: append([]ui.State{}, item.States...), Attrs: item.Attrs, Rect: item.Rect,
		}
	}
	return d
}
