package relay

import (
	"bytes"
	"image"
	"testing"
	"time"

	"kasmstar/backends/desktop/wayland/wire"
)

// opening is the requests with which an app shows a window of 300x200, with a shadow of 10, and a menu.
func opening() (data []byte) {
	const registryID, compositorID, memoryID, shellID, poolID, bufferID = 2, 3, 4, 5, 6, 7
	bind := func(name string, id uint32) wire.Message {
		return wire.New(registryID, 0, 1).WithText(name).With(1, id)
	}
	for _, m := range []wire.Message{
		wire.New(wire.DisplayID, 1, registryID),
		bind("wl_compositor", compositorID), bind("wl_shm", memoryID), bind("xdg_wm_base", shellID),
		wire.New(memoryID, 0, poolID, 1<<20), wire.New(poolID, 0, bufferID, 0, 300, 200, 1200, 0),
		wire.New(compositorID, 0, 8), wire.New(shellID, 2, 9, 8), wire.New(9, 1, 10), wire.New(10, 2).WithText("Shop"),
		wire.New(9, 3, 10, 10, 280, 180), wire.New(8, 1, bufferID, 0, 0), wire.New(8, 6),
		wire.New(shellID, 1, 11), wire.New(11, 1, 300, 200), wire.New(11, 2, 20, 30, 40, 10), wire.New(11, 3, 6), wire.New(11, 4, 8),
		wire.New(compositorID, 0, 12), wire.New(shellID, 2, 13, 12), wire.New(13, 2, 14, 9, 11), wire.New(14, 1, 0, 0),
		wire.New(12, 1, bufferID, 0, 0), wire.New(12, 6),
	} {
		data = m.AppendTo(data)
	}
	return data
}

func read(requests, events []byte) *Relay {
	r := &Relay{exported: map[string]*surface{}}
	c := &client{relay: r, objects: map[uint32]object{wire.DisplayID: display{}}, attaching: map[*surface]time.Time{}}
	r.clients = []*client{c}
	for i, handle := range []func(wire.Message){c.readRequest, c.readEvent} {
		messages, _, _ := wire.Split([][]byte{requests, events}[i])
		for _, m := range messages {
			handle(m)
		}
	}
	return r
}

func TestAWindowIsListedOnceTheCompositorShowsIt(t *testing.T) {
	if windows := read(opening(), nil).Windows(); len(windows) != 1 || !windows[0].IsPopup {
		t.Errorf("before it is shown, got %+v", windows)
	}
	windows := read(opening(), wire.New(14, 0, 5, 40, 300, 200).AppendTo(wire.New(8, 0, 99).AppendTo(nil))).Windows()
	if len(windows) != 2 {
		t.Fatalf("got %+v", windows)
	}
	menu, top := windows[0], windows[1]
	if top.Title != "Shop" || top.Size != image.Pt(300, 200) || top.Visible != image.Rect(10, 10, 290, 190) {
		t.Errorf("got the window %+v", top)
	}
	if menu.Parent != top.ID || !menu.Grabs || menu.Asked != image.Pt(20, 40) || menu.Position != image.Pt(5, 40) {
		t.Errorf("got the menu %+v", menu)
	}
}

// The app under test may be broken in any way, and must not take kasmstar with it.
func FuzzMessages(f *testing.F) {
	f.Add(opening(), wire.New(8, 0, 99).AppendTo(nil))
	f.Add(wire.New(8, 0).AppendTo(wire.New(5, 2, 20, 8).AppendTo(opening())), wire.New(14, 1).AppendTo(nil))
	f.Fuzz(func(t *testing.T, requests, events []byte) {
		r := read(requests, events)
		for _, w := range r.Windows() {
			if takesInput, _ := r.HitTest(w.ID, image.Pt(1<<50, 0)); takesInput {
				t.Errorf("%+v takes input far outside itself", w)
			}
		}
	})
}

func TestOnlyAChangeOfFocusThatIsUndoneIsHidden(t *testing.T) {
	const keyboardID, main, dialog = 20, 8, 12
	encode := func(messages ...wire.Message) (data []byte) {
		for _, m := range messages {
			data = m.AppendTo(data)
		}
		return data
	}
	enter := func(surface uint32) wire.Message { return wire.New(keyboardID, 1, 7, surface, 0) }
	leave := func(surface uint32) wire.Message { return wire.New(keyboardID, 2, 7, surface) }
	key, other := wire.New(keyboardID, 3, 7, 0, 30, 1), wire.New(21, 2, 7, main)
	c := &client{objects: map[uint32]object{keyboardID: keyboard{}}}
	for name, test := range map[string]struct{ events, want []byte }{
		"a trip":              {encode(leave(main), other, enter(dialog), leave(dialog), enter(main), key), encode(other, key)},
		"a trip, then a move": {encode(leave(main), enter(main), leave(main), enter(dialog)), encode(leave(main), enter(dialog))},
		"a key in between":    {encode(enter(dialog), key, leave(dialog)), encode(enter(dialog), key, leave(dialog))},
	} {
		if got := c.withoutFocusTrips(test.events); !bytes.Equal(got, test.want) {
			t.Errorf("%s: got %x, want %x", name, got, test.want)
		}
	}
}

func TestAWindowIsMaximisedOnlyOnceItsRequestIsTaken(t *testing.T) {
	const toplevelID = 10
	r := read(opening(), wire.New(8, 0, 99).AppendTo(nil))
	c, configure := r.clients[0], wire.New(toplevelID, 0, 280, 180, 0)
	c.passed = nil
	c.readRequest(wire.New(toplevelID, setMaximized))
	if c.readEvent(configure); !bytes.Equal(c.passed, configure.AppendTo(nil)) {
		t.Errorf("before the request is taken, the relay passed on %x", c.passed)
	}
	c.passed = nil
	request := r.TakeRequest(r.Windows()[1].ID)
	if c.readEvent(configure); request != Maximise || !bytes.Equal(c.passed, wire.New(toplevelID, 0, 280, 180, 4, 1).AppendTo(nil)) {
		t.Errorf("after the request %d is taken, the relay passed on %x", request, c.passed)
	}
}
