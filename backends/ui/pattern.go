package ui

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Pattern is a name as a scenario gives it: plain text, or a regular
// expression that is searched for in the normalized text.
type Pattern struct {
	Text   string
	Regexp *regexp.Regexp
}

// Plain makes a pattern of plain text.
func Plain(text string) Pattern { return Pattern{Text: text} }

var typography = strings.NewReplacer("…", "...", "’", "'")

// Normalize returns text as it is compared: in NFC, trimmed, with white space
// folded, without invisible characters, and with typographic ellipses and apostrophes made plain.
func Normalize(text string) string {
	if isNormalizedASCII(text) {
		return text
	}
	return fold(WithoutInvisible(text))
}

func fold(text string) string {
	return strings.Join(strings.Fields(typography.Replace(norm.NFC.String(text))), " ")
}

// isNormalizedASCII reports whether text is ASCII that Normalize would not change. It is a fast path for most names.
func isNormalizedASCII(text string) bool {
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return false
		}
	}
	return true
}

// Equals reports whether the whole text matches.
func (p Pattern) Equals(text string) bool {
	if p.Regexp != nil {
		// The expression may spell out the invisible characters.
		return p.Regexp.MatchString(Normalize(text)) || strings.ContainsFunc(text, MayBeInvisible) && p.Regexp.MatchString(fold(text))
	}
	return Normalize(text) == Normalize(p.Text)
}

// OccursIn reports whether some part of the text matches.
func (p Pattern) OccursIn(text string) bool {
	if p.Regexp != nil {
		return p.Equals(text)
	}
	return strings.Contains(Normalize(text), Normalize(p.Text))
}

// MatchesGlob reports whether the whole text matches the pattern read as a glob.
func (p Pattern) MatchesGlob(text string) bool { return p.Glob().MatchString(Normalize(text)) }

// Glob compiles the pattern as a glob, in which * is any run of characters and ? is
// any one. Every other character is literal, because titles and URLs often contain
// brackets and slashes.
func (p Pattern) Glob() *regexp.Regexp {
	if p.Regexp != nil {
		return p.Regexp
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(Normalize(p.Text), "\ufffd"))
	return regexp.MustCompile("^" + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(quoted) + "$")
}

// String returns the pattern as a scenario writes it.
func (p Pattern) String() string {
	if p.Regexp != nil {
		return "re.compile(" + Quote(p.Regexp.String()) + ")"
	}
	return Quote(p.Text)
}
