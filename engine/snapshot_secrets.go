package engine

// A snapshot is cleared of secrets only when it is saved, so that one which was named after it was taken is cleared too.

import (
	"image"
	"image/draw"
	"slices"

	"kasmstar/backends/ui"
	"kasmstar/report/redact"
)

// usesSecrets reports whether the apps may show a secret that no snapshot's tree has.
func (s *Session) usesSecrets(all []*decodedSnapshot) bool {
	return s.namedSecret.Load() || slices.ContainsFunc(s.allApps(), (*App).wasGivenSecret) ||
		slices.ContainsFunc(all, func(snap *decodedSnapshot) bool { return len(snap.secrets) > 0 })
}

// maskSnapshot paints over the secrets of a snapshot's picture. It returns false if it cannot tell where they all are.
func (s *Session) maskSnapshot(picture *image.RGBA, snap *decodedSnapshot) bool {
	if snap.nodes == nil || snap.mayLag {
		return false
	}
	secrets := snap.secrets
	if snap.previous != nil { // the screen is drawn later than the elements change
		secrets = slices.Concat(secrets, snap.previous.secrets)
	}
	for _, node := range secrets {
		if node.Hidden || isWindow(node.Role) {
			continue
		}
		if snap.isFrame && !node.Masked { // the frame may be from the middle of a move
			return false
		}
		draw.Draw(picture, node.Rect.Bounds(), secretMask, image.Point{}, draw.Src)
	}
	s.maskWindows(picture, snap.windows, func(window ui.DesktopWindow) bool {
		return snap.isShared && window.Type != "desktop" && (snap.app.Program == nil || !snap.app.Program.Owns(window.PID))
	})
	return true
}

// withoutSecrets returns a copy of a tree in which no text holds a secret. Such a text is emptied, so that no locator uses it.
func (s *Session) withoutSecrets(snap *decodedSnapshot) []ui.Node {
	nodes := slices.Clone(snap.nodes)
	for i := range nodes {
		node := &nodes[i]
		for _, text := range []*string{&node.Name, &node.Text, &node.Label, &node.Description, &node.ID} {
			if s.options.Redactor.Holds(*text) {
				*text = ""
				if node.Value == "" {
					node.Value = redact.Placeholder
				}
			}
		}
	}
	return nodes
}
