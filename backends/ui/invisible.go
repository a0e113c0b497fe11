package ui

import (
	"strings"
	"unicode"
)

// The page script has the same two tables, in text.js.
var (
	// invisible holds the format characters that draw nothing: the soft hyphen, marks of direction, and hints for line breaks.
	// The right-to-left override is not among them, because it turns the letters round.
	invisible = &unicode.RangeTable{LatinOffset: 1, R16: []unicode.Range16{
		{Lo: 0x00ad, Hi: 0x00ad, Stride: 1}, {Lo: 0x034f, Hi: 0x034f, Stride: 1}, {Lo: 0x061c, Hi: 0x061c, Stride: 1},
		{Lo: 0x200b, Hi: 0x200b, Stride: 1}, {Lo: 0x200e, Hi: 0x200f, Stride: 1}, {Lo: 0x202a, Hi: 0x202d, Stride: 1},
		{Lo: 0x2060, Hi: 0x206f, Stride: 1}, {Lo: 0xfeff, Hi: 0xfeff, Stride: 1},
	}}
	// unjoined holds the characters that look the same beside a joiner: Latin, Greek, Cyrillic, punctuation and East Asian scripts.
	unjoined = &unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x0000, Hi: 0x058f, Stride: 1}, {Lo: 0x1e00, Hi: 0x218f, Stride: 1}, {Lo: 0x2e80, Hi: 0xa4cf, Stride: 1},
		{Lo: 0xac00, Hi: 0xd7ff, Stride: 1}, {Lo: 0xff00, Hi: 0xffef, Stride: 1},
	}}
)

const (
	nonJoiner = '\u200c'
	joiner    = '\u200d'
)

// MayBeInvisible reports whether WithoutInvisible can drop a character.
func MayBeInvisible(r rune) bool { return r == joiner || r == nonJoiner || unicode.Is(invisible, r) }

// WithoutInvisible drops the format characters that do not change what a text shows. A joiner stays where it shapes its
// neighbours, as in an emoji or in Persian.
func WithoutInvisible(text string) string {
	if !strings.ContainsFunc(text, MayBeInvisible) {
		return text
	}
	var runes []rune
	for _, r := range text {
		if !unicode.Is(invisible, r) {
			runes = append(runes, r)
		}
	}
	joins := func(i int) bool { return i >= 0 && i < len(runes) && !unicode.Is(unjoined, runes[i]) }
	var shown strings.Builder
	for i, r := range runes {
		if (r != joiner || joins(i-1) || joins(i+1)) && (r != nonJoiner || joins(i-1) && joins(i+1)) {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
