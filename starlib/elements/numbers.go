package elements

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"kasmstar/backends/ui"
)

// hasNumber reports whether an element's value is the number that a text writes.
func hasNumber(e ui.Element, text string) bool {
	return sameNumber(e.Value, text) || e.Role == "slider" && ui.SameStep(parseNumber(e.Value), parseNumber(text))
}

func sameNumber(a, b string) bool { return parseNumber(a) == parseNumber(b) }

// parseNumber returns NaN for a text that is no number.
func parseNumber(text string) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

// plainNumber has no leading zero, which would make it a code.
var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// formattedNumbers match a number with groups of thousands and a currency or percent sign.
var formattedNumbers = []*regexp.Regexp{formattedNumber(`,`, `\.`), formattedNumber(`.`, `,`)}

func formattedNumber(groupMark, decimalMark string) *regexp.Regexp {
	const unit = `[\p{Sc}\p{Zs}%]*`
	return regexp.MustCompile(`^(-?)` + unit + `(-?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[` + groupMark + `'’\p{Zs}]\d{3})+)(?:` +
		decimalMark + `(\d+))?` + unit + `$`)
}

// isFormattedNumber reports whether a field's text is a number in some locale's format. It is no proof, because "1,200" is
// 1200 in one locale and 1.2 in another.
func isFormattedNumber(shown, number string) bool {
	if !plainNumber.MatchString(number) {
		return false
	}
	for _, format := range formattedNumbers {
		if parts := format.FindStringSubmatch(shown); parts != nil {
			whole := nonDigits.ReplaceAllString(parts[3], "")
			if withoutZeros(parts[1]+parts[2]+whole+"."+parts[4]) == withoutZeros(number) {
				return true
			}
		}
	}
	return false
}

var nonDigits = regexp.MustCompile(`\D`)

// withoutZeros drops the zeros at the end of a fraction. Digits are compared as text, since a float would round a long number.
func withoutZeros(number string) string {
	whole, fraction, _ := strings.Cut(number, ".")
	return whole + "." + strings.TrimRight(fraction, "0")
}
