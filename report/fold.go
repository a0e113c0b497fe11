package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// unfinishedReason is the result of a row or a step that started and did not end.
const unfinishedReason = "the run ended during this step"

// ErrNoTrace is Fold's error for input that has no Started event.
var ErrNoTrace = errors.New("the trace has no start")

// Fold reads a trace and builds its report. A trace without an Ended event gives a test-error.
func Fold(r io.Reader) (*Report, error) {
	var b Builder
	if err := ReadTrace(r, b.Add); err != nil {
		return nil, err
	}
	if b.started == nil {
		return nil, ErrNoTrace
	}
	return b.Report(), nil
}

// Builder builds a report from a trace, one entry at a time. Its zero value is ready to use.
type Builder struct {
	started *Started
	ended   *Ended
	lastMS  int64

	// parts holds the fields that events only replace or append to.
	parts     Report
	rows      numbered[Row]
	groups    numbered[Group]
	grounding numbered[Grounding]
	rowSteps  rowSteps
	outline   Outline
	recovered []Recovered
	concerns  []string
	services  []Service
	usage     *Usage
	noModel   bool
}

// Add applies the next entry.
func (b *Builder) Add(entry Entry) {
	b.lastMS = max(b.lastMS, entry.AtMS)
	b.rowSteps.follow(entry.Event)
	switch e := entry.Event.(type) {
	case Started:
		b.started = &e
	case Ended:
		b.ended = &e
	case Outline:
		b.outline.Groups = append(b.outline.Groups, e.Groups...)
		b.outline.Checks = append(b.outline.Checks, e.Checks...)
	case RowStarted:
		e.AtMS = cmp.Or(e.AtMS, entry.AtMS)
		b.rows.put(e.N, Row(e), false)
	case Row:
		b.rows.put(e.N, e, true)
	case RowNoted:
		b.rows.edit(e.Row, func(row *Row) { row.Result += "; " + e.Text })
	case RowPictured:
		b.rows.edit(e.Row, e.addTo)
	case GroupStarted:
		b.groups.put(e.ID, Group(e), false)
	case Group:
		b.groups.put(e.ID, e, true)
	case Grounding:
		b.grounding.put(e.ID, e, true)
	case Recovered:
		b.recovered = append(b.recovered, e)
	case Concern:
		b.concerns = append(b.concerns, e.Text)
	case Service:
		b.services = append(b.services, e)
	case ModelCalled:
		b.addModelCall(e)
	case ModelGivenUp:
		b.noModel = true
		b.parts.Notes = append(b.parts.Notes, "the run went on without its model: "+e.Reason)
	default:
		b.parts.replace(e)
		b.parts.extend(e)
	}
}

func (b *Builder) addModelCall(call ModelCalled) {
	b.parts.Timings.Model += call.Seconds
	if call.Usage == nil {
		return
	}
	sum := *cmp.Or(b.usage, &Usage{})
	sum.Calls += max(call.Usage.Calls, 1)
	sum.PromptTokens += call.Usage.PromptTokens
	sum.CompletionTokens += call.Usage.CompletionTokens
	sum.TotalTokens += call.Usage.TotalTokens
	b.usage = &sum
}

func (r *Report) replace(event Event) {
	switch e := event.(type) {
	case Subject:
		r.App = cmp.Or(r.App, e.App)
	case Probes:
		r.Probes = Probes{cmp.Or(e.Boot, r.Probes.Boot), cmp.Or(e.Process, r.Probes.Process), cmp.Or(e.Window, r.Probes.Window)}
	case Launch:
		r.Launch = &e
	case ATSPI:
		r.ATSPI = &e
	case CDP:
		r.CDP = &e
	case Visual:
		r.Visual = e
	case Vision:
		r.Agent.Vision = &e
	case GroundingAudit:
		e.Samples = orEmpty(e.Samples)
		r.GroundingAudit = &e
	case Agentic:
		r.Agentic = e
	case Plan:
		r.Plan = &e
	case Escalation:
		r.Escalation = &e
	case Inbox:
		r.Inbox = &Inbox{e.Summary, orEmpty(e.Messages), orEmpty(e.Requests), orEmpty(e.Actions), orEmpty(e.Attachments)}
	}
}

