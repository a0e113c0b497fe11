package testrail

import (
	"fmt"
	"slices"
	"strings"
)

// Receipt says what became of each result of an export.
type Receipt struct {
	// Results counts those that this export added, and Already those that TestRail had before.
	Results, Already int
	// NotSent has the case of each result that TestRail is known not to have, and InDoubt of each that it may have.
	NotSent, InDoubt []int
	// Unknown lists the cases that the TestRail run does not hold.
	Unknown []int
	// LeftOut counts the runs that were skipped, or name no case.
	LeftOut int
}

func (r Receipt) String() string {
	text := fmt.Sprintf("results sent: %d", r.Results)
	if r.Already > 0 {
		text += fmt.Sprintf("; already in TestRail, and not sent again: %d", r.Already)
	}
	if len(r.InDoubt) > 0 {
		text += fmt.Sprintf("; not known to have arrived: %d (%s)", len(r.InDoubt), caseList(r.InDoubt))
	}
	if len(r.NotSent) > 0 {
		text += fmt.Sprintf("; did not arrive: %d (%s)", len(r.NotSent), caseList(r.NotSent))
	}
	if r.LeftOut > 0 {
		text += fmt.Sprintf("; runs that were skipped or name no case: %d", r.LeftOut)
	}
	if len(r.Unknown) > 0 {
		text += "; not in the TestRail run, and not sent: " + caseList(r.Unknown)
	}
	if len(r.InDoubt)+len(r.NotSent) > 0 {
		text += ". Export again to send only what TestRail lacks"
	}
	return text
}

// caseList names cases once each, and three or more in a row as a range.
func caseList(cases []int) string {
	var names []string
	for rest := slices.Compact(slices.Sorted(slices.Values(cases))); len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length] == rest[0]+length {
			length++
		}
		if length < 3 {
			names, rest = append(names, fmt.Sprintf("C%d", rest[0])), rest[1:]
		} else {
			names, rest = append(names, fmt.Sprintf("C%d to C%d", rest[0], rest[length-1])), rest[length:]
		}
	}
	return strings.Join(names, ", ")
}
