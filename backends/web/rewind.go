package web

import (
	"context"
	"errors"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

var errNotRewound = errors.New("the page cannot be put back as it was")

// pageMark is a moment that inject/js/rewind.js can return to.
type pageMark struct {
	tab *Tab
	id  int
	// documents are the target's document and its ancestors. Other frames are not rewound.
	documents []*document
	pointer   *ui.Point
}

// marker returns ui.Abilities.Mark. Rewinding spoils a page, so it is not done in a browser that someone else has started.
func (t *Tab) marker() func(context.Context, ui.Spot) (ui.Rewind, error) {
	if t.browser.endpoint != "" || t.browser.driver.Gaps().StopScripts {
		return nil
	}
	return t.Mark
}

// Mark notes the state of the page, for a rewind.
func (t *Tab) Mark(ctx context.Context, at ui.Spot) (ui.Rewind, error) {
	if locked(t, t.loading.inProgress) {
		return nil, errStillParsing
	}
	var target ui.Element
	if at.Element != nil {
		target = *at.Element
	}
	d, _, err := t.resolve(ctx, target)
	if err != nil {
		return nil, err
	}
	t.marks, t.marking = t.marks+1, nil
	m := pageMark{tab: t, id: t.marks, documents: d.withAncestors(), pointer: t.pointer}
	for _, each := range m.documents {
		t.marking = append(t.marking, each.send(`([id]) => globalThis.kasmstar?.answer("mark", [id])`, m.id))
	}
	return m.rewind, nil
}

// awaitMarks keeps input from overtaking a mark. Mostly the action has made another call since, so there is no wait.
func (t *Tab) awaitMarks(ctx context.Context) {
	for _, reply := range t.marking {
		_, _ = t.awaitUnlessNavigating(ctx, reply) // the input itself reports a timeout
	}
	t.marking = nil
}

func (m pageMark) rewind(ctx context.Context) (rewound ui.Rewound, err error) {
	t, frame := m.tab, ""
	if err := t.driver.StopScripts()(ctx); err != nil {
		return rewound, err
	}
	for _, d := range m.documents {
		result, err := callScript[*struct {
			HasBlanks bool `json:"hasBlanks"`
		}](ctx, d, "rewind", m.id, frame)
		if result == nil {
			return rewound, errors.Join(errNotRewound, err)
		}
		rewound.HasBlanks, frame = rewound.HasBlanks || result.HasBlanks, d.owner
	}
	if pointer := m.pointer; t.pointer != nil && (pointer == nil || *pointer != *t.pointer) {
		if pointer == nil {
			pointer = &ui.Point{X: -1, Y: -1}
		}
		if err := t.awaitInput(ctx, mouse{tab: t}.move(*pointer, "")); err != nil {
			return rewound, err
		}
	}
	if rewound.Picture, err = t.QuickCapture(ctx); err != nil {
		return rewound, err
	}
	tree, err := t.QuickTree(ctx)
	rewound.Tree = func() ([]ui.Node, bool) {
		nodes, isPartial := tree()
		return slices.DeleteFunc(nodes, m.isInOtherFrame), isPartial
	}
	return rewound, err
}

func (m pageMark) isInOtherFrame(node ui.Node) bool {
	return !strings.HasPrefix(m.documents[0].ref(""), strings.TrimSuffix(node.Ref, localRef(node.Ref)))
}
