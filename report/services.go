package report

import (
	"slices"
	"strings"
)

// Service says what one of the run's services did during a scenario that did not pass.
type Service struct {
	Name string `json:"name"`
	// Problem is a sentence that says how it died, or "".
	Problem string `json:"problem,omitempty"`
	// Output is the last lines that it wrote.
	Output string `json:"output,omitempty"`
}

func (Service) eventType() Word { return "service" }

// explainWith adds what the services did to the failure and the reasons. It does not change the verdict.
func (r *Report) explainWith(services []Service) {
	var problems, lines []string
	for _, s := range services {
		if s.Problem != "" {
			problems = append(problems, s.Problem)
		}
		for line := range strings.Lines(s.Output) {
			lines = append(lines, s.Name+" | "+strings.TrimRight(line, "\r\n"))
		}
	}
	if r.Failure == nil || len(services) == 0 {
		r.Reasons = append(r.Reasons, problems...)
		return
	}
	failure := *r.Failure
	failure.Message, failure.Services = joinText("; ", append([]string{failure.Message}, problems...)...), strings.Join(lines, "\n")
	if i := slices.Index(r.Reasons, r.Failure.Reason()); i >= 0 {
		r.Reasons[i] = failure.Reason()
	} else {
		r.Reasons = append(r.Reasons, problems...)
	}
	r.Failure = &failure
}
