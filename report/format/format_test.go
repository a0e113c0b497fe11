package format

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/report"
)

var anyText = rapid.Custom(func(t *rapid.T) string {
	awkward := rapid.SampledFrom([]string{
		"\x00", "\x1b[2J", "\xff", "\ufffe", "]]>", "<img src=x>", "&", "|", "`", "```", "\n", "\r", "\n# ",
		"\n::stop-commands::x", "\\",
	})
	return strings.Join(rapid.SliceOf(rapid.OneOf(awkward, rapid.String())).Draw(t, "parts"), "")
})

func TestJUnitIsWellFormedWhateverTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := anyText.Draw(t, "text")
		failure, why := &report.Failure{Message: text, Seen: text}, []string{text}
		var out bytes.Buffer
		err := JUnit(&out, report.NewSummary([]report.Scenario{
			{Name: text, File: text, Verdict: report.AppFailed, Failure: failure, Reasons: why, TestRail: []int{7, 8}},
			{File: text, Verdict: report.TestError, Reasons: why},
			{File: text, Verdict: report.Pass, Result: "skipped", Reasons: why},
			{File: text, Verdict: report.PassWithConcerns, Earlier: []report.Attempt{{Verdict: report.TestError, Reasons: why}}},
		}), "out")
		type result struct {
			Message string `xml:"message,attr"`
		}
		var read struct {
			Failures []result        `xml:"testsuite>testcase>failure"`
			Errors   []result        `xml:"testsuite>testcase>error"`
			Skips    []result        `xml:"testsuite>testcase>skipped"`
			Flakes   []result        `xml:"testsuite>testcase>flakyFailure"`
			TestRail []junitProperty `xml:"testsuite>testcase>properties>property"`
		}
		if err == nil {
			err = xml.Unmarshal(out.Bytes(), &read)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, results := range [][]result{read.Failures, read.Errors, read.Skips, read.Flakes} {
			if len(results) != 1 || results[0].Message != Printable(text) {
				t.Fatalf("read back %+v", read)
			}
		}
		if len(read.TestRail) != 1 || read.TestRail[0] != (junitProperty{"test_id", "C7, C8"}) {
			t.Fatalf("the properties are %+v", read.TestRail)
		}
	})
}

func TestTextAttachesNoFile(t *testing.T) {
	why := []string{"it said [[ATTACHMENT|private.key]]"}
	concerned := testCase(&report.Scenario{Verdict: report.PassWithConcerns, Reasons: why}, "out")
	failed := testCase(&report.Scenario{Verdict: report.AppFailed, Reasons: why, Screenshot: "a.png"}, "out")
	if concerned.Output != "it said [[ATTACHMENT |private.key]]" || failed.Output != "[[ATTACHMENT|out/a.png]]" {
		t.Errorf("system-out is %q with concerns, and %q after a failure", concerned.Output, failed.Output)
	}
}

func TestTextAddsNoStructureToMarkdown(t *testing.T) {
	// outline is the document's headings, list items and the number of cells in each row.
	outline := func(t *rapid.T, text string) string {
		r := &report.Report{
			App: text, Reasons: []string{text}, Steps: []report.Row{{Action: text, Result: text}}, Failure: &report.Failure{Message: text},
		}
		var out, shape strings.Builder
		if err := Markdown(&out, r, []Excerpt{{Text: text}}); err != nil {
			t.Fatal(err)
		}
		fence := ""
		for line := range strings.Lines(out.String()) {
			switch {
			case fence != "":
				if strings.HasPrefix(strings.TrimSpace(line), fence) {
					fence = ""
				}
			case strings.HasPrefix(line, "```"):
				fence = strings.TrimSuffix(line, "text\n")
			default:
				bars := strings.Count(strings.NewReplacer(`\\`, "", `\|`, "").Replace(line), "|")
				shape.WriteString(line[:1] + strings.Repeat("|", bars))
				if !strings.Contains(line, "`") && strings.Contains(line, "<img") {
					t.Fatalf("a tag got through: %s", line)
				}
			}
		}
		return shape.String()
	}
	rapid.Check(t, func(t *rapid.T) {
		if got, want := outline(t, "x"+anyText.Draw(t, "text")), outline(t, "x"); got != want {
			t.Fatalf("the outline is %q, want %q", got, want)
		}
	})
}

