package engine

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"slices"
	"sync"

	"kasmstar/backends/ui"
)

// secretFields is where in an app secrets were entered.
type secretFields struct {
	mu sync.Mutex
	// places holds the last known box of each element that was given a secret or shows one.
	places map[string]ui.Rect
}

var secretPaint = image.NewUniform(color.RGBA{R: 0x20, G: 0x20, B: 0x20, A: 0xff})

// Conceal has a field painted over in every picture from now on. With no field,
// only the elements whose text holds a secret are.
func (a *App) Conceal(field *ui.Element) {
	a.secrets.mu.Lock()
	defer a.secrets.mu.Unlock()
	if a.secrets.places == nil {
		a.secrets.places = map[string]ui.Rect{}
	}
	if field != nil && field.Ref != "" {
		a.secrets.places[field.Ref] = field.Rect
	}
}

// sharing lists the live apps that show in a picture of this one.
func (s *Session) sharing(app *App) []*App {
	if app.OwnPicture {
		return []*App{app}
	}
	return slices.DeleteFunc(s.allApps(), func(other *App) bool {
		return other.OwnPicture || other.Player != app.Player || other.gone()
	})
}

// trackSecrets finds where the concealed fields are now. Where an app does not
// answer, the last known places stand.
func (s *Session) trackSecrets(ctx context.Context, in *App) {
	for _, app := range s.sharing(in) {
		app.secrets.mu.Lock()
		known := maps.Clone(app.secrets.places)
		app.secrets.mu.Unlock()
		if known == nil || app.hung {
			continue
		}
		tree, err := app.Elements.Tree(ctx)
		if err != nil {
			continue
		}
		places := map[string]ui.Rect{}
		for _, node := range s.showingSecrets(tree, known) {
			if places[node.Ref] = node.Rect; node.Hidden {
				places[node.Ref] = ui.Rect{}
			}
		}
		app.secrets.mu.Lock()
		app.secrets.places = places
		app.secrets.mu.Unlock()
	}
}

// showingSecrets returns the known fields, and the innermost elements whose
// text holds a secret.
func (s *Session) showingSecrets(tree []ui.Node, known map[string]ui.Rect) []ui.Node {
	var nodes []ui.Node
	// innerDepth is the depth of the last match, while its ancestors are still to come.
	innerDepth := -1
	for _, node := range slices.Backward(tree) {
		ancestor := node.Depth < innerDepth
		if ancestor {
			innerDepth = node.Depth
		}
		_, given := known[node.Ref]
		if given || !ancestor && (s.options.Redactor.Holds(node.Text) || s.options.Redactor.Holds(node.Value)) {
			nodes = append(nodes, node)
			innerDepth = node.Depth
		}
	}
	return nodes
}

// Capture is Session.Capture.
func (v Apps) Capture(ctx context.Context, of *App) (*image.RGBA, error) {
	return v.call.session.Capture(ctx, of)
}

// Capture photographs an app's screen as it is, painting over the last known
// places of secrets.
func (s *Session) Capture(ctx context.Context, of *App) (*image.RGBA, error) {
	picture, err := of.Capture(ctx)
	if err != nil {
		return nil, err
	}
	for _, app := range s.sharing(of) {
		app.secrets.mu.Lock()
		for _, place := range app.secrets.places {
			draw.Draw(picture, place.Bounds(), secretPaint, image.Point{}, draw.Src)
		}
		app.secrets.mu.Unlock()
	}
	return picture, nil
}
