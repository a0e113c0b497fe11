package engine

import (
	"fmt"

	"kasmstar/report"
)

// warnIfUnproven warns if an element has passed has_not or not_text although some of its rows were not searched.
func (c *Call) warnIfUnproven(matches Matches) {
	if matches.Unproven != "" && !c.isGlance {
		c.Warn(report.AbsenceUnsure, fmt.Sprintf("%s matched after a partial search: %s", matches.Target, matches.Unproven), shortenTheList)
	}
}

// FoundWhileLoading reports whether the call's last search was of a page or frame that was still being parsed.
func (c *Call) FoundWhileLoading() bool { return c.matches.Loading }
