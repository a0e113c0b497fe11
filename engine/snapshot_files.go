package engine

// This file saves the snapshots of a scenario that has failed.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/engine/locators"
	"kasmstar/report"
	"kasmstar/report/picture"
)

const (
	// maxListedElements limits a snapshot's list. A longer one has only the elements on the screen.
	maxListedElements = 2000
	// A frame shows the elements as they were read if it was drawn no earlier than frameTime before, or has stood for restTime.
	frameTime, restTime = 17 * time.Millisecond, 100 * time.Millisecond
)

// decodedSnapshot is a snapshot on its way to the disk.
type decodedSnapshot struct {
	*snapshot
	nodes, secrets []ui.Node
	isPartial      bool
	// previous is the snapshot of the input before, or nil.
	previous *decodedSnapshot
	mayLag   bool
	size     image.Point
}

// saveSnapshots writes the snapshots that were kept for the failures, and links the rows' boxes to them.
func (s *Session) saveSnapshots() {
	rebuildSnapshots(s.evidence.kept.snapshots, s.usesSecrets(nil))
	var all []*decodedSnapshot
	for i, snap := range s.evidence.kept.snapshots {
		decoded := &decodedSnapshot{snapshot: snap, size: snap.savedSize}
		if snap.tree != nil {
			decoded.nodes, decoded.isPartial = snap.tree()
			decoded.secrets = s.nodesWithSecrets(decoded.nodes, snap.secretFields)
		}
		if i > 0 && all[i-1].app == snap.app && all[i-1].inputs >= snap.inputs-1 {
			decoded.previous = all[i-1]
		}
		all = append(all, decoded)
	}
	usesSecrets, encoder := s.usesSecrets(all), &picture.JPEG{Quality: s.Env().Config().Evidence.JPEGQuality}
	for i, snap := range all {
		event := report.Snapshot{
			Row: snap.row, Before: !snap.isFailure, Player: snap.app.Player, Surface: snap.app.Surface(), Layout: snap.layout,
		}
		name := fmt.Sprintf("snapshots/%02d-before-row-%d", i+1, snap.row)
		if snap.isFailure {
			name = fmt.Sprintf("snapshots/%02d-failure", i+1)
		}
		at := s.savePicture(snap, report.File(name+".jpg"), encoder, usesSecrets)
		event.File, event.AtMS, event.MayLag = snap.file, at.Sub(s.options.StartTime).Milliseconds(), snap.mayLag
		event.Width, event.Height, event.Rebuilt = snap.size.X, snap.size.Y, snap.isRebuilt && snap.file != ""
		if list := s.listElements(withOutline(all, i), all[i:]); len(list.Elements) > 0 {
			encoded, _ := json.Marshal(report.Redact(list, s.options.Redactor)) // it holds only text and numbers
			event.Elements = s.writeEvidence(report.File(name+".json"), encoded)
		}
		if event.File != "" || event.Elements != "" {
			s.Record().Event(event)
		}
	}
	for _, box := range s.evidence.kept.boxes {
		i := slices.IndexFunc(all, func(snap *decodedSnapshot) bool { return snap.row == box.row && snap.shows(box) })
		if i < 0 && box.in == "" {
			i = slices.IndexFunc(all, func(snap *decodedSnapshot) bool { return snap.shows(box) })
		}
		if i >= 0 {
			s.Record().Event(report.RowPictured{Row: box.row, TargetIn: all[i].file})
		}
	}
}

// writeEvidence returns the file, or "" if it could not be written. That is only noted, as the scenario has failed already.
func (s *Session) writeEvidence(file report.File, content []byte) report.File {
	if err := s.Record().WriteFile(file, content); err != nil {
		s.Record().Note(err.Error())
		return ""
	}
	return file
}

// savePicture saves a snapshot's picture if it needs to be, and returns the time that the snapshot shows.
func (s *Session) savePicture(snap *decodedSnapshot, file report.File, encoder *picture.JPEG, usesSecrets bool) time.Time {
	if snap.picture == nil {
		return snap.at
	}
	picture, drawn := snap.picture()
	if picture == nil {
		return snap.at
	}
	snap.mayLag = snap.lagsIfDrawn(drawn)
	if snap.mayLag && snap.previous != nil && snap.nodes != nil && slices.EqualFunc(snap.nodes, snap.previous.nodes, looksTheSame) {
		snap.mayLag = snap.previous.mayLag // there was nothing to draw
	}
	if usesSecrets && !s.maskSnapshot(picture, snap) {
		return snap.at
	}
	if encoded, err := encoder.Encode(picture); err == nil {
		snap.file, snap.size = s.writeEvidence(file, encoded), picture.Rect.Size()
	}
	if snap.mayLag {
		return drawn
	}
	return snap.at
}

