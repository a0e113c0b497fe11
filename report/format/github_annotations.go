package format

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/report"
)

// maxAnnotations is how many annotations of each level GitHub keeps for a step. It shows later ones only in the log.
const maxAnnotations = 10

type annotation struct {
	level, title, source, message string
	// rank is how many annotations of the same level its scenario has before it.
	rank int
}

// Annotations writes the workflow commands that make GitHub Actions mark each
// failure and warning at its line. dir is the output folder and workspace the checkout.
func Annotations(w io.Writer, summary *report.Summary, dir, workspace string) error {
	byLevel := map[string][]annotation{}
	for i := range summary.Scenarios {
		ranks := map[string]int{}
		for _, a := range annotationsOf(&summary.Scenarios[i], dir) {
			a.rank = ranks[a.level]
			ranks[a.level]++
			byLevel[a.level] = append(byLevel[a.level], a)
		}
	}
	var text strings.Builder
	for _, level := range []string{"error", "warning"} {
		for _, a := range prioritise(byLevel[level]) {
			text.WriteString(a.command(workspace))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func annotationsOf(s *report.Scenario, dir string) (all []annotation) {
	add := func(level, title, source, message string) {
		all = append(all, annotation{level: level, title: s.Name + ": " + title, source: source, message: message})
	}
	for _, warning := range s.Warnings {
		add("warning", string(warning.Code), warning.Source(), warning.Message+"\ntry: "+warning.Try)
	}
	if s.Verdict == report.Pass || s.Code == report.NotStarted {
		return all
	}
	level := "error"
	if s.Verdict.Passes() {
		level = "warning"
	}
	if s.Failure != nil {
		add(level, string(s.Outcome), userSource(s), s.Failure.Explain(path.Join(dir, s.Name)))
	}
	for _, reason := range s.OtherReasons() {
		source, _, _ := strings.Cut(reason, ": ")
		if file, line, _ := report.SplitSource(source); line == 0 || strings.HasPrefix(file, "@") {
			source = s.File
		}
		add(level, string(s.Outcome), source, reason)
	}
	return all
}

// prioritise orders one level's annotations so that each scenario gets one before any gets a second. If GitHub will not keep
// them all, the last one that it keeps counts the rest.
func prioritise(all []annotation) []annotation {
	slices.SortStableFunc(all, func(a, b annotation) int { return cmp.Compare(a.rank, b.rank) })
	if len(all) <= maxAnnotations {
		return all
	}
	const shown = maxAnnotations - 1
	level, rest := all[0].level, len(all)-shown
	return slices.Insert(all, shown, annotation{
		level: level, title: fmt.Sprintf("%d more %ss", rest, level),
		message: fmt.Sprintf("GitHub shows only %d %ss for a step. The other %d are in this step's log.", maxAnnotations, level, rest),
	})
}

func (a annotation) command(workspace string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var place string
	file, line, column := report.SplitSource(a.source)
	if file != "" {
		place = "file=" + property.Replace(Printable(inWorkspace(file, workspace))) + ","
	}
	if line > 0 {
		place += fmt.Sprintf("line=%d,", line)
	}
	if column > 0 {
		place += fmt.Sprintf("col=%d,", column)
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", a.level, place, property.Replace(Printable(a.title)), data.Replace(Printable(a.message)))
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
