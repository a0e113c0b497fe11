package report

import (
	"slices"
	"strconv"
	"strings"
)

// SplitSource parses "file:line:column". A missing number is 0.
func SplitSource(source string) (file string, line, column int) {
	file = source
	for range 2 {
		i := strings.LastIndexByte(file, ':')
		n, err := strconv.Atoi(file[i+1:])
		if i < 0 || err != nil {
			break
		}
		file, line, column = file[:i], n, line
	}
	return file, line, column
}

// FileLine returns a source without its column.
func FileLine(source string) string {
	file, line, _ := SplitSource(source)
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// Headline says where and what failed.
func (f *Failure) Headline() string {
	headline := f.Message
	if f.Action == "fail("+strconv.Quote(headline)+")" {
		headline = f.Action
	} else if !strings.Contains(headline, f.Action) {
		headline = joinText(": ", Shorten(f.Action, 300), headline)
	}
	if where := FileLine(f.Source); !strings.HasPrefix(f.Message, where) {
		headline = joinText(": ", where, headline)
	}
	return headline
}

// Detail is a labelled part of a failure's explanation.
type Detail struct{ Label, Text string }

// Details returns what follows the headline. Evidence paths are prefixed with dir, the scenario's folder,
// which may be "".
func (f *Failure) Details(dir string) []Detail {
	var evidence []string
	for _, file := range f.Evidence {
		evidence = append(evidence, joinText("/", dir, string(file)))
	}
	wanted, seen := f.Wanted, f.Seen
	if f.Diff != "" {
		const maxBytesBesideDiff = 300
		wanted, seen = Shorten(wanted, maxBytesBesideDiff), Shorten(seen, maxBytesBesideDiff)
	}
	all := []Detail{
		{"wanted", wanted}, {"seen", seen}, {"diff", f.Diff}, {"tried", f.Tried}, {"near", strings.Join(f.Near, ", ")},
		{"crash", f.Backtrace},
	}
	if len(f.Stack) > 1 {
		all = append(all, Detail{"stack", strings.Join(slices.Compact(slices.Clone(f.Stack)), "\n")})
	}
	all = append(all, Detail{"services", f.Services}, Detail{"evidence", strings.Join(evidence, ", ")})
	var details []Detail
	for _, d := range all {
		if d.Text != "" {
			details = append(details, d)
		}
	}
	return details
}

// OtherDiffs returns the failures among the reasons that have a diff, apart from the report's own Failure.
func (r *Report) OtherDiffs() []*Failure {
	var others []*Failure
	for _, row := range r.Steps {
		f := row.Failure
		if f == nil || f.Diff == "" || r.Failure != nil && r.Failure.Row == f.Row {
			continue
		}
		// A failure inside a recipe or a step is also that of the rows around it.
		isKnown := slices.ContainsFunc(others, func(other *Failure) bool { return other.Row == f.Row })
		if len(others) < maxReasons && !isKnown && slices.Contains(r.Reasons, f.Reason()) {
			others = append(others, f)
		}
	}
	return others
}

// Explain returns the whole explanation as lines of plain text.
func (f *Failure) Explain(dir string) string {
	var text strings.Builder
	text.WriteString(f.Headline())
	if code := strings.TrimSpace(f.Code); code != "" {
		text.WriteString("\n  > " + code)
	}
	for _, d := range f.Details(dir) {
		label := d.Label + ":" + strings.Repeat(" ", max(len("wanted")-len(d.Label), 0)+1)
		text.WriteString("\n  " + label + strings.ReplaceAll(d.Text, "\n", "\n  "+strings.Repeat(" ", len(label))))
	}
	return text.String()
}

// Reason returns the explanation as one entry of a report's reasons.
func (f *Failure) Reason() string {
	parts := []string{f.Headline()}
	for _, d := range []Detail{{"wanted", f.Wanted}, {"seen", f.Seen}} {
		if d.Text != "" && !strings.Contains(f.Message, d.Text) {
			parts = append(parts, d.Label+": "+d.Text)
		}
	}
	return strings.Join(parts, "; ")
}

// Summary returns the message and what was seen, without the source position.
func (f *Failure) Summary() string {
	if f.Seen == "" || strings.Contains(f.Message, f.Seen) {
		return f.Message
	}
	return f.Message + "; seen: " + f.Seen
}
