package tree

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Numeral is one reading of a number in a text.
type Numeral struct {
	Value float64
	// Point is the decimal separator that the reading implies, "." or ",". It is "" for a number with no such sign.
	Point    string
	Decimals int
	Grouped  bool
}

const arabicPoint = "\u066b"

var (
	digitRun      = regexp.MustCompile(`(?:-|\B)[.,]\d+|-?\d(?:[.,']?\d| \d{3}\b)*`)
	groupedDigits = regexp.MustCompile(`^-?[1-9]\d{0,2}(?:[.,' ]\d{2,3})*[.,' ]\d{3}$`)
	separators    = strings.NewReplacer(".", "", ",", "", "'", "", " ", "")
	localSigns    = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "\u2019", "'", arabicPoint, ",", "\u066c", "'",
		"\u200e", "", "\u200f", "", "\u061c", "")
)

// Numerals returns each reading of each number in a text, whatever is around it. "1,250" has two.
func Numerals(text string) []Numeral {
	var numerals []Numeral
	for _, run := range digitRun.FindAllString(strings.Map(asciiDigit, localSigns.Replace(text)), -1) {
		for _, signs := range [][2]string{{".", ","}, {",", "."}} {
			whole, fraction, hasPoint := strings.Cut(run, signs[0])
			digits := separators.Replace(whole)
			value, err := strconv.ParseFloat(digits+"."+fraction, 64)
			if err != nil || digits != whole && !groupedDigits.MatchString(whole) {
				continue
			}
			numeral := Numeral{Value: value, Decimals: len(fraction), Grouped: digits != whole}
			if hasPoint || strings.Contains(whole, signs[1]) {
				numeral.Point = signs[0]
			}
			if numerals = append(numerals, numeral); numeral.Point == "" {
				break
			}
		}
	}
	return numerals
}

// asciiDigit maps a digit of any script to ASCII. Unicode gives each script's digits ten code points in a row.
func asciiDigit(r rune) rune {
	if !unicode.IsDigit(r) {
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// shows reports whether the numeral is a number, rounded to the numeral's decimals.
func (n Numeral) shows(number float64) bool {
	return math.Abs(n.Value-number) <= 0.5000001*math.Pow10(-n.Decimals)
}

// Notation is how a spin button writes its number. Toolkits do not say, so it is learned from each text that shows the number.
type Notation struct {
	Numeral
	// taken is the number that the spin button had then.
	taken float64
	// hasArabicPoint is set if the decimal separator, which is read as a comma, is the Arabic one.
	hasArabicPoint bool
}

// Write returns a number with the notation's decimal separator.
func (n Notation) Write(number float64) string {
	point := cmp.Or(n.Point, ".")
	if n.hasArabicPoint {
		point = arabicPoint
	}
	return strings.Replace(FormatNumber(number), ".", point, 1)
}

// Read returns the first number in a text that is well formed in the notation. If that is unknown, it prefers no groups.
func (n Notation) Read(text string) (found Numeral, ok bool) {
	for _, numeral := range Numerals(text) {
		switch {
		case n.Point != "" && numeral.Point != "" && numeral.Point != n.Point:
		case n.Point != "" || !numeral.Grouped:
			return numeral, true
		case !ok:
			found, ok = numeral, true
		}
	}
	return found, ok
}

// NotationOf returns a spin button's notation, if its text has ever shown its number.
func (t *Tree) NotationOf(n *Node) (Notation, bool) {
	notation, known := t.Notations[n.Ref]
	return notation, known
}

// AwaitsText reports whether a spin button still has the number that it had when its text last showed it.
func (t *Tree) AwaitsText(n *Node) bool {
	notation, known := t.NotationOf(n)
	return known && notation.taken == n.Number
}

// learnNotation reports whether a spin button's text shows its number, and remembers how.
func (t *Tree) learnNotation(n *Node, text string) (Numeral, bool) {
	for _, numeral := range Numerals(text) {
		known := t.Notations[n.Ref]
		// A rounded match may be a text that was typed and not yet taken.
		if !numeral.shows(n.Number) || numeral.Value != n.Number && numeral.Decimals < known.Decimals {
			continue
		}
		if known.Point == "" {
			known.Point, known.hasArabicPoint = numeral.Point, strings.Contains(text, arabicPoint)
		}
		known.Decimals, known.Grouped, known.taken = max(known.Decimals, numeral.Decimals), known.Grouped || numeral.Grouped, n.Number
		if t.Notations != nil {
			t.Notations[n.Ref] = known
		}
		return numeral, true
	}
	return Numeral{}, false
}

// spinValue returns a spin button's number, with a decimal point and no unit. A text that was typed counts before the app takes it.
func (t *Tree) spinValue(n *Node, text string) string {
	plain, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	shown, isShown := t.learnNotation(n, text)
	notation, known := t.NotationOf(n)
	typed, wellFormed := notation.Read(text)
	switch {
	case isShown && err == nil && plain == shown.Value:
		return text
	case isShown:
	case wellFormed && t.AwaitsText(n) && (err != nil || plain != typed.Value):
		return FormatNumber(typed.Value)
	case err == nil && (wellFormed || !known || n.Has(SpinButtonsParseLate)):
		return text
	}
	return FormatNumber(n.Number)
}

// FormatNumber writes a number in full, with a decimal point and no exponent.
func FormatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
