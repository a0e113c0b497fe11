// Package console prints a run as it happens. A terminal gets colour and a progress line, and any other
// output gets plain lines.
package console

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"kasmstar/report"
	"kasmstar/report/format"
)

// Options says what a Console shows.
type Options struct {
	// Quiet leaves out the rows.
	Quiet bool
	// Interleaved is set when scenarios run in parallel. Each row then names its scenario.
	Interleaved bool
}

// Console prints the progress of a run. It is safe for concurrent use.
type Console struct {
	options Options

	mu      sync.Mutex
	screen  *screen
	total   int
	counts  report.Counts
	running []*Scenario
}

// New returns a console that writes to w. Close it when the run is over.
func New(w io.Writer, options Options) *Console {
	c := &Console{options: options, screen: newScreen(w)}
	c.screen.scheduleRedraw(&c.mu, c.progress)
	return c
}

// Close removes the progress line.
func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen.close()
}

// Expect adds to the number of scenarios that will run.
func (c *Console) Expect(scenarios int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += scenarios
}

// Say prints a message about the whole run.
func (c *Console) Say(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen.print(c.screen.styled(yellow, text))
}

// Silence discards all output until resume is called, so that other code can use the terminal.
func (c *Console) Silence() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen.setStatus("")
	w := c.screen.w
	c.screen.w = io.Discard
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.screen.w, c.screen.status = w, ""
	}
}

// Scenario shows one scenario, over all its attempts.
type Scenario struct {
	console *Console
	name    string
	action  string
	since   time.Time
}

// Begin announces a scenario.
func (c *Console) Begin(name, file string) *Scenario {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &Scenario{console: c, name: name, since: time.Now()}
	c.running = append(c.running, s)
	if !c.options.Quiet && file != "" {
		c.screen.print(c.screen.styled(bold, "RUN   "+name) + c.screen.styled(dim, "  "+file))
	}
	return s
}

// Event prints an event if it is a row, a step or a note.
func (s *Scenario) Event(event report.Event) {
	c := s.console
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := event.(type) {
	case report.RowStarted:
		s.action, s.since = e.Action, time.Now()
	case report.Row:
		s.action = ""
		s.printRow(e)
	case report.GroupStarted:
		s.printLine(bold, "step", c.screen.styled(bold, oneLine(e.Name)))
	case report.Group:
		if e.Outcome != report.Passed {
			s.printLine(yellow, "step", c.screen.styled(plain, oneLine(fmt.Sprintf("%s %s: %s", e.Name, e.Outcome, e.Reason))))
		}
	case report.RowNoted:
		s.printLine(yellow, "note", c.screen.styled(plain, strings.ReplaceAll(fmt.Sprintf("row %d: %s", e.Row, e.Text), "\n", " ")))
	case report.Note:
		s.printLine(yellow, "note", c.screen.styled(plain, strings.ReplaceAll(e.Text, "\n", " ")))
	}
}

func (s *Scenario) printRow(printRow report.Row) {
	screen := s.console.screen
	colour, mark := green, "ok"
	if !printRow.OK {
		colour, mark = red, "FAIL"
	}
	text := screen.styled(plain, oneLine(printRow.Action))
	switch {
	case printRow.OK && strings.HasPrefix(printRow.Action, "print("):
		mark, text = "|", screen.styled(plain, strings.ReplaceAll(strings.TrimRight(printRow.Result, "\n"), "\n", "\n  |    "))
	case !printRow.OK:
		text += screen.styled(dim, "  "+format.Millis(printRow.DurationMS)+"  ") + screen.styled(red, oneLine(printRow.Result))
	default:
		text += screen.styled(dim, "  "+format.Millis(printRow.DurationMS))
	}
	s.printLine(colour, mark, text)
}

func (s *Scenario) printLine(colour style, mark string, text styledText) {
	c := s.console
	if c.options.Quiet {
		return
	}
	line := c.screen.styled(colour, fmt.Sprintf("  %-4s ", mark))
	if c.options.Interleaved {
		line += c.screen.styled(dim, "["+s.name+"] ")
	}
	c.screen.print(line + text)
}

// Retry says that an attempt did not pass, and that another follows.
func (s *Scenario) Retry(attempt report.Attempt) {
	c := s.console
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen.print(c.screen.styled(yellow, "RETRY ") + c.screen.styled(plain,
		fmt.Sprintf("%s: attempt %d was %s: %s", s.name, attempt.N, attempt.Verdict, oneLine(strings.Join(attempt.Reasons, "; ")))))
}

