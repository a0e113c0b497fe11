package ui

import "encoding/binary"

// FromBGRX turns the usual format of a screen into opaque RGBA, two pixels at a time.
func FromBGRX(to, from []byte) {
	const low, green, alpha = 0x000000ff_000000ff, 0x0000ff00_0000ff00, 0xff000000_ff000000
	from = from[:len(to)]
	for len(to) >= 8 && len(from) >= 8 {
		pair := binary.LittleEndian.Uint64(from)
		binary.LittleEndian.PutUint64(to, pair>>16&low|pair&green|pair&low<<16|alpha)
		to, from = to[8:], from[8:]
	}
	if len(to) > 0 {
		to[0], to[1], to[2], to[3] = from[2], from[1], from[0], 0xff
	}
}
