package folder

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// maxNameBytes leaves room for a numeric suffix within any file system's limit.
const maxNameBytes = 160

// SafeName returns a name as one path element that is not hidden, and that other
// systems and CI artifact stores accept too.
func SafeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, strings.TrimSpace(name))
	if len(name) > maxNameBytes {
		name = strings.ToValidUTF8(name[:maxNameBytes], "")
	}
	return cmp.Or(strings.Trim(name, ". "), "scenario")
}

// Names assigns unique folder names to scenarios. Its zero value is ready to use.
type Names struct {
	// taken is keyed in lower case, because the folder may be unpacked on a case-insensitive file system.
	taken map[string]bool
	// last holds the latest number that was added to each name.
	last map[string]int
}

// Take returns a safe name like the one wanted, which it never returns again.
func (n *Names) Take(wanted string) string {
	n.reserve(DoneFile, SummaryFile, JUnitFile, PageFile, TraceFile, ReportFile, FailedFile)
	name := SafeName(wanted)
	stem := strings.ToValidUTF8(name[:min(len(name), maxNameBytes-10)], "")
	for n.taken[strings.ToLower(name)] {
		n.last[stem] = max(n.last[stem], 1) + 1
		name = fmt.Sprintf("%s~%d", stem, n.last[stem])
	}
	n.reserve(name)
	return name
}

func (n *Names) reserve(names ...string) {
	if n.taken == nil {
		n.taken, n.last = map[string]bool{}, map[string]int{}
	}
	for _, name := range names {
		n.taken[strings.ToLower(name)] = true
	}
}
