package cdp

import "testing"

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
