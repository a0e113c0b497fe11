package web

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

func describeGesture(g ui.Gesture) string {
	parts := []string{string(g.Kind)}
	for _, aim := range []ui.GestureTarget{g.Target, g.To} {
		if at := slices.IndexFunc(aim.Tree, func(node ui.Node) bool { return node.Ref == aim.Ref }); at >= 0 {
			parts = append(parts, strings.Join(aim.Tree[at].Frames, "")+aim.Tree[at].String())
		}
	}
	if g.Click.Count > 1 || len(g.Click.Modifiers) > 0 {
		parts = append(parts, fmt.Sprint(g.Click.Count, g.Click.Modifiers))
	}
	return ui.Normalize(strings.Join(append(parts, g.Text, string(g.Chord.Key)), " "))
}

func TestRecordReportsWhatAPersonDid(t *testing.T) {
	next := serveHTML(`<title>Next</title><button onclick="this.remove()">Gone</button>`)
	d := openTab(t, sharedBrowser, "recorded")
	defer d.Close(d.ctx)
	d.load(fmt.Sprintf(`<label>Name <input></label><select aria-label=Size><option>S<option>L</select>
		<button onclick="confirm('Sure?'); other.click()">Ask</button><button id=other onkeydown="log('key')">Other</button>
		<p role=status>Idle</p><a href=%q>Next</a><iframe id=far src=%q></iframe>
		<p><img alt=Card src="data:," width=40 height=40 draggable=true> <b role=group aria-label=Pile ondragover="return false">Pile</b>`,
		next, crossSite(serveHTML("<button>Inside</button>"))))

	gestures, stopped := make(chan ui.Gesture, 100), make(chan error)
	ctx, stop := context.WithCancel(d.ctx)
	hotKey := ui.Chord{Key: "F8"}
	go func() { stopped <- d.Record(ctx, hotKey, func(g ui.Gesture) { gestures <- g }) }()
	wantGestures := func(want ...string) {
		t.Helper()
		for _, line := range want {
			select {
			case g := <-gestures:
				wantEqual(t, describeGesture(g), line)
			case <-d.ctx.Done():
				t.Fatalf("never heard %s", line)
			}
		}
	}
	wantGestures("ready")

	d.click(name("Name"))
	d.must(d.Type(d.ctx, "Ab\b\tL"))
	wantGestures(`clicked textbox "Name"`, `filled textbox "Name" A`, `filled textbox "Name" Ab`, `filled textbox "Name" A`,
		`pressed textbox "Name" Tab`, `chose combobox "Size" L`)
	d.click(name("Ask"))
	wantGestures(`clicked button "Ask"`, "answered")
	d.act(name("Other"), func(at ui.Spot) error { return d.Click(d.ctx, at, ui.Click{Count: 2}) })
	wantGestures(`clicked button "Other"`, `clicked button "Other" 2 []`)
	d.act(by(role("status")), func(at ui.Spot) error { return d.Move(d.ctx, at) })
	d.must(d.Press(d.ctx, hotKey))
	wantGestures("pointed status")
	d.wantLogged()
	d.click(by(frame("#far"), role("button")))
	wantGestures(`clicked #farbutton "Inside"`)
	d.act(name("Card"), func(from ui.Spot) error {
		to, err := d.reach(by(role("group")))
		d.must(err)
		return d.Drag(d.ctx, from, to)
	})
	if !inFirefox() { // there a script drops, and no person
		wantGestures(`dragged img "Card" group "Pile"`)
	}

	d.click(name("Next"))
	d.click(name("Gone"))
	wantGestures(`clicked link "Next"`, `clicked button "Gone"`)
	_, err := d.Navigate(d.ctx, next+"?again", Loaded)
	d.must(err)
	wantGestures("navigated " + next + "?again")
	stop()
	d.must(<-stopped)
	wantEqual(t, len(gestures), 0)
}
