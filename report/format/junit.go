package format

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"kasmstar/report"
)

type junitTotals struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	File string `xml:"file,attr,omitempty"`
	junitTotals
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name       string           `xml:"name,attr"`
	Class      string           `xml:"classname,attr"`
	Time       string           `xml:"time,attr"`
	Properties *junitProperties `xml:"properties"`
	Results    []junitResult
	Output     string `xml:"system-out,omitempty"`
}

type junitProperties struct {
	All []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// junitResult is a failure, an error or a skip, of the final attempt or an earlier one.
type junitResult struct {
	XMLName xml.Name
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
	Stack   string `xml:"stackTrace,omitempty"`
}

// JUnit writes a summary as JUnit XML, with a suite for each file. Evidence paths are prefixed with dir, the
// output folder.
func JUnit(w io.Writer, summary *report.Summary, dir string) error {
	scenarios := summary.Scenarios
	if len(scenarios) == 0 && summary.Shard == nil {
		// CI systems would treat a file with no test case as a pass.
		scenarios = []report.Scenario{{Name: "no scenario", Verdict: report.TestError, Reasons: []string{summary.Error}}}
	}
	var files []string
	byFile := map[string][]report.Scenario{}
	for _, s := range scenarios {
		if byFile[s.File] == nil {
			files = append(files, s.File)
		}
		byFile[s.File] = append(byFile[s.File], s)
	}
	run := junitRun{Name: "kasmstar"}
	run.junitTotals, _ = totals(scenarios)
	for _, file := range files {
		suite := junitSuite{Name: Printable(cmp.Or(file, "kasmstar")), File: Printable(file)}
		suite.junitTotals, suite.Skipped = totals(byFile[file])
		for _, s := range byFile[file] {
			suite.Cases = append(suite.Cases, testCase(&s, path.Join(dir, s.Name)))
		}
		run.Suites = append(run.Suites, suite)
	}
	text, err := xml.MarshalIndent(run, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func totals(scenarios []report.Scenario) (t junitTotals, skipped int) {
	counts := map[string]int{}
	var seconds float64
	for i := range scenarios {
		counts[resultElement(&scenarios[i])]++
		seconds += scenarios[i].DurationS
	}
	return junitTotals{len(scenarios), counts["failure"], counts["error"], fmt.Sprintf("%.3f", seconds)}, counts["skipped"]
}

// resultElement returns the name of the element that holds a scenario's result, or "" for a pass. A passing verdict is
// not enough for a pass: a task may have missed its goal, and a check may have gone unjudged.
func resultElement(s *report.Scenario) string {
	switch {
	case s.Verdict == report.AppFailed:
		return "failure"
	case !s.Verdict.Passes():
		return "error"
	case s.Result == report.NoSuccess:
		return "failure"
	case s.Skipped() || s.Result == report.Result(report.Blocked):
		return "skipped"
	}
	return ""
}

// attachmentMark names a file for Jenkins and GitLab to show. Jenkins copies any
// path that follows it in system-out, so an app's own text must not hold it.
const attachmentMark = "[[ATTACHMENT|"

func testCase(s *report.Scenario, dir string) junitCase {
	class := strings.Trim(strings.ReplaceAll(strings.TrimSuffix(s.File, ".star"), "/", "."), ".")
	c := junitCase{Name: Printable(s.Name), Class: Printable(cmp.Or(class, "kasmstar")), Time: fmt.Sprintf("%.3f", s.DurationS)}
	final := junitResult{Type: string(s.Outcome), Message: headline(s.Reasons), Text: Printable(explanation(s, dir))}
	retryPrefix := "rerun"
	var output []string
	switch final.XMLName.Local = resultElement(s); final.XMLName.Local {
	case "skipped":
		final.Type = "" // the text stays, because GitLab shows the text and not the message
	case "":
		retryPrefix, output = "flaky", []string{final.Text}
	}
	if s.Result == report.NoSuccess && s.Verdict.Passes() {
		final.Type = string(s.Result)
	}
	for _, warning := range s.Warnings {
		output = append(output, Printable(warning.Explain()))
	}
	c.Output = strings.ReplaceAll(strings.TrimSpace(strings.Join(output, "\n")), attachmentMark, "[[ATTACHMENT |")
	if final.XMLName.Local != "" {
		c.Results = append(c.Results, final)
	}
	for _, a := range s.Earlier {
		kind := "Failure"
		if !s.Verdict.Passes() && a.Verdict == report.TestError {
			kind = "Error"
		}
		c.Results = append(c.Results, junitResult{
			XMLName: xml.Name{Local: retryPrefix + kind}, Type: string(a.Verdict), Message: headline(a.Reasons),
			Stack: Printable(strings.Join(a.Reasons, "\n") + "\nevidence: " + path.Join(dir, string(a.Folder))),
		})
	}
	if s.Screenshot != "" {
		// Jenkins reads the mark only on a line of its own.
		c.Output = strings.TrimSpace(c.Output + "\n" + Printable(attachmentMark+path.Join(dir, string(s.Screenshot))+"]]"))
	}
	c.Properties = testRailProperties(s, dir)
	return c
}

// testRailProperties returns what TestRail's trcli reads. The JUnit schema has
// no place for them, so a scenario that names no TestRail case gets none.
func testRailProperties(s *report.Scenario, dir string) *junitProperties {
	if len(s.TestRail) == 0 {
		return nil
	}
	ids := make([]string, len(s.TestRail))
	for i, id := range s.TestRail {
		ids[i] = fmt.Sprintf("C%d", id)
	}
	all := []junitProperty{{"test_id", strings.Join(ids, ", ")}}
	for _, step := range s.Steps {
		status := step.Outcome
		if status == report.Blocked || status == report.NeverReached {
			status = "untested"
		}
		all = append(all, junitProperty{"testrail_result_step", Printable(string(status) + ":" + step.Name)})
	}
	if s.Screenshot != "" {
		all = append(all, junitProperty{"testrail_attachment", Printable(path.Join(dir, string(s.Screenshot)))})
	}
	return &junitProperties{all}
}

func headline(reasons []string) string {
	if len(reasons) == 0 {
		return ""
	}
	return Printable(reasons[0])
}

// explanation gives the failure in full, and then the other reasons.
func explanation(s *report.Scenario, dir string) string {
	if s.Failure == nil {
		return strings.Join(s.OtherReasons(), "\n")
	}
	return strings.Join(append([]string{s.Failure.Explain(dir)}, s.OtherReasons()...), "\n")
}
