package format

import (
	"fmt"
	"io"
	"strings"
	"time"

	"kasmstar/report"
)

// Excerpt is the end of a log.
type Excerpt struct {
	Log  report.Log
	Text string
}

// Markdown writes report.md.
func Markdown(w io.Writer, r *report.Report, excerpts []Excerpt) error {
	var d document
	d.verdict(r)
	d.warnings(r.Warnings)
	d.findings(r)
	d.probes(r)
	d.accessibility(r)
	d.plan(r.Plan)
	d.browser(r.CDP)
	d.people(r)
	d.visual(r)
	d.transcript(r)
	d.steps(r)
	d.diagnosis(r)
	if len(excerpts) > 0 {
		d.section("Log excerpts")
	}
	for _, excerpt := range excerpts {
		d.paragraph(escape(excerpt.Log.Name) + " (" + link(excerpt.Log.File) + ")")
		d.block(excerpt.Text)
	}
	d.timings(r)
	_, err := io.WriteString(w, strings.TrimRight(d.String(), "\n")+"\n")
	return err
}

func (d *document) verdict(r *report.Report) {
	d.paragraph("# " + escape(report.Shorten(r.App, 100)))
	verdict := "**Verdict: " + escape(r.Verdict) + "**"
	if string(r.Outcome) != string(r.Verdict) {
		verdict += " (" + escape(r.Outcome) + ")"
	}
	d.paragraph(verdict)
	d.list(r.Reasons)
	d.section("Run")
	if r.Run.Attempts > 1 {
		d.paragraph("This is attempt " + number(r.Run.Attempts) + ".")
	}
	d.facts(fact{"Scenario", escape(r.Run.Name)}, fact{"File", escape(r.Run.File)}, fact{"Type", escape(r.Run.Type)},
		fact{"State", escape(r.Run.State)}, fact{"Result", escape(r.Run.Result)}, fact{"Stopped by", escape(r.Run.StoppedBy)},
		fact{"Started", escape(r.Run.Started.Format(time.RFC3339))}, fact{"Tags", escape(strings.Join(r.Run.Tags, ", "))},
		fact{"Environment", escape(r.Run.Env)}, fact{"Build", escape(r.Run.Build + " " + r.Run.BuildURL)})
	table(d, []markup{"Earlier attempt", "Verdict", "Reasons"}, r.Earlier, func(a report.Attempt) []markup {
		return []markup{link(a.Folder + "/report.md"), escape(a.Verdict), escape(strings.Join(a.Reasons, "\n"))}
	})
}

func (d *document) warnings(warnings []report.Warning) {
	const maxBytes = 500
	if len(warnings) > 0 {
		d.section("Warnings")
	}
	table(d, []markup{"Code", "Where", "Warning", "Try"}, warnings, func(w report.Warning) []markup {
		where := escape(w.Source())
		if w.Line == 0 {
			where = "row " + number(w.Row)
		}
		return []markup{code(w.Code), where, escape(report.Shorten(w.Message, maxBytes)), escape(report.Shorten(w.Try, maxBytes))}
	})
}

func (d *document) findings(r *report.Report) {
	if len(r.Groups)+len(r.Checks) > 0 {
		d.section("Checks")
	}
	table(d, []markup{"Step", "Outcome", "Reason"}, r.Groups, func(g report.Group) []markup {
		return []markup{escape(g.Name), escape(g.Outcome), escape(g.Reason)}
	})
	var others []report.Check
	for _, c := range r.Checks {
		if c.Outcome != report.Passed {
			others = append(others, c)
		}
	}
	if len(r.Checks) > 0 {
		d.paragraph(number(len(r.Checks)-len(others)) + " of " + number(len(r.Checks)) + " checks passed.")
	}
	table(d, []markup{"Check", "Outcome", "Step", "Detail"}, others, func(c report.Check) []markup {
		return []markup{escape(c.Name), escape(c.Outcome), escape(c.Group), escape(c.Detail)}
	})
	if len(r.Bugs) > 0 {
		d.section("Bugs")
	}
	table(d, []markup{"#", "Severity", "Title", "Detail"}, r.Bugs, func(b report.Bug) []markup {
		title := escape(b.Title)
		if b.Attempt > 0 {
			title += " (in attempt " + number(b.Attempt) + ")"
		}
		return []markup{number(b.ID), escape(b.Severity), title, escape(b.Detail)}
	})
}