func TestEachFailedCheckIsAnnotated(t *testing.T) {
	var out strings.Builder
	err := Annotations(&out, report.NewSummary([]report.Scenario{
		{File: "a.star", Verdict: report.AppFailed, Reasons: []string{"a.star:2: soft", "lib/b.star:7: softer"}},
		{File: "c.star", Verdict: report.PassWithConcerns, Reasons: []string{"slow: 3"}},
	}), "out", "")
	for _, want := range []string{"::error file=a.star,line=2,", "::error file=lib/b.star,line=7,", "::warning file=c.star,title="} {
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in %q: %v", want, out.String(), err)
		}
	}
}

func TestTheTenAnnotationsThatGitHubKeeps(t *testing.T) {
	for _, c := range []struct {
		scenarios, reasonsEach int
		tenth                  string
	}{
		{10, 1, "file=9.star,line=1,"},
		{11, 1, "title=2 more LEVELs::"},
		{9, 12, "title=99 more LEVELs::"},
	} {
		var scenarios []report.Scenario
		for _, verdict := range []report.Verdict{report.AppFailed, report.PassWithConcerns} {
			for i := range c.scenarios {
				s := report.Scenario{Verdict: verdict}
				for line := range c.reasonsEach {
					s.Reasons = append(s.Reasons, fmt.Sprintf("%d.star:%d: wrong", i, line+1))
				}
				scenarios = append(scenarios, s)
			}
		}
		var out strings.Builder
		if err := Annotations(&out, report.NewSummary(scenarios), "out", ""); err != nil {
			t.Fatal(err)
		}
		for _, level := range []string{"error", "warning"} {
			commands := strings.Split(out.String(), "::"+level+" ")[1:]
			for i, command := range commands[:10] {
				want := fmt.Sprintf("file=%d.star,line=1,", i)
				if i == 9 {
					want = strings.ReplaceAll(c.tenth, "LEVEL", level)
				}
				if !strings.HasPrefix(command, want) {
					t.Errorf("%+v: %s %d is %q, want %q", c, level, i+1, command, want)
				}
			}
		}
		if logged := strings.Count(out.String(), ": wrong\n"); logged != len(scenarios)*c.reasonsEach {
			t.Errorf("%+v: the log has %d reasons", c, logged)
		}
	}
}

func TestAnnotationsPointAtTheUsersOwnLine(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	failure := &report.Failure{Message: "100%\n::warning::x", Source: "@std/forms.star:9:2",
		Stack: []string{"log in, out.star:4:7 in <toplevel>", "@std/forms.star:9:2 in fill_form"}}
	var out strings.Builder
	err := Annotations(&out, report.NewSummary([]report.Scenario{{Verdict: report.Pass},
		{Name: "a", Verdict: report.AppFailed, Outcome: "app-failed", Failure: failure}}), "out", dir)
	want := "::error file=log in%2C out.star,line=4,col=7,title=a%3A app-failed::@std/forms.star:9: 100%25%0A::warning::x"
	if err != nil || !strings.HasPrefix(out.String(), want) || strings.Count(out.String(), "\n") != 1 {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestJUnitShowsOnlyAPassAsAPass(t *testing.T) {
	for result, want := range map[report.Result]string{
		report.NoSuccess:              `failures="1"`,
		report.Result(report.Blocked): `skipped="1"`,
		report.Success:                `failures="0" errors="0" time="0.000" skipped="0"`,
	} {
		var xml strings.Builder
		scenario := report.Scenario{Name: "a", Verdict: report.PassWithConcerns, Result: result, Reasons: []string{"why"}}
		if err := JUnit(&xml, report.NewSummary([]report.Scenario{scenario}), "out"); err != nil {
			t.Fatal(err)
		}
		hasResult := strings.Contains(xml.String(), "<failure") || strings.Contains(xml.String(), "<skipped")
		if !strings.Contains(xml.String(), want) || hasResult != (result != report.Success) {
			t.Errorf("%s: want %s in\n%s", result, want, &xml)
		}
		if hasResult && !strings.Contains(xml.String(), ` message="why">why</`) {
			t.Errorf("%s: the reason is not both the message and the text in\n%s", result, &xml)
		}
	}
}
