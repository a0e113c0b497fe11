// Package agent lets a model work towards a goal. It acts through the same
// dispatcher as a script does, and its verdict is only advice.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/model"
	"kasmstar/engine"
	"kasmstar/engine/agent/tools"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// The agent's verdicts.
const (
	GoalMet    = "goal-met"
	GoalNotMet = "goal-not-met"
)

const (
	// mostFailures is how many calls in a row may fail before the loop gives up.
	mostFailures = 5
	// mostRecoveries is how often one prompt may be cut down and sent again.
	mostRecoveries = 3
)

// Task is one goal for the agent.
type Task struct {
	Goal string
	// Policy is rules in words, and Skill the path of a file of them.
	Policy, Skill string
	// Tools narrows the tools on offer, unless it is empty.
	Tools []string
	// MaxSteps is the most turns that the model gets, and Limit the most time. Zero is the usual.
	MaxSteps int
	Limit    time.Duration
}

// Outcome is the agent's own account.
type Outcome struct{ Verdict, Summary string }

var recordState = engine.State[*agentRecord]{Label: "the agent's record"}

// agentRecord is the record of all of a session's loops.
type agentRecord struct{ report.Agentic }

func (*agentRecord) Close() error { return nil }

// loop is one run of the agent.
type loop struct {
	call    *engine.Call
	session *engine.Session
	model   *models.Model
	box     *tools.Executor
	offered []model.Tool
	history *history
	record  *report.Agentic
	todo    todoList

	failures int
	calls    int
	blind    bool
	outcome  *Outcome
}

// Run works on a task until the model finishes or the loop gives up. Its error
// is one that ends the scenario, such as a crash or an escalation.
func Run(c *engine.Call, task Task) (Outcome, error) {
	l, err := begin(c, task)
	if err != nil {
		return Outcome{}, err
	}
	began := time.Now()
	defer func() {
		l.publish()
		l.session.Record().Event(report.Timings{Agentic: time.Since(began).Seconds()})
	}()
	steps := cmp.Or(task.MaxSteps, c.Env().Config().FunctionCalling.MaxSteps)
	for step := 0; l.outcome == nil; step++ {
		switch {
		case l.failures >= mostFailures:
			l.degrade("%d calls in a row failed", l.failures)
		case step == steps:
			l.degrade("it used up its %d turns", steps)
		case task.Limit > 0 && time.Since(began) > task.Limit:
			l.degrade("it used up its %s", task.Limit)
		default:
			if err := l.turn(steps - step); err != nil {
				return Outcome{}, err
			}
			l.publish()
		}
	}
	return *l.outcome, nil
}

func begin(c *engine.Call, task Task) (*loop, error) {
	s, cfg := engine.SessionOf(c), c.Env().Config()
	m, err := models.Of(s, c.Builtin.Name)
	if err != nil {
		return nil, err
	}
	rules, policy, err := policyOf(task)
	if err != nil {
		return nil, err
	}
	shelf, err := openKnowledgeDir(cfg.Context, s.Env().Redactor().Text)
	if err != nil {
		return nil, err
	}
	box, err := tools.Open(s, tools.Agent, task.Tools)
	if err != nil {
		return nil, err
	}
	book := recordState.Ensure(s, func() *agentRecord { return &agentRecord{} })
	l := &loop{call: c, session: s, model: m, box: box, record: &book.Agentic, blind: !cfg.Context.Screenshots}
	box.Add(l.ownTools()...)
	box.Add(shelf.tools()...)
	for _, tool := range box.Tools() {
		l.offered = append(l.offered, model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		l.record.ToolSet = append(l.record.ToolSet, report.Word(tool.Name))
	}
	l.record.ToolSet = slices.Compact(slices.Sorted(slices.Values(l.record.ToolSet)))
	l.record.Enabled, l.record.Goal, l.record.Policy = true, task.Goal, cmp.Or(policy, l.record.Policy)
	l.record.Knowledge, l.record.Memory = shelf.files, shelf.memoryPath()
	l.history = &history{
		system: instructions(s.Env().Scenario(), rules, shelf), goal: "Your goal: " + task.Goal,
		tools: l.offered, asText: cfg.FunctionCalling.Mode == "text", clean: s.Env().Redactor().Text,
		// However long an answer may be, the prompt gets half of the context.
		budget: max(cfg.Context.MaxTokens-cfg.MaxTokens.Agent, cfg.Context.MaxTokens/2), calibration: 1,
	}
	l.say("scenario", task.Goal, c.Row.N)
	l.publish()
	return l, nil
}

// publish puts the record so far in the trace, so that a killed run keeps it.
func (l *loop) publish() {
	l.record.ToolErrors, l.record.Todo = l.failures, slices.Clone(l.todo)
	l.session.Record().Event(*l.record)
}

func (l *loop) say(from report.Word, text string, row int) {
	const longest = 2000
	if text != "" {
		text = report.Shorten(l.history.clean(text), longest)
		l.session.Record().Event(report.Message{From: from, Text: text, AtMS: l.session.Record().ElapsedMS(), Row: row})
	}
}

func (l *loop) degrade(format string, args ...any) {
	why := "the agent gave up: " + fmt.Sprintf(format, args...)
	l.record.Degraded, l.outcome = true, &Outcome{GoalNotMet, why}
	l.session.Record().Event(report.Concern{Text: why})
}

// turn shows the model how things stand, and makes the calls that it asks for.
func (l *loop) turn(left int) error {
	now, err := l.look(left)
	if err != nil {
		return err
	}
	reply, err := l.ask(now)
	if stopped := context.Cause(l.call.Context()); stopped != nil {
		return stopped
	}
	if err != nil {
		// The client gives up on a server that keeps failing, which is final too.
		if l.say("tool", err.Error(), 0); model.Final(err) {
			l.degrade("%v", err)
		}
		return nil
	}
	return l.act(reply)
}

// ask gets the model's turn, cutting the prompt down where it must.
func (l *loop) ask(now view) (model.Reply, error) {
	cfg := l.call.Env().Config()
	for recoveries := 0; ; {
		l.compacted(l.history.compact(now))
		request := l.history.request(now)
		request.MaxTokens, request.ToolChoice = cfg.MaxTokens.Agent, cfg.FunctionCalling.ToolChoice
		l.record.Iterations++
		reply, err := l.model.Chat(l.call.Context(), request)
		switch {
		case model.RejectsImages(err) && now.screen != nil:
			l.blind, now.screen = true, nil
			l.session.Record().Note("the model takes no images, so the agent goes by the elements alone")
		case model.Overflowed(err) && recoveries < mostRecoveries:
			recoveries++
			l.record.ContextRecoveries++
			l.compacted(l.history.recover(&now, recoveries))
		default:
			l.history.calibrate(request, reply.Usage.Prompt)
			return reply, err
		}
	}
}

func (l *loop) compacted(events []report.Compaction) {
	for _, event := range events {
		event.StepIndex = l.record.Iterations
		l.record.CompactEvents = append(l.record.CompactEvents, event)
	}
}
