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

// checkTakesInput returns an obstacle if a newer window, which says nothing of it, blocks a node's window.
func (l *look) checkTakesInput(ctx context.Context, n *tree.Node) error {
	own, paired := l.windowOf[n.Top()]
	if !paired || !own.HidesPosition || !n.Has(tree.HidesModality) || slices.ContainsFunc(l.windows, grabsInput) {
		return nil
	}
	var ids []uint32
	for _, w := range l.windows {
		if !w.Popup && w.Client == own.Client {
			ids = append(ids, w.ID)
		}
	}
	slices.Sort(ids)
	if len(ids) == 0 || ids[len(ids)-1] <= own.ID {
		return nil
	}
	newest, probes := ids[len(ids)-1], &l.app.modalProbes
	if windows := fmt.Sprint(ids); probes.windows != windows {
		*probes = modalProbes{windows, map[uint32]bool{}}
	}
	if _, isKnown := probes.isBlocked[own.ID]; !isKnown {
		isBlocked, err := l.probeModal(ctx, n, own.ID, newest)
		if err != nil {
			return err
		}
		probes.isBlocked[own.ID] = isBlocked
	}
	if modal := l.nodeOfWindow(newest); probes.isBlocked[own.ID] && modal != nil {
		return ui.Obstructed("behind the modal %s", l.Summary(modal))
	}
	return nil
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