func (r *Report) extend(event Event) {
	switch e := event.(type) {
	case Check:
		r.Checks = append(r.Checks, e)
	case Bug:
		e.ID = len(r.Bugs) + 1
		r.Bugs = append(r.Bugs, e)
	case Transfer:
		e.N = len(r.Transfers) + 1
		r.Transfers = append(r.Transfers, e)
	case ATSPIAction:
		r.ATSPIActions = append(r.ATSPIActions, e)
	case Screenshot:
		r.Screenshots = append(r.Screenshots, e)
	case Snapshot:
		r.Snapshots = append(r.Snapshots, e)
	case Frame:
		r.Frames = append(r.Frames, e)
	case Log:
		r.Logs = append(r.Logs, e)
	case Video:
		r.Videos = append(r.Videos, e)
	case Connection:
		r.Backends = append(r.Backends, e)
	case Message:
		r.Transcript = append(r.Transcript, e)
	case Attempt:
		r.Earlier = append(r.Earlier, e)
	case Warning:
		r.Warnings = append(r.Warnings, e)
	case Note:
		if !slices.Contains(r.Notes, e.Text) {
			r.Notes = append(r.Notes, e.Text)
		}
	case Timings:
		r.Timings.Boot += e.Boot
		r.Timings.Launch += e.Launch
		r.Timings.Steps += e.Steps
		r.Timings.Plan += e.Plan
		r.Timings.Agentic += e.Agentic
		r.Timings.Model += e.Model
	}
}

// Report returns the report of the entries so far. More may be added afterwards.
func (b *Builder) Report() *Report {
	started := *cmp.Or(b.started, &Started{})
	ended := *cmp.Or(b.ended, &Ended{Cause: CauseEnvironment, Code: "no-ending",
		Failure: &Failure{Message: "the run was cut off: its trace has no ending"}})

	r := b.parts
	r.Schema, r.Run, r.Agent = Schema, started.Run, started.Agent
	r.Agent.Vision = cmp.Or(b.parts.Agent.Vision, r.Agent.Vision)
	r.Agent.DeterministicOnly = b.noModel || (r.Agent.DeterministicOnly && r.Agent.Vision == nil)
	r.Agentic.Usage = b.usage
	r.Bugs = slices.Clone(r.Bugs)
	r.Grounding = b.grounding.list(nil)
	r.Steps = b.rows.list(func(row *Row) {
		row.OK, row.Result = false, unfinishedReason
		row.DurationMS = max(b.lastMS-row.AtMS, 1)
	})
	r.Groups = b.groups.list(func(g *Group) {
		g.Outcome, g.Reason = ended.Cause.outcome(), unfinishedReason
	})
	r.Timings.Total = float64(b.lastMS) / 1000
	r.Timings.Steps = cmp.Or(r.Timings.Steps, secondsCovered(r.Steps))

	var unreached Outline
	if ended.Cause != CauseFinished {
		unreached = b.outline.unreachedPart(r.Groups, r.Checks)
	}
	r.dropRecovered(b.recovered)
	slices.SortStableFunc(r.Warnings, func(a, b Warning) int { return cmp.Compare(a.Row, b.Row) })
	r.fillDefaults()
	r.judge(started, ended, slices.Clone(b.concerns))
	b.rowSteps.assign(r.Bugs)
	r.AddEarlierBugs()
	r.explainWith(b.services)
	r.Groups = append(r.Groups, unreached.Groups...)
	r.Checks = append(r.Checks, unreached.Checks...)
	return &r
}