func (d *document) probes(r *report.Report) {
	d.section("Probes")
	d.facts(fact{"Boot", escape(r.Probes.Boot)}, fact{"Process", escape(r.Probes.Process)}, fact{"Window", escape(r.Probes.Window)})
}

func (d *document) accessibility(r *report.Report) {
	if r.ATSPI == nil && len(r.ATSPIActions) == 0 {
		return
	}
	d.section("Accessibility (AT-SPI)")
	if probe := r.ATSPI; probe != nil {
		d.facts(fact{"Status", escape(probe.Status)}, fact{"Application", escape(probe.AppName)}, fact{"Nodes", number(probe.AppNodeCount)},
			fact{"Switched on by this run", yesNo(probe.EnabledByAgent)}, fact{"Error", escape(probe.Error)})
	}
	headings := []markup{"Row", "Asked for", "Matched", "Role", "Method", "Worked", "Note"}
	table(d, headings, r.ATSPIActions, func(a report.ATSPIAction) []markup {
		return []markup{
			number(a.Step), code(a.Request), escape(a.Matched), escape(a.Role), escape(a.Method), yesNo(a.OK),
			escape(a.Note + " " + a.VerifyNote),
		}
	})
}

func (d *document) plan(p *report.Plan) {
	if p == nil {
		return
	}
	d.section("Plan")
	d.paragraph(number(p.Completed) + " of " + number(p.Steps) + " steps completed.")
	if p.FailedStep > 0 {
		d.paragraph("It fell back at step " + number(p.FailedStep) + ": " + escape(p.Reason))
	}
}

func (d *document) browser(c *report.CDP) {
	if c == nil {
		return
	}
	d.section("DOM backend (CDP)")
	d.facts(fact{"Available", yesNo(c.Available)}, fact{"Browser", escape(c.Browser)}, fact{"Endpoint", code(c.Endpoint)},
		fact{"Page", code(c.TargetURL)}, fact{"Error", escape(c.Error)})
}

func (d *document) people(r *report.Report) {
	if r.Inbox == nil && r.Escalation == nil {
		return
	}
	d.section("Human in the loop")
	if e := r.Escalation; e != nil {
		d.facts(fact{"Escalated", escape(e.Reason)}, fact{"Paused for", escape(Seconds(e.PausedS))}, fact{"Ended by", escape(e.EndedBy)})
	}
	if r.Inbox != nil {
		d.paragraph(escape(r.Inbox.Summary))
		table(d, []markup{"Question", "Answer", "Waited"}, r.Inbox.Requests, func(q report.Request) []markup {
			return []markup{escape(q.Question), escape(q.Answer), escape(Seconds(q.WaitedS))}
		})
		table(d, []markup{"Button", "At"}, r.Inbox.Actions, func(a report.Action) []markup {
			return []markup{escape(a.Action), escape(Millis(a.AtMS))}
		})
	}
}

func (d *document) visual(r *report.Report) {
	v := r.Visual
	if len(r.Screenshots) == 0 && v.Render == "unknown" {
		return
	}
	d.section("Visual")
	d.facts(fact{"Screen", escape(r.Screen)},
		fact{"Render", escape(fmt.Sprintf("%s (luminance %.1f, deviation %.1f)", v.Render, v.Luminance.Mean, v.Luminance.StdDev))},
		fact{"Description", escape(v.Description)}, fact{"Error dialog", escape(v.ErrorDialogTitle + " " + v.ErrorDialogText)},
		fact{"Baseline", escape(v.Baseline.Assessment)})
	table(d, []markup{"Screenshot", "Label", "At"}, r.Screenshots, func(s report.Screenshot) []markup {
		return []markup{link(s.File), escape(s.Label), escape(Millis(s.AtMS))}
	})
	table(d, []markup{"Row", "The model looked for", "Found", "Outcome", "Note"}, r.Grounding, func(g report.Grounding) []markup {
		return []markup{number(g.Step), escape(g.Description), yesNo(g.Found), escape(g.Outcome), escape(g.Note)}
	})
	if a := r.GroundingAudit; a != nil {
		d.paragraph(escape(fmt.Sprintf("Grounding audit: %d of %d answers inside the control, %.0f px from its centre at the median. %s",
			a.InBBox, a.Attempted, a.MedianPx, a.Systematic)))
	}
}

