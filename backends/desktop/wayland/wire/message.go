// Package wire encodes the Wayland protocol's messages, and passes them and their file descriptors over a socket.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
)

// DisplayID is the object that every connection starts with.
const DisplayID = 1

const headerSize = 8

var errMalformed = errors.New("a Wayland message is malformed")

// Message is a request or an event. Its methods read or append its arguments in order. A missing argument reads as zero.
type Message struct {
	Object uint32
	Opcode uint16
	Args   []byte
}

// New returns a message whose first arguments are some numbers or objects.
func New(object uint32, opcode uint16, numbers ...uint32) Message {
	return Message{Object: object, Opcode: opcode}.With(numbers...)
}

// With appends numbers or objects.
func (m Message) With(numbers ...uint32) Message {
	for _, n := range numbers {
		m.Args = binary.NativeEndian.AppendUint32(m.Args, n)
	}
	return m
}

// WithText appends a string.
func (m Message) WithText(text string) Message {
	m = m.With(uint32(len(text) + 1))
	m.Args = append(append(m.Args, text...), make([]byte, 4-len(text)%4)...)
	return m
}

// Uint reads a number or an object.
func (m *Message) Uint() uint32 {
	if len(m.Args) < 4 {
		return 0
	}
	n := binary.NativeEndian.Uint32(m.Args)
	m.Args = m.Args[4:]
	return n
}

// Int reads a signed number.
func (m *Message) Int() int { return int(int32(m.Uint())) }

// Text reads a string.
func (m *Message) Text() string {
	length := int(m.Uint())
	if length <= 0 || length > len(m.Args) {
		return ""
	}
	text := string(m.Args[:length-1])
	m.Args = m.Args[min(len(m.Args), (length+3)&^3):]
	return text
}

// AppendTo appends the message as it is sent.
func (m Message) AppendTo(data []byte) []byte {
	data = binary.NativeEndian.AppendUint32(data, m.Object)
	data = binary.NativeEndian.AppendUint32(data, uint32(headerSize+len(m.Args))<<16|uint32(m.Opcode))
	return append(data, m.Args...)
}

// Split returns the whole messages at the start of some data, and the rest. They share its memory.
func Split(data []byte) (messages []Message, rest []byte, err error) {
	for len(data) >= headerSize {
		word := binary.NativeEndian.Uint32(data[4:])
		size := int(word >> 16)
		if size < headerSize {
			return messages, nil, errMalformed
		}
		if size > len(data) {
			break
		}
		messages = append(messages, Message{binary.NativeEndian.Uint32(data), uint16(word & math.MaxUint16), data[headerSize:size:size]})
		data = data[size:]
	}
	return messages, data, nil
}
