package cdp

import (
	"testing"
	"time"
)

func TestPushedResultIsNeverStale(t *testing.T) {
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
		// A search must not see a change that the page undoes within the same task.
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
		wantEqual(t, textNow(), "second")
		eval[string](d, `state.textContent = "idle"`)
		wantEqual(t, textNow(), "idle")
	}
}

func TestPushedResultDoesNotOutliveItsDocument(t *testing.T) {
	d := show(t, `<p id=state>old</p>`)
	d.find(id("state"))
	last := locked(d.Tab, func() pushedSearch { return d.pushed })
	d.load(`<p id=state>new</p>`)
	// Simulate a result that the old page pushed just before it navigated by itself.
	last.result, last.commandCount, last.arrivedAt = `{"count": 0}`, d.session.CommandCount(), time.Now().Add(testTimeout)
	locked(d.Tab, func() bool { d.pushed = last; return true })
	wantEqual(t, d.find(id("state")).Count, 1)
}