// End prints the scenario's result. dir is its output folder.
func (s *Scenario) End(entry *report.Scenario, dir string) {
	c := s.console
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = slices.DeleteFunc(c.running, func(other *Scenario) bool { return other == s })
	c.counts.Add(entry)

	after := "  " + format.Seconds(entry.DurationS)
	if entry.Bugs > 0 {
		after += fmt.Sprintf(", bugs: %d", entry.Bugs)
	}
	if c.total > 1 {
		after += fmt.Sprintf("  [%d/%d]", c.counts.Total(), c.total)
	}
	text := c.badge(entry) + c.screen.styled(bold, s.name) + c.screen.styled(dim, after)
	if entry.Failure != nil {
		headline, rest, _ := strings.Cut(entry.Failure.Explain(dir), "\n")
		text += "\n" + c.screen.styled(red, headline)
		if rest != "" {
			text += "\n" + c.screen.styled(plain, rest)
		}
	}
	for _, reason := range entry.OtherReasons() {
		text += "\n" + c.screen.styled(plain, "  - "+strings.ReplaceAll(reason, "\n", "\n    "))
	}
	for _, warning := range entry.Warnings {
		headline, rest, _ := strings.Cut(warning.Explain(), "\n")
		text += "\n" + c.screen.styled(yellow, headline) + "\n" + c.screen.styled(plain, rest)
	}
	if !entry.Verdict.Passes() {
		text += "\n"
	}
	c.screen.print(text)
}

// EndSilently counts the scenario in the progress line as passed or failed, and prints nothing.
func (s *Scenario) EndSilently(passed bool) {
	c := s.console
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = slices.DeleteFunc(c.running, func(other *Scenario) bool { return other == s })
	if passed {
		c.counts.Passed++
	} else {
		c.counts.Failed++
	}
}

func (c *Console) badge(entry *report.Scenario) styledText {
	colour, word := red, "ERROR"
	switch {
	case entry.Skipped():
		colour, word = dim, "SKIP"
	case entry.Verdict == report.Pass:
		colour, word = green, "PASS"
	case entry.Verdict == report.PassWithConcerns:
		colour, word = yellow, "WARN"
	case entry.Verdict == report.AppFailed:
		word = "FAIL"
	case entry.State == report.Stopped:
		word = "STOP"
	}
	return c.screen.styled(colour, fmt.Sprintf("%-6s", word))
}

// Summary prints each scenario that did not pass with its rerun command, and then the counts. record is the
// file or folder that the user should open next.
func (c *Console) Summary(summary *report.Summary, record string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screen.close()
	var text styledText
	unstarted := 0
	for i := range summary.Scenarios {
		switch s := &summary.Scenarios[i]; {
		case s.Verdict.Passes():
		case s.Code == report.NotStarted:
			unstarted++
		default:
			why := oneLine(cmp.Or(append(slices.Clone(s.Reasons), string(s.Outcome))...))
			text += c.badge(s) + c.screen.styled(bold, s.Name) + c.screen.styled(plain, "  "+why) + "\n"
			if s.Rerun != "" {
				text += c.screen.styled(dim, "      rerun: ") + c.screen.styled(plain, s.Rerun) + "\n"
			}
		}
	}
	if unstarted > 0 {
		text += c.screen.styled(red, fmt.Sprintf("STOP  %d more never started", unstarted)) + "\n"
	}
	if summary.Error != "" {
		text += c.screen.styled(red, summary.Error) + "\n"
	}
	colour := map[report.Verdict]style{report.Pass: green, report.PassWithConcerns: yellow}[summary.Verdict]
	c.screen.print(text + c.screen.styled(cmp.Or(colour, red), string(summary.Verdict)) +
		c.screen.styled(plain, fmt.Sprintf(": %s in %s", summary.Tally(), format.Seconds(summary.DurationS))) +
		c.screen.styled(dim, "  "+path.Clean(record)))
}

// progress returns the progress line: the counts so far, and the action of the oldest running scenario.
func (c *Console) progress() string {
	if len(c.running) == 0 {
		return ""
	}
	s := c.running[0]
	text := fmt.Sprintf("%s: %s", s.name, cmp.Or(oneLine(s.action), "running"))
	if waited := time.Since(s.since); waited >= time.Second {
		text = format.Seconds(waited.Seconds()) + " " + text
	}
	if others := len(c.running) - 1; others > 0 {
		text = fmt.Sprintf("%d running, %s", others+1, text)
	}
	if c.total > 1 {
		text = fmt.Sprintf("[%d/%d] %s | %s", c.counts.Total(), c.total, c.counts, text)
	}
	return text
}

// oneLine returns the first line of a text, truncated so that it fits beside other text.
func oneLine(text string) string {
	const maxBytes = 200
	line, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > maxBytes {
		line, more = strings.ToValidUTF8(line[:maxBytes], ""), true
	}
	if more {
		line += "…"
	}
	return line
}
