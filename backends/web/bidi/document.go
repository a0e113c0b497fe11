package bidi

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// reportChannel carries the messages of inject.ReportsScript.
const reportChannel = "kasmstarReport"

// channels are the arguments of injection.
var channels = []remoteValue{
	{Type: "channel", Value: wire.JSON(`{"channel": "` + inject.Binding + `"}`)},
	{Type: "channel", Value: wire.JSON(`{"channel": "` + reportChannel + `"}`)},
}

// injection returns a function that sets up a document's isolated world.
func injection() string {
	return fmt.Sprintf("(%s, %s) => { Object.assign(globalThis, {%[1]s, %[2]s});\n%s;\n%s\n}",
		inject.Binding, reportChannel, inject.ReportsScript(), inject.Script())
}

// scriptSource is the part of an event that says which script caused it.
type scriptSource struct {
	Source inFrame `json:"source"`
}

func (s scriptSource) frameID() driver.FrameID { return s.Source.Context }

func (b *firefox) handleMessages(event wire.Message) {
	wire.On(event, "script.realmCreated", func(realm struct {
		Type   string `json:"type"`
		Script string `json:"origin"`
	}) {
		// The event does not say whose worker it is.
		origin := ui.Origin(strings.TrimPrefix(realm.Script, "blob:"))
		for _, c := range b.contexts {
			if realm.Type == "shared-worker" && c.origins[origin] {
				b.emit(hiddenRequests(c, "shared", origin))
			}
		}
	})
	onFrame(b, event, "script.message", func(f *frame, e struct {
		scriptSource
		Channel string      `json:"channel"`
		Data    remoteValue `json:"data"`
	}) {
		var report inject.Report
		if e.Channel == inject.Binding {
			b.emit(driver.Told{From: f.from(), Text: e.Data.text()})
		} else if wire.Decode(e.Data.json(), &report) == nil {
			b.handleReport(f, report)
		}
	})
}

func (b *firefox) handleReport(f *frame, report inject.Report) {
	switch report.Kind {
	case inject.Leaving:
		if f.pending == nil {
			b.emit(driver.NavigationRequested{From: f.from(), URL: report.Text, ByLink: report.ByLink, InOwnTab: true})
		} else {
			f.navigatedTwice = true
		}
	case inject.Pressed:
		f.tab.presses++
	case inject.Blurred:
		if b.front == f.tab {
			b.front = nil
		}
	case inject.Traversed:
		b.changeAddress(f, report.Text)
	case inject.Complete:
		b.emit(driver.Loaded{From: f.from()})
	case inject.RejectionHandled:
		b.emit(driver.Handled{From: f.from(), ID: report.Text})
	case inject.Controlled:
		b.emit(hiddenRequests(f.tab.context, "service", report.Text))
	}
}

func hiddenRequests(c *userContext, kind, origin string) driver.RequestsHidden {
	reason := fmt.Sprintf("%s has a %s worker, whose requests Firefox hides", origin, kind)
	return driver.RequestsHidden{From: driver.From{Context: c.id}, Reason: reason}
}

// document implements driver.Document.
type document struct {
	frame *frame
	// number is frame.documents while this is the frame's document.
	number int
}

func (t *tab) Document(context.Context) (driver.Document, error) {
	return locked(t.browser, func() document { return document{t.top, t.top.documents} }), nil
}

func (d document) Frame() driver.FrameID { return d.frame.id }

func (d document) send(s script) *wire.Reply {
	s.Target = target{d.frame.id, inject.World}
	return s.send(d.frame.tab.session)
}

// valueOf waits for a result, and refuses one that may have come from the frame's next document.
func (d document) valueOf(ctx context.Context, reply *wire.Reply) (remoteValue, error) {
	value, err := valueOf(ctx, reply)
	if ctx.Err() == nil && locked(d.frame.tab.browser, func() bool { return d.frame.documents != d.number }) {
		return remoteValue{}, wire.ErrGone
	}
	return value, err
}

func (d document) Inject() { d.send(script{Function: injection(), Arguments: channels}) }

// Call passes JSON as text both ways, which is many times faster than the protocol's own form.
func (d document) Call(function string, args []any) driver.Call {
	encoded, _ := wire.Encode(args) // plain data of our own types
	reply := d.send(script{
		Function:  "async (args) => JSON.stringify(await (" + function + ")(JSON.parse(args)))",
		Arguments: []remoteValue{stringValue(string(encoded))},
	})
	return driver.Call{Reply: reply, Result: func(ctx context.Context) (wire.JSON, error) {
		value, err := d.valueOf(ctx, reply)
		return value.json(), err
	}}
}

// partOf returns the element with a ref, or one of its properties, if that is of a type.
func (d document) partOf(ctx context.Context, ref, property, wantedType string) (remoteValue, error) {
	value, err := d.valueOf(ctx, d.send(script{
		Function: "(ref) => globalThis.kasmstar?.nodeOf?.(ref)" + property, Arguments: []remoteValue{stringValue(ref)},
	}))
	if err == nil && value.Type != wantedType {
		err = driver.ErrNoElement
	}
	return value, err
}

func (d document) Enter(ctx context.Context, ref string) (driver.Document, error) {
	var window inFrame
	value, err := d.partOf(ctx, ref, "?.contentWindow", "window")
	if err == nil {
		err = wire.Decode(value.Value, &window)
	}
	if err != nil {
		return nil, err
	}
	b := d.frame.tab.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	inner := b.frames[window.Context]
	if inner == nil {
		return nil, wire.ErrGone // its event has yet to come
	}
	return document{inner, inner.documents}, nil
}

func (d document) InsertText(context.Context, string) error { return errors.ErrUnsupported }
