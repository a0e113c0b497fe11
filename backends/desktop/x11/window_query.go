package x11

// This file asks the X server for its windows and their properties. windows.go caches the answer.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

func (c *Conn) queryWindows(managed bool) ([]clientWindow, error) {
	listed, active := c.getProperty(c.root, "_NET_CLIENT_LIST"), c.getProperty(c.root, "_NET_ACTIVE_WINDOW")
	tree, err := xproto.QueryTree(c.x, c.root).Reply()
	if err != nil {
		return nil, err
	}
	attributes := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, top := range tree.Children {
		attributes[i] = xproto.GetWindowAttributes(c.x, top)
	}
	clients := c.byTopWindow(listed.numbers())

	var pending []func() (clientWindow, bool)
	for i, top := range slices.Backward(tree.Children) {
		seen, err := attributes[i].Reply()
		switch {
		case err != nil:
		case len(clients[top]) > 0:
			for _, client := range clients[top] {
				pending = append(pending, c.requestWindowInfo(client, top))
			}
		case seen.MapState != xproto.MapStateViewable || seen.Class == xproto.WindowClassInputOnly:
		case seen.OverrideRedirect:
			pending = append(pending, c.requestWindowInfo(top, top))
		case !managed:
			pending = append(pending, c.requestWindowInfo(c.clientWithin(top), top))
		}
	}

	activeID, activeTop := active.number(), xproto.Window(0)
	if !managed {
		activeID, activeTop = 0, c.focusedTop()
	}
	var windows []clientWindow
	for _, finish := range pending {
		// Window managers keep small windows of their own, out of sight.
		if w, ok := finish(); ok && (!w.Popup || w.Rect.W > 1 && w.Rect.X+w.Rect.W > 0 && w.Rect.Y+w.Rect.H > 0) {
			w.Active = w.ID == activeID || w.top == activeTop
			windows = append(windows, w)
		}
	}
	for i, w := range windows {
		windows[i].Parentless = !slices.ContainsFunc(windows, func(other clientWindow) bool { return other.ID == w.TransientFor })
	}
	return windows, nil
}

// byTopWindow groups windows by the child of the root that contains each.
func (c *Conn) byTopWindow(ids []uint32) map[xproto.Window][]xproto.Window {
	type climb struct {
		from, at xproto.Window
		parent   xproto.QueryTreeCookie
	}
	var climbs []climb
	for _, id := range ids {
		climbs = append(climbs, climb{xproto.Window(id), xproto.Window(id), xproto.QueryTree(c.x, xproto.Window(id))})
	}
	grouped := map[xproto.Window][]xproto.Window{}
	for ; len(climbs) > 0; climbs = climbs[1:] {
		step := climbs[0]
		switch tree, err := step.parent.Reply(); {
		case err != nil:
		case tree.Parent == c.root:
			grouped[step.at] = append(grouped[step.at], step.from)
		default:
			climbs = append(climbs, climb{step.from, tree.Parent, xproto.QueryTree(c.x, tree.Parent)})
		}
	}
	return grouped
}

// clientWithin finds the app's window inside a frame by its WM_STATE property, as ICCCM specifies.
func (c *Conn) clientWithin(top xproto.Window) xproto.Window {
	const maxSearched = 64
	queue := []xproto.Window{top}
	for i := 0; i < len(queue) && i < maxSearched; i++ {
		state := c.getProperty(queue[i], "WM_STATE")
		if tree, err := xproto.QueryTree(c.x, queue[i]).Reply(); err == nil {
			queue = append(queue, tree.Children...)
		}
		if state.exists() {
			return queue[i]
		}
	}
	return top
}

// focusedTop returns the child of the root to which keys go.
func (c *Conn) focusedTop() xproto.Window {
	focus, err := xproto.GetInputFocus(c.x).Reply()
	if err != nil || focus.Focus == xproto.InputFocusNone {
		return 0
	}
	if focus.Focus == xproto.InputFocusPointerRoot || focus.Focus == c.root {
		if pointer, err := xproto.QueryPointer(c.x, c.root).Reply(); err == nil {
			return pointer.Child
		}
	}
	for top := range c.byTopWindow([]uint32{uint32(focus.Focus)}) {
		return top
	}
	return 0
}