func (d *document) transcript(r *report.Report) {
	if !r.Agentic.Enabled && len(r.Transcript) == 0 {
		return
	}
	d.section("Transcript")
	if a := r.Agentic; a.Enabled {
		d.facts(fact{"Goal", escape(a.Goal)}, fact{"Model calls", number(a.Iterations)},
			fact{"The model's verdict", escape(a.ModelVerdict)}, fact{"Its summary", escape(a.ModelSummary)})
	}
	table(d, []markup{"At", "From", "Text"}, r.Transcript, func(m report.Message) []markup {
		return []markup{escape(Millis(m.AtMS)), escape(m.From), escape(report.Shorten(m.Text, 1000))}
	})
}

func (d *document) steps(r *report.Report) {
	if len(r.Steps) > 0 {
		d.section("Steps")
	}
	table(d, []markup{"#", "Action", "Backend", "Result", "Postconditions", "Time"}, r.Steps, func(row report.Row) []markup {
		result := escape(report.Shorten(row.Result, 1000))
		if !row.OK {
			result = "**not ok** " + result
		}
		var post []string
		for _, p := range row.Post {
			held := map[bool]string{true: "held", false: "did not hold"}[p.Held]
			post = append(post, fmt.Sprintf("%s %s: %s %s", p.Kind, p.Arg, held, p.Detail))
		}
		return []markup{
			number(row.N), code(report.Shorten(row.Action, 500)), escape(row.Backend), result,
			escape(strings.Join(post, "\n")), markup(Millis(row.DurationMS)),
		}
	})
	table(d, []markup{"Transfer", "Worked", "Result"}, r.Transfers, func(t report.Transfer) []markup {
		return []markup{code(t.Action), yesNo(t.OK), escape(t.Result)}
	})
}

func (d *document) diagnosis(r *report.Report) {
	failures := r.OtherDiffs()
	if r.Failure != nil {
		failures = append([]*report.Failure{r.Failure}, failures...)
	}
	if len(failures) > 0 {
		d.section("Diagnosis")
	}
	for _, failure := range failures {
		d.block(failure.Explain(""))
		for _, file := range failure.Evidence {
			if strings.HasSuffix(string(file), ".png") || strings.HasSuffix(string(file), ".jpg") {
				d.paragraph("!" + link(file))
			}
		}
	}
}

func (d *document) timings(r *report.Report) {
	d.section("Timings & agent")
	spent := func(s float64) markup {
		if s == 0 {
			return ""
		}
		return markup(Seconds(s))
	}
	t := r.Timings
	model := markup("none")
	if r.Agent.Vision != nil {
		model = escape(r.Agent.Vision.Model + " at " + r.Agent.Vision.Endpoint)
	}
	d.facts(fact{"Total", markup(Seconds(t.Total))},
		fact{"Boot", spent(t.Boot)}, fact{"Launch", spent(t.Launch)}, fact{"Steps", spent(t.Steps)},
		fact{"Plan", spent(t.Plan)}, fact{"Agent", spent(t.Agentic)}, fact{"Waiting for the model", spent(t.Model)},
		fact{"kasmstar", escape(r.Agent.Version)}, fact{"Model", model}, fact{"Deterministic only", yesNo(r.Agent.DeterministicOnly)})
	if len(r.Notes) > 0 {
		d.paragraph("Run notes:")
		d.list(r.Notes)
	}
}
