package web

import (
	"context"
	"fmt"

	"kasmstar/backends/ui"
)

// subtree implements ui.Abilities.Subtree.
func (t *Tab) subtree(ctx context.Context, root *ui.Element) (ui.Subtree, error) {
	return readPage(ctx, t, func(d *document) (subtree ui.Subtree, err error) {
		ref := ""
		if l := locked(t, func() loadState { return t.loading }); l.unreachable {
			return subtree, ui.Obstructed("%s could not be loaded", l.url)
		}
		if root != nil {
			if d, ref, err = t.resolve(ctx, *root); err != nil {
				return subtree, err
			}
		}
		err = d.addSubtree(ctx, &subtree, ref, 0)
		return subtree, err
	})
}

// addSubtree adds an element, or with "" the document, and the frames in it. It stops at the first part that is incomplete.
func (d *document) addSubtree(ctx context.Context, to *ui.Subtree, ref string, depth int) error {
	listed, err := callScript[struct {
		Nodes []struct {
			ui.Node
			IsFrame bool `json:"isFrame"`
		} `json:"nodes"`
		Partial string `json:"partial"`
		Parsing bool   `json:"parsing"`
	}](ctx, d, "subtree", ref, ui.MaxSubtreeNodes)
	if err != nil {
		return err
	}
	if listed.Parsing || d.parent != nil && locked(d.tab, func() bool { return d.tab.pendingFrames[d.world.Frame()] }) {
		return errStillParsing
	}
	to.Partial = listed.Partial
	for _, each := range listed.Nodes {
		if len(to.Nodes) == ui.MaxSubtreeNodes {
			to.Partial = fmt.Sprintf("it has more than %d elements", ui.MaxSubtreeNodes)
		}
		if to.Partial != "" {
			return nil
		}
		node := each.Node
		node.Ref, node.Depth = d.ref(node.Ref), node.Depth+depth
		to.Nodes = append(to.Nodes, node)
		if each.IsFrame {
			if err := d.addFrame(ctx, to, each.Ref, node.Depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *document) addFrame(ctx context.Context, to *ui.Subtree, ref string, depth int) error {
	owner, err := callScript[ui.Element](ctx, d, "describe", ref)
	if err != nil {
		return err
	}
	frame, err := d.enterFrame(ctx, ref)
	if err != nil {
		return err
	}
	if err := frame.loadIfLazy(ctx, owner); err != nil {
		return err
	}
	return frame.addSubtree(ctx, to, "", depth)
}
