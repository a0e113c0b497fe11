// Package picture encodes a run's screenshots.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"image"
	"image/jpeg"
	"slices"
	"sync"
)

// JPEG encodes a series of screenshots of one screen, and encodes only the parts that changed. It is safe for
// concurrent use.
//
// A JPEG with a restart marker after every few blocks is a list of independent strips. Each strip is encoded
// as a separate image. A strip that already occurs in this image or the previous one is reused.
type JPEG struct {
	Quality int

	mu     sync.Mutex
	seed   maphash.Seed
	width  int
	header []byte
	strips map[uint64][]byte
}

// blockSide is the encoder's block size in pixels, given that it halves the chroma resolution.
const blockSide = 16

func blocksIn(pixels int) int { return (pixels + blockSide - 1) / blockSide }

// stripsAcross divides a row of blocks evenly, as a JPEG has one restart interval.
func stripsAcross(width int) (blocksInEach, strips int) {
	const minBlocks = 8 // each strip costs a call of the encoder and a few bytes
	row := blocksIn(width)
	for blocksInEach = min(minBlocks, row); row%blocksInEach != 0; {
		blocksInEach++
	}
	return blocksInEach, row / blocksInEach
}

// The markers of the format that are read or written here.
const (
	startOfFrame    = 0xc0
	firstRestart    = 0xd0
	endOfImage      = 0xd9
	startOfScan     = 0xda
	restartInterval = 0xdd
)

// Encode returns a picture as a baseline JPEG.
func (j *JPEG) Encode(picture *image.RGBA) ([]byte, error) {
	size := picture.Rect.Size()
	if picture.Rect.Empty() || max(size.X, size.Y) >= 1<<16 {
		return nil, errors.New("the picture is empty or too large for a JPEG")
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.width != size.X {
		j.seed, j.width, j.strips = maphash.MakeSeed(), size.X, nil
	}
	strips := map[uint64][]byte{}
	var scan []byte
	blocks, across := stripsAcross(size.X)
	for n := range across * blocksIn(size.Y) {
		box := image.Rect(0, 0, blocks*blockSide, blockSide).Add(picture.Rect.Min).
			Add(image.Pt(n%across*blocks*blockSide, n/across*blockSide))
		encoded, err := j.strip(picture.SubImage(box).(*image.RGBA), strips)
		if err != nil {
			return nil, err
		}
		if n > 0 {
			scan = append(scan, 0xff, firstRestart+byte((n-1)%8))
		}
		scan = append(scan, encoded...)
	}
	j.strips = strips
	return slices.Concat(j.headerFor(size), scan, []byte{0xff, endOfImage}), nil
}

// strip returns a strip's coded blocks, and keeps them in now.
func (j *JPEG) strip(strip *image.RGBA, now map[uint64][]byte) ([]byte, error) {
	var hash maphash.Hash
	hash.SetSeed(j.seed)
	maphash.WriteComparable(&hash, strip.Rect.Size())
	for y := range strip.Rect.Dy() {
		hash.Write(strip.Pix[y*strip.Stride:][:4*strip.Rect.Dx()])
	}
	key := hash.Sum64()
	if now[key] == nil {
		now[key] = j.strips[key]
	}
	if now[key] == nil {
		var whole bytes.Buffer
		if err := jpeg.Encode(&whole, strip, &jpeg.Options{Quality: j.Quality}); err != nil {
			return nil, err
		}
		file := whole.Bytes()
		_, blocks := segment(file, startOfScan)
		j.header, now[key] = file[:blocks], file[blocks:len(file)-2]
	}
	return now[key], nil
}

// headerFor makes a strip's header into that of a whole picture.
func (j *JPEG) headerFor(size image.Point) []byte {
	header := slices.Clone(j.header)
	frame, _ := segment(header, startOfFrame)
	binary.BigEndian.PutUint16(header[frame+5:], uint16(size.Y))
	binary.BigEndian.PutUint16(header[frame+7:], uint16(size.X))
	blocks, _ := stripsAcross(size.X)
	scan, _ := segment(header, startOfScan)
	return slices.Insert(header, scan, 0xff, restartInterval, 0, 4, byte(blocks>>8), byte(blocks))
}

// segment returns where the segment with a marker starts and ends, in a file
// that the encoder wrote.
func segment(file []byte, marker byte) (start, end int) {
	for start = 2; ; start = end {
		end = start + 2 + int(binary.BigEndian.Uint16(file[start+2:]))
		if file[start+1] == marker {
			return start, end
		}
	}
}
