package format

import (
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"kasmstar/report"
)

// Annotations writes the workflow commands that make GitHub Actions mark each
// failure and warning at its line. dir is the output folder and workspace the checkout.
func Annotations(w io.Writer, summary *report.Summary, dir, workspace string) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var text strings.Builder
	annotate := func(level, title, source, message string) {
		file, line, column := report.SplitSource(source)
		fmt.Fprintf(&text, "::%s file=%s", level, property.Replace(Printable(inWorkspace(file, workspace))))
		if line > 0 {
			fmt.Fprintf(&text, ",line=%d", line)
		}
		if column > 0 {
			fmt.Fprintf(&text, ",col=%d", column)
		}
		fmt.Fprintf(&text, ",title=%s::%s\n", property.Replace(Printable(title)), data.Replace(Printable(message)))
	}
	for i := range summary.Scenarios {
		s := &summary.Scenarios[i]
		for _, warning := range s.Warnings {
			annotate("warning", s.Name+": "+string(warning.Code), warning.Source(), warning.Message+"\ntry: "+warning.Try)
		}
		if s.Verdict == report.Pass || s.Code == report.NotStarted {
			continue
		}
		level, title := "error", s.Name+": "+string(s.Outcome)
		if s.Verdict.Passes() {
			level = "warning"
		}
		if s.Failure != nil {
			annotate(level, title, userSource(s), s.Failure.Explain(path.Join(dir, s.Name)))
		}
		for _, reason := range s.OtherReasons() {
			source, _, _ := strings.Cut(reason, ": ")
			if file, line, _ := report.SplitSource(source); line == 0 || strings.HasPrefix(file, "@") {
				source = s.File
			}
			annotate(level, title, source, reason)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// userSource returns the innermost source position of a failure that is in the user's own files.
func userSource(s *report.Scenario) string {
	source := s.Failure.Source
	for i := len(s.Failure.Stack) - 1; i >= 0 && strings.HasPrefix(source, "@"); i-- {
		if end := strings.LastIndex(s.Failure.Stack[i], " in "); end >= 0 {
			source = s.Failure.Stack[i][:end]
		}
	}
	if source == "" || strings.HasPrefix(source, "@") {
		return s.File
	}
	return source
}

func inWorkspace(file, workspace string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		if relative, err := filepath.Rel(workspace, absolute); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return file
}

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
