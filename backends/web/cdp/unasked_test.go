package cdp

import (
	"testing"
	"time"
)

func TestASearchRepeatedByThePageIsNeverStale(t *testing.T) {
	d := show(t, `<p id=state>idle</p>`)
	textNow := func() string { return d.find(id("state")).Elements[0].Text }
	awaitChange := func(script string) {
		eval[int](d, `setTimeout(() => {`+script+`}, 20)`)
		changed := d.Changed()
		if textNow() == "idle" {
			<-changed
		}
	}
	for range 10 {
		// What a page undoes before its task ends was never there to see.
		awaitChange(`state.textContent = "flash"; queueMicrotask(() => queueMicrotask(() => (state.textContent = "done")))`)
		if got := textNow(); got == "flash" {
			t.Fatal("a search saw the middle of the page's task")
		}
		d.one(name("done"))
		eval[string](d, `state.textContent = "idle"`)

		awaitChange(`state.textContent = "first"`)
		d.one(name("first"))
		textNow()
		eval[string](d, `state.textContent = "second"`)
		same(t, textNow(), "second")
		eval[string](d, `state.textContent = "idle"`)
		same(t, textNow(), "idle")
	}
}

func TestAFindingDoesNotOutliveItsDocument(t *testing.T) {
	d := show(t, `<p id=state>old</p>`)
	d.find(id("state"))
	last := locked(d.Tab, func() unasked { return d.unasked })
	d.load(`<p id=state>new</p>`)
	// As if the old page had sent it on its way out, and had navigated by itself.
	last.finding, last.commands, last.arrived = `{"count": 0}`, d.session.Commands(), time.Now().Add(patience)
	locked(d.Tab, func() bool { d.unasked = last; return true })
	same(t, d.find(id("state")).Count, 1)
}
