package core

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

func FuzzFormatSpec(f *testing.F) {
	f.Add("+08,d", int64(-1234))
	f.Add("é^12_", int64(1234567))
	f.Fuzz(func(t *testing.T, text string, n int64) {
		got, err := formatValue(starlark.MakeInt64(n), text)
		if err != nil {
			return
		}
		spec, _ := parseFormatSpec(text)
		if utf8.RuneCountInString(got) < spec.width {
			t.Errorf("format(%d, %q) is %q, which is too narrow", n, text, got)
		}
		digits := strings.TrimPrefix(strconv.FormatInt(n, 10), "-")
		if spec.verb == "d" && !strings.Contains(strings.NewReplacer(",", "", "_", "").Replace(got), digits) {
			t.Errorf("format(%d, %q) is %q, which lacks its digits", n, text, got)
		}
	})
}
