package format

import (
	"io"
	"path"
	"strings"

	"kasmstar/report"
)

// JobSummary writes the Markdown that GitHub Actions shows on a run's page.
func JobSummary(w io.Writer, summary *report.Summary, dir string) error {
	// GitHub discards a summary that is over 1 MiB.
	const maxListed, maxExplained, maxExplanationBytes = 200, 20, 4000
	var d document
	title := "kasmstar: " + escape(summary.Verdict)
	if shard := summary.Shard; shard != nil {
		title += " (shard " + number(shard.Index) + "/" + number(shard.Count) + ")"
	}
	d.section(title)
	d.paragraph(escape(summary.Tally() + " in " + Seconds(summary.DurationS)))
	d.paragraph(escape(summary.Error))

	var listed []report.Scenario
	for _, verdict := range []report.Verdict{report.AppFailed, report.TestError, report.PassWithConcerns, report.Pass} {
		for _, s := range summary.Scenarios {
			if s.Verdict == verdict && len(listed) < maxListed {
				listed = append(listed, s)
			}
		}
	}
	table(&d, []markup{"Scenario", "Verdict", "Result", "Time", "Why"}, listed, func(s report.Scenario) []markup {
		why := report.Shorten(headline(s.Reasons), 300)
		return []markup{escape(s.Name), escape(s.Outcome), escape(s.Result), escape(Seconds(s.DurationS)), escape(why)}
	})
	if more := len(summary.Scenarios) - len(listed); more > 0 {
		d.paragraph(number(more) + " more are in summary.json.")
	}
	for _, s := range listed[:min(len(listed), maxExplained)] {
		if !s.Verdict.Passes() {
			d.paragraph("### " + escape(s.Name))
			d.block(strings.TrimSpace(report.Shorten(explanation(&s, path.Join(dir, s.Name)), maxExplanationBytes) + "\n\n" + s.Rerun))
		}
	}
	var warnings []report.Warning
	for _, s := range listed {
		warnings = append(warnings, s.Warnings...)
	}
	d.warnings(warnings[:min(len(warnings), maxListed)])
	_, err := io.WriteString(w, d.String())
	return err
}
