package core

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

// formatSpec is a parsed specification in Python's format mini-language.
type formatSpec struct {
	fill, align, sign, grouping, verb string
	width, precision                  int // precision is -1 when unset
}

var formatSpecType = decl.Type{Name: "format spec", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	_, err := parseFormatSpec(decl.TextOf(value))
	return err
}}

var formatSpecRegexp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(.)?([<>^=]))?([-+ ])?(0)?(\d{1,4})?([,_])?(?:\.(\d{1,3}))?([sdfegxXob%])?$`)
})

func parseFormatSpec(text string) (formatSpec, error) {
	m := formatSpecRegexp().FindStringSubmatch(text)
	if m == nil {
		return formatSpec{}, fmt.Errorf(`%q is not a format spec: write one such as ".2f", "03d" or ">8"`, text)
	}
	spec := formatSpec{fill: m[1], align: m[2], sign: strings.TrimPrefix(m[3], "-"), grouping: m[6], verb: m[8], precision: -1}
	if m[4] != "" {
		spec.fill, spec.align = cmp.Or(spec.fill, "0"), cmp.Or(spec.align, "=")
	}
	spec.width, _ = strconv.Atoi(m[5])
	if m[7] != "" {
		spec.precision, _ = strconv.Atoi(m[7])
	}
	return spec, nil
}

func formatValue(value starlark.Value, specText string) (string, error) {
	spec, err := parseFormatSpec(specText)
	if err != nil {
		return "", err
	}
	if _, isNumber := starlark.AsFloat(value); !isNumber || spec.verb == "s" {
		if spec.verb != "" && spec.verb != "s" {
			return "", fmt.Errorf("%q is for a number, and got a %s", specText, value.Type())
		}
		text := []rune(kit.JoinValues(starlark.Tuple{value}, ""))
		if spec.precision >= 0 {
			text = text[:min(len(text), spec.precision)]
		}
		return spec.pad("", string(text), "<"), nil
	}
	digits, err := spec.digits(value)
	sign := spec.sign
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		sign, digits = "-", rest
	}
	return spec.pad(sign, groupThousands(strings.TrimPrefix(digits, "+"), spec.grouping), ">"), err
}

func (s formatSpec) digits(number starlark.Value) (string, error) {
	f, _ := starlark.AsFloat(number)
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch s.verb {
	case "":
		if s.precision < 0 {
			return number.String(), nil
		}
		return strconv.FormatFloat(f, 'g', max(1, precision), 64), nil
	case "f", "e", "g":
		return strconv.FormatFloat(f, s.verb[0], precision, 64), nil
	case "%":
		return strconv.FormatFloat(f*100, 'f', precision, 64) + "%", nil
	}
	whole, isInt := number.(starlark.Int)
	if !isInt {
		return "", fmt.Errorf("%q is for an int, and got the float %s", s.verb, number)
	}
	return fmt.Sprintf("%"+s.verb, whole.BigInt()), nil
}

// groupThousands inserts a separator between the thousands of a number's leading digits.
func groupThousands(digits, separator string) string {
	end := len(digits) - len(strings.TrimLeft(digits, "0123456789"))
	for at := end - 3; at > 0 && separator != ""; at -= 3 {
		digits = digits[:at] + separator + digits[at:]
	}
	return digits
}

func (s formatSpec) pad(sign, text, defaultAlign string) string {
	padding := max(0, s.width-utf8.RuneCountInString(sign+text))
	fill := func(n int) string { return strings.Repeat(cmp.Or(s.fill, " "), n) }
	switch cmp.Or(s.align, defaultAlign) {
	case "<":
		return sign + text + fill(padding)
	case "^":
		return fill(padding/2) + sign + text + fill(padding-padding/2)
	case "=":
		return sign + fill(padding) + text
	}
	return fill(padding) + sign + text
}
