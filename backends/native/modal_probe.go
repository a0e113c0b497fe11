package native

// On Wayland, Qt tells nobody that a dialog is modal. It just drops the input for the windows behind it, so a click there would
// pass without happening. The only way to know is to see whether such a window takes a key.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// modalProbes remembers which windows were found to be blocked, for as long as the app has the same windows.
type modalProbes struct {
	windows   string
	isBlocked map[uint32]bool
}

// hiddenModal returns the node of a newer window that blocks a top-level node and says nothing of it, or nil.
func (l *look) hiddenModal(ctx context.Context, top *tree.Node) (*tree.Node, error) {
	own, paired := l.windowOf[top]
	if !paired || !own.HidesPosition || !top.Has(tree.HidesModality) || l.hasGrab() {
		return nil, nil
	}
	ids := []uint32{own.ID}
	for _, w := range l.windows {
		if !w.Popup && w.Client == own.Client && w.ID != own.ID {
			ids = append(ids, w.ID)
		}
	}
	slices.Sort(ids)
	newest, probes := ids[len(ids)-1], &l.app.modalProbes
	if windows := fmt.Sprint(ids); probes.windows != windows {
		*probes = modalProbes{windows, map[uint32]bool{newest: false}}
	}
	if _, isKnown := probes.isBlocked[own.ID]; !isKnown {
		isBlocked, err := l.probeModal(ctx, top, own.ID, newest)
		if err != nil {
			return nil, err
		}
		probes.isBlocked[own.ID] = isBlocked
	}
	if probes.isBlocked[own.ID] {
		return l.nodeOfWindow(newest), nil
	}
	return nil, nil
}

// probeModal reports whether a window drops a key that another takes. It leaves the focus on one that takes it.
func (l *look) probeModal(ctx context.Context, n *tree.Node, own, other uint32) (isBlocked bool, err error) {
	a := l.app
	takesKey := func(window uint32) (bool, error) {
		if err := a.activate(ctx, ui.DesktopWindow{Window: ui.Window{ID: window}}); err != nil {
			return false, err
		}
		return l.snapshotOf(n).App().ReceivesKey(ctx, func() error {
			return cmp.Or(a.display.Press(ctx, ui.Chord{Key: ui.Shift}), a.display.Ping(ctx, window))
		})
	}
	takes, err := takesKey(own)
	if err == nil && !takes {
		isBlocked, err = takesKey(other)
	}
	windows, listErr := a.Program.Windows(ctx)
	l.updateWindows(windows)
	return isBlocked, cmp.Or(err, listErr)
}
