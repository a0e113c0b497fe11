package decl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kasmstar/report"
)

// Warning is a report.Warning that has no position yet.
type Warning struct {
	Code         report.WarningCode
	Message, Try string
}

// IsFalseWord reports whether a text, which Starlark counts as true, says no.
func IsFalseWord(text string) bool {
	return slices.Contains([]string{"false", "no", "off", "0", "none", "null", "undefined"}, strings.ToLower(strings.TrimSpace(text)))
}

const (
	cssTag       = `(?:a|button|div|form|h[1-6]|img|input|label|li|ol|p|section|select|span|table|tbody|td|textarea|tr|ul)`
	cssQualifier = `(?:[#.][a-zA-Z_][\w-]*|\[[a-z][\w-]*[~|^$*]?=[^\]]+\]|\[(?:data|aria)-[\w-]+\])`
	cssCompound  = cssTag + `?` + cssQualifier + `+(?::[a-z-]+(?:\(.*\))?)*`
)

var (
	cssSelector = sync.OnceValue(func() *regexp.Regexp {
		combinator := `(?:\s*[>+~,]\s*|\s+)`
		return regexp.MustCompile(`^(?:css=.+|(?:` + cssTag + combinator + `)*` + cssCompound +
			`(?:` + combinator + `(?:` + cssTag + `|` + cssCompound + `))*)$`)
	})
	xpathSelector = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:xpath=.+|\(?\.?//(?:\*|[a-z][a-z0-9]*)(?:[\[/)].*)?)$`)
	})
	// fileName matches what would otherwise pass for a tag with a class, such as table.csv.
	fileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+\.(?:\w{1,3}|docx|html|jpeg|json|xlsx|yaml)$`) })
)

// SelectorWarning returns the warning about a name that must be absent and looks like a selector, or nil.
func SelectorWarning(name string) *Warning {
	var try string
	switch prefix, rest, _ := strings.Cut(name, "="); {
	case prefix == "text" && rest != "":
		try = fmt.Sprintf("by.text(%q)", strings.Trim(rest, `"'`))
	case xpathSelector().MatchString(name):
		try = fmt.Sprintf("by.xpath(%q)", strings.TrimPrefix(name, "xpath="))
	case cssSelector().MatchString(name) && !fileName().MatchString(name):
		try = fmt.Sprintf("by.css(%q)", strings.TrimPrefix(name, "css="))
	default:
		return nil
	}
	message := fmt.Sprintf("%q looks like a selector, but is matched as plain text, so it is always absent", name)
	return &Warning{Code: report.AbsenceUnsure, Message: message, Try: try}
}
