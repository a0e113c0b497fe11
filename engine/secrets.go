package engine

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"slices"
	"sync"

	"kasmstar/backends/ui"
)

// secretFields tracks the elements of an app that must be masked in screenshots.
type secretFields struct {
	mu sync.Mutex
	// boxes holds, by Ref, the last known box of each element that was given a secret or shows one.
	boxes map[string]ui.Rect
}

var secretMask = image.NewUniform(color.RGBA{R: 0x20, G: 0x20, B: 0x20, A: 0xff})

// maskSecrets masks a field in all later screenshots, along with any element whose text
// contains a secret. If field is nil, only those elements are masked.
func (a *App) maskSecrets(field *ui.Element) {
	a.secrets.mu.Lock()
	defer a.secrets.mu.Unlock()
	if a.secrets.boxes == nil {
		a.secrets.boxes = map[string]ui.Rect{}
	}
	if field != nil && field.Ref != "" {
		a.secrets.boxes[field.Ref] = field.Rect
	}
}

// secretBoxes returns a copy of the masked elements' boxes, which is nil unless the app was given a secret.
func (a *App) secretBoxes() map[string]ui.Rect {
	a.secrets.mu.Lock()
	defer a.secrets.mu.Unlock()
	return maps.Clone(a.secrets.boxes)
}

func (a *App) wasGivenSecret() bool {
	a.secrets.mu.Lock()
	defer a.secrets.mu.Unlock()
	return a.secrets.boxes != nil
}

// showsSecret reports whether a masked element was visible when the app was last read.
func (a *App) showsSecret() bool {
	a.secrets.mu.Lock()
	defer a.secrets.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(a.secrets.boxes)), func(box ui.Rect) bool { return box != ui.Rect{} })
}

// appsOnSameScreen returns the running apps that can appear in a screenshot of app.
func (s *Session) appsOnSameScreen(app *App) []*App {
	if app.CapturesAppOnly {
		return []*App{app}
	}
	return slices.DeleteFunc(s.allApps(), func(other *App) bool {
		if other.CapturesAppOnly {
			return other.Display == nil || other.Display != app.Display || other.hasEnded()
		}
		return other.Player != app.Player || other.hasEnded()
	})
}

// updateSecretBoxes finds the current position of each masked field. If an app does
// not answer, its last known boxes are kept.
func (s *Session) updateSecretBoxes(ctx context.Context, subject *App) {
	for _, app := range s.appsOnSameScreen(subject) {
		known := app.secretBoxes()
		if known == nil || app.hung {
			continue
		}
		tree, err := app.Elements.Tree(ctx)
		if err != nil {
			continue
		}
		boxes := map[string]ui.Rect{}
		for _, node := range s.nodesWithSecrets(tree, known) {
			if boxes[node.Ref] = node.Rect; node.Hidden {
				boxes[node.Ref] = ui.Rect{}
			}
		}
		app.secrets.mu.Lock()
		app.secrets.boxes = boxes
		app.secrets.mu.Unlock()
	}
}

// nodesWithSecrets returns the known fields, and the innermost elements whose
// text contains a secret.
func (s *Session) nodesWithSecrets(tree []ui.Node, known map[string]ui.Rect) []ui.Node {
	var nodes []ui.Node
	// The walk goes backwards, so ancestors come after a match. innerDepth is the depth of the last match or its last ancestor.
	innerDepth := -1
	for _, node := range slices.Backward(tree) {
		isAncestor := node.Depth < innerDepth
		if isAncestor {
			innerDepth = node.Depth
		}
		_, isKnown := known[node.Ref]
		if isKnown || !isAncestor && (s.options.Redactor.Holds(node.Text) || s.options.Redactor.Holds(node.Value)) {
			nodes = append(nodes, node)
			innerDepth = node.Depth
		}
	}
	return nodes
}

func (s *Session) showsAnySecret(tree []ui.Node) bool { return len(s.nodesWithSecrets(tree, nil)) > 0 }

// maskShownSecrets masks the secrets that apps show without having been typed into, as after a login by URL or a variable.
// It is only for a picture that is saved: it reads each app, and a search in pixels may be looking for that very text.
func (s *Session) maskShownSecrets(picture *image.RGBA, subject *App) {
	ctx, cancel := context.WithTimeout(context.Background(), s.Env().Config().Timing.Hang)
	defer cancel()
	var pages []*App
	for _, app := range s.appsOnSameScreen(subject) {
		if app.wasGivenSecret() || app.hung || app.hasEnded() {
			continue
		}
		tree, _ := app.Elements.Tree(ctx) // an app with no accessibility has none
		for _, node := range s.nodesWithSecrets(tree, nil) {
			if node.Hidden || isWindow(node.Role) {
				continue
			}
			if app.CapturesAppOnly && app != subject {
				pages = append(pages, app)
				break
			}
			draw.Draw(picture, node.Rect.Bounds(), secretMask, image.Point{}, draw.Src)
		}
	}
	if len(pages) > 0 {
		_ = s.maskSecretWindows(ctx, picture, subject.Display, pages...) // the same display has just given the picture
	}
}

// Capture is Session.Capture.
func (v Apps) Capture(ctx context.Context, subject *App) (*image.RGBA, error) {
	return v.call.session.Capture(ctx, subject)
}

// Capture captures an app's screen without waiting, and masks the last known
// boxes of secrets.
func (s *Session) Capture(ctx context.Context, subject *App) (*image.RGBA, error) {
	picture, err := subject.Capture(ctx)
	if err != nil {
		return nil, err
	}
	if subject.showsCopies.Load() { // the live view asks until the end
		return nil, errors.New("the scenario has ended")
	}
	if !subject.CapturesAppOnly && subject.Display != nil {
		if err := s.maskSecretWindows(ctx, picture, subject.Display); err != nil {
			return nil, err
		}
	}
	for _, app := range s.appsOnSameScreen(subject) {
		if app.CapturesAppOnly && app != subject {
			continue // its boxes are not in the screen's coordinates
		}
		app.secrets.mu.Lock()
		for _, box := range app.secrets.boxes {
			draw.Draw(picture, box.Bounds(), secretMask, image.Point{}, draw.Src)
		}
		app.secrets.mu.Unlock()
	}
	return picture, nil
}
