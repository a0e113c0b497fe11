package atspi

import (
	"context"
	"errors"
	"slices"
	"strings"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// The AT-SPI interfaces.
const (
	accessible   = "org.a11y.atspi.Accessible"
	action       = "org.a11y.atspi.Action"
	application  = "org.a11y.atspi.Application"
	component    = "org.a11y.atspi.Component"
	editableText = "org.a11y.atspi.EditableText"
	selection    = "org.a11y.atspi.Selection"
	table        = "org.a11y.atspi.Table"
	text         = "org.a11y.atspi.Text"
	value        = "org.a11y.atspi.Value"
)

// ErrGone means that the app has left the bus.
var ErrGone = errors.New("the app has left the accessibility bus")

// App is one program on the bus. It is not safe for concurrent use.
type App struct {
	Peer
	Name    string
	Toolkit tree.Toolkit

	bus          *Bus
	viaBus       *wire.Conn
	direct       *wire.Conn // nil unless the app accepts peer-to-peer connections
	peerAddress  string
	readsInBulk  bool                   // whether to call Cache.GetItems
	toggles      map[tree.Ref]bool      // GTK 4 buttons that have been seen pressed, and so are toggles
	leaves       map[tree.Ref]tree.Role // the roles of objects that never change role or get children
	disowned     map[tree.Ref]bool      // whether each widget that has been asked has a child that reports another parent
	commandConns []*wire.Conn
	recent       recentRead
	itemObjects  map[string]tree.Ref // the latest object of each transient item, by the item's path
	foundRows    foundRows
}

// Open connects to a program and detects its toolkit.
func (b *Bus) Open(ctx context.Context, peer Peer) (*App, error) {
	a := &App{Peer: peer, bus: b, viaBus: wire.ToBus(b.address), toggles: map[tree.Ref]bool{}, leaves: map[tree.Ref]tree.Role{}}
	a.itemObjects = map[string]tree.Ref{}
	a.disowned = map[tree.Ref]bool{}
	b.takeTreeEvents(peer.BusName)
	var toolkit, version string
	err := a.callAll(ctx,
		property(root(peer), accessible, "Name", "s", func(r *wire.Reader) { a.Name = r.Text() }),
		property(root(peer), application, "ToolkitName", "s", func(r *wire.Reader) { toolkit = r.Text() }),
		property(root(peer), application, "Version", "s", func(r *wire.Reader) { version = r.Text() }))
	a.Toolkit = tree.DetectToolkit(toolkit, version).ForApp(a.Name)
	a.readsInBulk = a.Toolkit.Has(tree.ReadsInBulk) && !a.Toolkit.Has(tree.BulkReadIsUnsafe)
	if err == nil && a.Toolkit.Has(tree.AcceptsPeers) {
		err = a.connectDirectly(ctx)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// connectDirectly opens a peer-to-peer connection, which halves the cost of a call. If the socket is unreachable, as a
// sandboxed app's is, calls keep going through the bus.
func (a *App) connectDirectly(ctx context.Context) error {
	var address string
	err := a.callAll(ctx, method(root(a.Peer), application, "GetApplicationBusAddress", "s", func(r *wire.Reader) { address = r.Text() }))
	if err != nil || address == "" {
		return err
	}
	direct := wire.ToPeer(address)
	if direct.Exchange(ctx, []wire.Call{method(root(a.Peer), accessible, "GetRole", "u", nil)}) == nil {
		a.direct, a.peerAddress = direct, address
		a.viaBus.Close() // otherwise the app would count this connection as a listener
	}
	return ctx.Err()
}

// Close closes the connections to the app.
func (a *App) Close() {
	for _, conn := range append(a.commandConns, a.viaBus, a.direct) {
		if conn != nil {
			conn.Close()
		}
	}
	a.commandConns = nil
}

// Ping returns once the app has answered a call.
func (a *App) Ping(ctx context.Context) error {
	return a.callAll(ctx, method(root(a.Peer), accessible, "GetRole", "u", nil))
}

// AwaitEventThread returns once an app that handles input in a thread of its own has handled all that it has read.
func (a *App) AwaitEventThread(ctx context.Context) error {
	if !a.Toolkit.Has(tree.HasEventThread) {
		return nil
	}
	var calls []wire.Call
	err := a.callAll(ctx, a.readChildren(root(a.Peer), func(windows []tree.Ref) {
		for _, window := range windows {
			calls = append(calls, method(window, accessible, "GetState", "au", nil))
		}
	}))
	if err != nil {
		return err
	}
	return a.callAll(ctx, calls...)
}

// callAll makes calls in one batch. An error reply, such as one for an object that has gone, only skips that call's
// Reply function. If the app itself has gone, callAll returns ErrGone.
func (a *App) callAll(ctx context.Context, calls ...wire.Call) error {
	if len(calls) == 0 {
		return nil
	}
	if a.Toolkit.Has(tree.ItemsAreTransient) && slices.ContainsFunc(calls, isToItem) {
		return a.callItems(ctx, calls)
	}
	var direct, viaBus []wire.Call
	gone := false
	noteGone := func(name string) {
		gone = gone || strings.HasSuffix(name, ".ServiceUnknown") || strings.HasSuffix(name, ".NoReply")
	}
	for _, call := range calls {
		own := call.Destination == a.BusName
		if own && a.direct != nil {
			call.Destination = ""
			direct = append(direct, call)
			continue
		}
		if refused := call.Refused; own && refused != nil {
			call.Refused = func(name string) { noteGone(name); refused(name) }
		} else if own {
			call.Refused = noteGone
		}
		viaBus = append(viaBus, call)
	}
	if len(direct) > 0 {
		if err := a.direct.Exchange(ctx, direct); err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return ErrGone
		}
	}
	if err := a.viaBus.Exchange(ctx, viaBus); err != nil {
		return a.bus.wrapError(ctx, err)
	}
	if gone {
		return ErrGone
	}
	return nil
}

func root(peer Peer) tree.Ref { return tree.Ref{Bus: peer.BusName, Path: rootPath} }

func method(of tree.Ref, iface, member, returns string, reply func(*wire.Reader), args ...wire.Arg) wire.Call {
	return wire.Call{Destination: of.Bus, Path: of.Path, Interface: iface, Member: member, Args: args, Returns: returns, Reply: reply}
}

func property(of tree.Ref, iface, name, kind string, reply func(*wire.Reader)) wire.Call {
	return method(of, properties, "Get", kind, reply, wire.String(iface), wire.String(name))
}

// readRef reads an object's address, which is zero for no object.
func (a *App) readRef(r *wire.Reader) tree.Ref {
	r.Struct()
	ref := tree.Ref{Bus: a.BusName}
	if bus := r.Bytes(); len(bus) > 0 && string(bus) != ref.Bus {
		ref.Bus = string(bus)
	}
	if ref.Path = r.Text(); ref.Path == nullPath || ref.Path == "" {
		return tree.Ref{}
	}
	return ref
}

func readStates(r *wire.Reader) (states tree.States) {
	shift := 0
	r.Each(func() {
		states |= tree.States(r.Uint()) << shift
		shift += 32
	})
	return states
}

var interfacesByName = map[string]tree.Interfaces{
	action: tree.HasAction, component: tree.HasComponent, editableText: tree.HasEditableText,
	"org.a11y.atspi.Image": tree.HasImage, selection: tree.HasSelection, table: tree.HasTable, text: tree.HasText, value: tree.HasValue,
}

func readInterfaces(r *wire.Reader) (interfaces tree.Interfaces) {
	r.Each(func() { interfaces |= interfacesByName[string(r.Bytes())] })
	return interfaces
}
