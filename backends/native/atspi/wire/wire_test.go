package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"pgregory.net/rapid"

	"kasmstar/backends/apptest"
)

var anyText = rapid.Map(rapid.String(), func(s string) string { return strings.NewReplacer("\x00", "", "\ufffd", "").Replace(s) })

func TestAnotherLibraryReadsOurCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, i, u, f := anyText.Draw(t, "s"), rapid.Int32().Draw(t, "i"), rapid.Uint32().Draw(t, "u"), rapid.Float64().Draw(t, "f")
		call := Call{Path: "/a/b", Interface: "a.b", Member: rapid.StringMatching(`[A-Z]{1,9}`).Draw(t, "member"),
			Args: []Arg{String(s), Int(int(i)), DoubleVariant(f), Uint(u)}}
		before := make([]byte, rapid.IntRange(0, 9).Draw(t, "before"))
		m, err := dbus.DecodeMessage(bytes.NewReader(appendCall(before, &call, 7)[len(before):]))
		if err != nil {
			t.Fatal(err)
		}
		want := []any{s, i, dbus.MakeVariant(f), u}
		if !reflect.DeepEqual(m.Body, want) || m.Headers[dbus.FieldMember].Value() != call.Member {
			t.Fatalf("decoded %v, want %v", m, want)
		}
	})
}

type pair struct {
	Name    string
	Numbers []uint32
}

func reply(t rapid.TB, order binary.ByteOrder, body ...any) []byte {
	m := dbus.Message{Type: dbus.TypeMethodReply, Body: body, Headers: map[dbus.HeaderField]dbus.Variant{
		dbus.FieldReplySerial: dbus.MakeVariant(uint32(7)), dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(body...)),
	}}
	var data bytes.Buffer
	if err := m.EncodeTo(&data, order); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func readPairs(into *[]pair) *Call {
	return &Call{Returns: "a(sau)", Reply: func(r *Reader) {
		r.EachStruct(func() {
			p := pair{Name: r.Text(), Numbers: []uint32{}}
			r.Each(func() { p.Numbers = append(p.Numbers, r.Uint()) })
			*into = append(*into, p)
		})
	}}
}

func TestWeReadAnotherLibrarysReplies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.Custom(func(t *rapid.T) pair {
			return pair{anyText.Draw(t, "name"), rapid.SliceOf(rapid.Uint32()).Draw(t, "numbers")}
		})).Draw(t, "pairs")
		data := reply(t, rapid.SampledFrom([]binary.ByteOrder{binary.LittleEndian, binary.BigEndian}).Draw(t, "order"), want)
		got := []pair{}
		m, err := parse(data)
		size, _ := messageSize(data)
		if err := errors.Join(err, readPairs(&got).deliver(&m)); err != nil || size != len(data) ||
			m.replySerial != 7 || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %v in %d of %d bytes (%v), want %v", got, size, len(data), err, want)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(reply(f, binary.LittleEndian, []pair{{"name", []uint32{1, 2}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < fixedHeaderSize {
			return
		}
		var got []pair
		if m, err := parse(data); err == nil && readPairs(&got).deliver(&m) == nil && len(got) > len(data) {
			t.Fatalf("%d pairs from %d bytes", len(got), len(data))
		}
	})
}

func TestExchangeWithARealBus(t *testing.T) {
	const daemon = "org.freedesktop.DBus"
	address := apptest.Start(t).SessionBus()
	conn := ToBus("tcp:host=ignored;" + address)
	defer conn.Close()
	owned, refused := 0, 0
	var calls []Call
	for i := range 3 * maxInFlight {
		calls = append(calls, Call{
			Destination: daemon, Path: "/", Interface: daemon, Member: "GetNameOwner", Returns: "s",
			Args:    []Arg{String([]string{daemon, "no.body"}[i%2])},
			Reply:   func(r *Reader) { owned += strings.Count(r.Text(), daemon) * (1 - i%2) },
			Refused: func(string) { refused += i % 2 },
		})
	}

	// A connection that reads nothing simulates an app that has hung.
	silent := ToBus(address)
	defer silent.Close()
	requestName := Call{Destination: daemon, Path: "/", Interface: daemon, Member: "RequestName", Args: []Arg{String("a.hung"), Uint(0)}}
	if err := silent.Exchange(t.Context(), []Call{requestName}); err != nil {
		t.Fatal(err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	unanswered := Call{Destination: "a.hung", Path: "/", Interface: "a.b", Member: "C"}
	if err := conn.Exchange(brief, []Call{unanswered}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a call that got no answer gave %v", err)
	}

	if err := conn.Exchange(t.Context(), calls); err != nil || owned != len(calls)/2 || refused != len(calls)/2 {
		t.Fatalf("%d answers and %d refusals of %d calls: %v", owned, refused, len(calls), err)
	}
}