func (snap *snapshot) lagsIfDrawn(drawn time.Time) bool {
	isCurrent := drawn.After(snap.treeAt.Add(-frameTime)) || snap.at.Sub(drawn) > restTime
	return snap.isEarly || snap.isFrame && (!isCurrent || drawn.Before(snap.afterInput))
}

func looksTheSame(a, b ui.Node) bool {
	return a.Ref == b.Ref && a.Rect == b.Rect && a.Text == b.Text && a.Value == b.Value && a.Hidden == b.Hidden
}

// shows reports whether a row's box is where its element is in the snapshot's picture.
func (snap *decodedSnapshot) shows(m measuredBox) bool {
	if snap.file == "" || snap.scene != m.scene {
		return false
	}
	isThere := snap.row == m.row && snap.target != nil && *snap.target == *m.box || hasBox(snap.nodes, *m.box)
	wasThere := snap.previous != nil && snap.previous.layout == snap.layout && hasBox(snap.previous.nodes, *m.box)
	return isThere && (!snap.mayLag || wasThere && !snap.previous.mayLag)
}

// withOutline returns a snapshot whose nodes are its outline's, if it has no tree. The outline is no proof of where a secret or a
// target was, so it serves only for the list. A node takes its labels from the nearest trees, and its box if they agree on it.
func withOutline(all []*decodedSnapshot, i int) *decodedSnapshot {
	snap := *all[i]
	if snap.outline == nil {
		return &snap
	}
	nearest := func(step int) map[string]ui.Node {
		byRef := map[string]ui.Node{}
		for j := i + step; j >= 0 && j < len(all) && len(byRef) == 0; j += step {
			for _, node := range all[j].nodes {
				if all[j].app == snap.app && all[j].layout == snap.layout {
					byRef[node.Ref] = node
				}
			}
		}
		return byRef
	}
	earlier, later := nearest(-1), nearest(1)
	snap.nodes, snap.isPartial = snap.outline()
	for j := range snap.nodes {
		node := &snap.nodes[j]
		before, after := earlier[node.Ref], later[node.Ref]
		if node.Rect.W == 0 && before.Rect == after.Rect {
			node.Rect = after.Rect
		}
		node.ID, node.Label = cmp.Or(node.ID, after.ID, before.ID), cmp.Or(node.Label, after.Label, before.Label)
		node.Name = cmp.Or(node.Name, node.Label)
	}
	return &snap
}

// listElements lists the elements of a snapshot that are worth a locator. later holds it and the snapshots after it.
func (s *Session) listElements(snap *decodedSnapshot, later []*decodedSnapshot) report.ElementList {
	nodes := s.withoutSecrets(snap)
	suggested := locators.Locators(nodes)
	var fromWholeTree map[identity]ui.Locator
	if i := slices.IndexFunc(later, func(other *decodedSnapshot) bool {
		return other.app == snap.app && other.nodes != nil && !other.isPartial
	}); i > 0 {
		fromWholeTree = locatorsByIdentity(s.withoutSecrets(later[i]))
	}
	isLong := len(nodes) > maxListedElements && snap.size != image.Point{} && snap.outline == nil
	list := report.ElementList{Partial: snap.isPartial || isLong, Brief: snap.outline != nil}
	var depths []int
	for i, node := range nodes {
		for len(depths) > 0 && depths[len(depths)-1] >= node.Depth {
			depths = depths[:len(depths)-1]
		}
		isListed := !node.Hidden && (locators.IsInformative(node.Element) || locators.HasOwnText(nodes, i))
		if !isListed || isLong && !node.Rect.Bounds().Overlaps(image.Rectangle{Max: snap.size}) || len(list.Elements) == maxListedElements {
			continue
		}
		locator, isCompared := fromWholeTree[identityOf(node)]
		if !isCompared {
			locator = suggested[i]
		}
		list.Elements = append(list.Elements, report.Element{
			Depth: len(depths), Role: node.Role, Name: node.Name, State: locators.FormatState(node.Element, s.options.Redactor.Text),
			Box: boxOf(node.Rect), Locator: locator.String(), MayBeAmbiguous: snap.isPartial && !isCompared,
		})
		depths = append(depths, node.Depth)
	}
	return list
}

// identity is an element, and the texts that a locator may find it by.
type identity struct{ ref, name, text, id string }

func identityOf(node ui.Node) identity { return identity{node.Ref, node.Name, node.Text, node.ID} }

func locatorsByIdentity(tree []ui.Node) map[identity]ui.Locator {
	all := map[identity]ui.Locator{}
	for i, locator := range locators.Locators(tree) {
		if !tree[i].Hidden {
			all[identityOf(tree[i])] = locator
		}
	}
	return all
}
