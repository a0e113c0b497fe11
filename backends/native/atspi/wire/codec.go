package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Message types and header fields, as the D-Bus specification numbers them.
const (
	typeCall   = 1
	typeReturn = 2
	typeError  = 3
	typeSignal = 4

	fieldPath        = 1
	fieldInterface   = 2
	fieldMember      = 3
	fieldErrorName   = 4
	fieldReplySerial = 5
	fieldDestination = 6
	fieldSender      = 7
	fieldSignature   = 8

	fixedHeaderSize = 16
	maxMessageSize  = 1 << 27
)

var errMalformed = errors.New("a malformed D-Bus message")

// Arg is an argument of a call.
type Arg struct {
	kind   byte
	number uint64
	text   string
}

// Int makes an INT32 argument.
func Int(n int) Arg { return Arg{kind: 'i', number: uint64(uint32(int32(n)))} }

// Uint makes a UINT32 argument.
func Uint(n uint32) Arg { return Arg{kind: 'u', number: uint64(n)} }

// String makes a STRING argument, which must be UTF-8 with no NUL.
func String(s string) Arg { return Arg{kind: 's', text: s} }

// DoubleVariant makes a VARIANT argument that holds a DOUBLE.
func DoubleVariant(f float64) Arg { return Arg{kind: 'v', number: math.Float64bits(f)} }

// writer appends one message to a buffer. Alignment counts from its start.
type writer struct {
	data  []byte
	start int
}

func (w *writer) align(to int) {
	for (len(w.data)-w.start)%to != 0 {
		w.data = append(w.data, 0)
	}
}

func (w *writer) uint32(n uint32) {
	w.align(4)
	w.data = binary.LittleEndian.AppendUint32(w.data, n)
}

func (w *writer) string(s string) {
	w.uint32(uint32(len(s)))
	w.data = append(append(w.data, s...), 0)
}

func (w *writer) field(code, kind byte, value string) {
	if value != "" {
		w.align(8)
		w.data = append(w.data, code, 1, kind, 0)
		w.string(value)
	}
}

func appendCall(data []byte, call *Call, serial uint32) []byte {
	w := writer{append(data, 'l', typeCall, 0, 1), len(data)}
	w.uint32(0) // the body's length
	w.uint32(serial)
	w.uint32(0) // the fields' length
	w.field(fieldPath, 'o', call.Path)
	w.field(fieldInterface, 's', call.Interface)
	w.field(fieldMember, 's', call.Member)
	w.field(fieldDestination, 's', call.Destination)
	if len(call.Args) > 0 {
		w.align(8)
		w.data = append(w.data, fieldSignature, 1, 'g', 0, byte(len(call.Args)))
		for _, arg := range call.Args {
			w.data = append(w.data, arg.kind)
		}
		w.data = append(w.data, 0)
	}
	binary.LittleEndian.PutUint32(w.data[w.start+12:], uint32(len(w.data)-w.start-fixedHeaderSize))
	w.align(8)
	body := len(w.data)
	for _, arg := range call.Args {
		switch arg.kind {
		case 's':
			w.string(arg.text)
		case 'v':
			w.data = append(w.data, 1, 'd', 0)
			w.align(8)
			w.data = binary.LittleEndian.AppendUint64(w.data, arg.number)
		default:
			w.uint32(uint32(arg.number))
		}
	}
	binary.LittleEndian.PutUint32(w.data[w.start+4:], uint32(len(w.data)-body))
	return w.data
}

// Reader reads values from a reply in order. Past the end it returns zeros, and the exchange fails. It is valid only
// during the Reply function.
type Reader struct {
	data   []byte
	at     int
	order  binary.ByteOrder
	broken bool
}

func (r *Reader) take(size, alignment int) []byte {
	start := (r.at + alignment - 1) &^ (alignment - 1)
	if size < 0 || start+size > len(r.data) {
		r.broken, r.at = true, len(r.data)
		return nil
	}
	r.at = start + size
	return r.data[start:r.at]
}

func (r *Reader) byte() byte {
	if b := r.take(1, 1); b != nil {
		return b[0]
	}
	return 0
}

// Uint reads a UINT32.
func (r *Reader) Uint() uint32 {
	if b := r.take(4, 4); b != nil {
		return r.order.Uint32(b)
	}
	return 0
}

// Int reads an INT32.
func (r *Reader) Int() int { return int(int32(r.Uint())) }

// Bool reads a BOOLEAN.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// Double reads a DOUBLE.
func (r *Reader) Double() float64 {
	if b := r.take(8, 8); b != nil {
		return math.Float64frombits(r.order.Uint64(b))
	}
	return 0
}

// Bytes reads a STRING or an OBJECT_PATH without copying it.
func (r *Reader) Bytes() []byte { return r.terminated(int(r.Uint())) }

// Text reads a STRING or an OBJECT_PATH.
func (r *Reader) Text() string { return string(r.Bytes()) }

func (r *Reader) signature() []byte { return r.terminated(int(r.byte())) }

func (r *Reader) terminated(size int) []byte {
	text := r.take(size, 1)
	r.take(1, 1)
	return text
}

// Struct begins a STRUCT or a DICT_ENTRY.
func (r *Reader) Struct() { r.take(0, 8) }

// Each calls read for every element of an ARRAY of numbers or strings.
func (r *Reader) Each(read func()) { r.each(4, read) }

// EachStruct calls read at the start of every element of an ARRAY of structs.
func (r *Reader) EachStruct(read func()) { r.each(8, read) }

func (r *Reader) each(alignment int, read func()) {
	size := int(r.Uint())
	r.take(0, alignment)
	for end := r.at + size; r.at < end && !r.broken; {
		r.take(0, alignment)
		read()
	}
}

// message holds the parts of an incoming message that this package uses.
type message struct {
	kind                 byte
	replySerial          uint32
	errorName            string
	signature            []byte
	sender, path, member []byte
	body                 Reader
}

func byteOrder(header []byte) binary.ByteOrder {
	if header[0] == 'B' {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// messageSize reads a message's whole length from its fixed header.
func messageSize(header []byte) (int, error) {
	order := byteOrder(header)
	size := fixedHeaderSize + (int64(order.Uint32(header[12:]))+7)&^7 + int64(order.Uint32(header[4:]))
	if size > maxMessageSize {
		return 0, fmt.Errorf("%w of %d bytes", errMalformed, size)
	}
	return int(size), nil
}

func parse(data []byte) (message, error) {
	m := message{kind: data[1]}
	r := Reader{data: data, at: 12, order: byteOrder(data)}
	r.EachStruct(func() {
		switch code, kind := r.byte(), string(r.signature()); {
		case code == fieldReplySerial && kind == "u":
			m.replySerial = r.Uint()
		case code == fieldErrorName && kind == "s":
			m.errorName = r.Text()
		case code == fieldSignature && kind == "g":
			m.signature = r.signature()
		case code == fieldSender && kind == "s":
			m.sender = r.Bytes()
		case code == fieldPath && kind == "o":
			m.path = r.Bytes()
		case code == fieldMember && kind == "s":
			m.member = r.Bytes()
		case kind == "s" || kind == "o":
			r.Bytes()
		case kind == "u":
			r.Uint()
		default:
			r.broken = true
		}
	})
	r.Struct()
	if r.broken {
		return m, errMalformed
	}
	m.body = r
	return m, nil
}