// requestWindowInfo sends the requests for a window's details, and returns a function that reads the replies.
func (c *Conn) requestWindowInfo(id, top xproto.Window) func() (clientWindow, bool) {
	xproto.ChangeWindowAttributes(c.x, id, xproto.CwEventMask, []uint32{clientEvents})
	var (
		attributes            = xproto.GetWindowAttributes(c.x, id)
		geometry              = xproto.GetGeometry(c.x, xproto.Drawable(id))
		origin                = xproto.TranslateCoordinates(c.x, id, c.root, 0, 0)
		frame                 = xproto.GetGeometry(c.x, xproto.Drawable(top))
		title, oldTitle       = c.getProperty(id, "_NET_WM_NAME"), c.getProperty(id, "WM_NAME")
		class, kinds          = c.getProperty(id, "WM_CLASS"), c.getProperty(id, "_NET_WM_WINDOW_TYPE")
		states, protocols     = c.getProperty(id, "_NET_WM_STATE"), c.getProperty(id, "WM_PROTOCOLS")
		parent, shadow        = c.getProperty(id, "WM_TRANSIENT_FOR"), c.getProperty(id, "_GTK_FRAME_EXTENTS")
		claimedPID, actualPID = c.getProperty(id, "_NET_WM_PID"), func() int { return 0 }
	)
	// Prefer the server's answer: an app may set no process ID, or one from inside its own sandbox.
	if c.samePIDNamespace {
		actualPID = c.requestPID(id)
	}
	return func() (clientWindow, bool) {
		seen, err1 := attributes.Reply()
		size, err2 := geometry.Reply()
		at, err3 := origin.Reply()
		outer, err4 := frame.Reply()
		if cmp.Or(err1, err2, err3, err4) != nil {
			return clientWindow{}, false
		}
		border := 2 * int(outer.BorderWidth)
		w := clientWindow{top: top, DesktopWindow: ui.DesktopWindow{
			Window: ui.Window{
				ID: uint32(id), Title: cmp.Or(title.text(), oldTitle.text()), PID: cmp.Or(actualPID(), int(claimedPID.number())),
				Rect: ui.Rect{X: int(at.DstX), Y: int(at.DstY), W: int(size.Width), H: int(size.Height)},
			},
			Frame:        ui.Rect{X: int(outer.X), Y: int(outer.Y), W: int(outer.Width) + border, H: int(outer.Height) + border},
			TransientFor: parent.number(), Popup: seen.OverrideRedirect, Mapped: seen.MapState == xproto.MapStateViewable,
			Client: uint32(id) &^ c.setup.ResourceIdMask,
		}}
		w.Instance, w.Class, _ = strings.Cut(strings.TrimRight(class.text(), "\x00"), "\x00")
		if sides := shadow.numbers(); len(sides) == 4 {
			w.Shadow = ui.Insets{Left: int(sides[0]), Right: int(sides[1]), Top: int(sides[2]), Bottom: int(sides[3])}
		}
		w.Type = "normal"
		if w.TransientFor != 0 && !w.Popup {
			w.Type = "dialog"
		}
		// Iterate backward, so that the first known type wins.
		for _, atom := range slices.Backward(slices.Concat(kinds.numbers(), states.numbers(), protocols.numbers())) {
			w.applyAtom(c.atomNames[xproto.Atom(atom)])
		}
		return w, true
	}
}

// applyAtom updates the window from one atom of its type, state or protocol list.
func (w *clientWindow) applyAtom(atom string) {
	switch atom {
	case "_NET_WM_STATE_MODAL":
		w.Modal = true
	case "_NET_WM_STATE_HIDDEN":
		w.Mapped = false // a compositor may keep a minimised window mapped
	case "_NET_WM_STATE_FULLSCREEN", "_NET_WM_STATE_MAXIMIZED_HORZ", "_NET_WM_STATE_MAXIMIZED_VERT":
		w.maximised = true
	case "_NET_WM_PING":
		w.supportsPing = true
	case "WM_DELETE_WINDOW":
		w.Closable = true
	default:
		if kind, ok := strings.CutPrefix(atom, typePrefix); ok {
			w.Type = strings.ToLower(kind)
		}
	}
}

// requestPID asks the server which process created a window, and returns a function that reads the reply.
func (c *Conn) requestPID(window xproto.Window) func() int {
	cookie := res.QueryClientIds(c.x, 1, []res.ClientIdSpec{{Client: uint32(window), Mask: res.ClientIdMaskLocalClientPID}})
	return func() int {
		if reply, err := cookie.Reply(); err == nil && len(reply.Ids) > 0 && len(reply.Ids[0].Value) > 0 {
			return int(reply.Ids[0].Value[0])
		}
		return 0
	}
}