func (r *Report) dropRecovered(spans []Recovered) {
	inGroups := func(id int) bool {
		return id > 0 && slices.ContainsFunc(spans, func(s Recovered) bool { return s.FirstGroup <= id && id <= s.LastGroup })
	}
	inRows := func(n int) bool {
		return n > 0 && slices.ContainsFunc(spans, func(s Recovered) bool { return s.First <= n && n <= s.Last })
	}
	r.Groups = slices.DeleteFunc(r.Groups, func(g Group) bool { return inGroups(g.ID) })
	r.Checks = slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return inRows(c.Row) || inGroups(c.GroupID) })
	r.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(w Warning) bool { return inRows(w.Row) })
}

// fillDefaults sets each field that readers of report.json expect to have a value.
func (r *Report) fillDefaults() {
	const notRun = "not run"
	r.App = cmp.Or(r.App, r.Run.Name)
	r.Probes = Probes{cmp.Or(r.Probes.Boot, notRun), cmp.Or(r.Probes.Process, notRun), cmp.Or(r.Probes.Window, notRun)}
	r.Run.Type, r.Run.Attempts = cmp.Or(r.Run.Type, Verification), max(r.Run.Attempts, 1)
	r.Visual.Render = cmp.Or(r.Visual.Render, "unknown")
	r.Visual.Description = cmp.Or(r.Visual.Description, "not judged: no model was shown the screen")
	r.Visual.Baseline.Assessment = cmp.Or(r.Visual.Baseline.Assessment, "nothing was compared")
	r.Agentic.CompactEvents, r.Agentic.ToolSet = orEmpty(r.Agentic.CompactEvents), orEmpty(r.Agentic.ToolSet)
	if len(r.Agent.OperatorConfig) == 0 || string(r.Agent.OperatorConfig) == "null" {
		r.Agent.OperatorConfig = json.RawMessage("{}")
	}
	if len(r.Screenshots) > 0 && r.Screenshots[0].Width > 0 {
		r.Screen = Word(fmt.Sprintf("%dx%d", r.Screenshots[0].Width, r.Screenshots[0].Height))
	}
	r.Steps, r.Run.Players = orEmpty(r.Steps), slices.Clone(r.Run.Players)
	for i := range r.Steps {
		row := &r.Steps[i]
		row.Backend = cmp.Or(row.Backend, ViaNone)
		if row.Player != "" && !slices.Contains(r.Run.Players, row.Player) {
			r.Run.Players = append(r.Run.Players, row.Player)
		}
	}
}

// secondsCovered sums the rows' durations. Time in which rows overlap counts once.
func secondsCovered(rows []Row) float64 {
	var covered, until int64
	for _, row := range rows {
		if end := row.AtMS + row.DurationMS; end > until {
			covered += end - max(row.AtMS, until)
			until = end
		}
	}
	return float64(covered) / 1000
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// numbered holds entries by number. A later event with the same number replaces an entry.
type numbered[T any] struct {
	entries []numberedEntry[T] // in order of number
}

type numberedEntry[T any] struct {
	n     int
	value T
	ended bool
}

func (l *numbered[T]) put(n int, value T, ended bool) {
	entry := numberedEntry[T]{n, value, ended}
	i, found := slices.BinarySearchFunc(l.entries, n, func(e numberedEntry[T], n int) int { return cmp.Compare(e.n, n) })
	if found {
		l.entries[i] = entry
	} else {
		l.entries = slices.Insert(l.entries, i, entry)
	}
}

func (l *numbered[T]) edit(n int, change func(*T)) {
	if i, found := slices.BinarySearchFunc(l.entries, n, func(e numberedEntry[T], n int) int { return cmp.Compare(e.n, n) }); found {
		change(&l.entries[i].value)
	}
}

// list returns a copy of the entries. It calls finish on each copy that never ended.
func (l *numbered[T]) list(finish func(*T)) []T {
	values := make([]T, len(l.entries))
	for i, entry := range l.entries {
		values[i] = entry.value
		if !entry.ended {
			finish(&values[i])
		}
	}
	return values
}
