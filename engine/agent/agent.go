// Package agent lets a model work towards a goal. The model's calls go through the
// same dispatcher as a script's, and its verdict is advisory.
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
	// maxFailures is the number of consecutive failed calls at which the loop gives up.
	maxFailures = 5
	// maxRecoveries is how many times a prompt that overflows the context is shortened and sent again.
	maxRecoveries = 3
)

// Task is one goal for the agent.
type Task struct {
	Goal string
	// Policy is the text of rules for the model. Skill is the path of a file of such rules.
	Policy, Skill string
	// Tools lists the tools to offer. If it is empty, all are offered.
	Tools []string
	// MaxSteps limits the model's turns. Zero uses the configured limit.
	MaxSteps int
	// Timeout bounds the total time. Zero means no limit.
	Timeout time.Duration
}

// Outcome is the result that the agent reports for a task.
type Outcome struct{ Verdict, Summary string }

var recordState = engine.State[*agentRecord]{Label: "the agent's record"}

// agentRecord is the report data that all of a session's loops share.
type agentRecord struct{ report.Agentic }

func (*agentRecord) Close() error { return nil }

// loop is one run of the agent.
type loop struct {
	call     *engine.Call
	session  *engine.Session
	model    *models.Model
	executor *tools.Executor
	offered  []model.Tool
	history  *history
	record   *report.Agentic
	todo     todoList

	// failures counts consecutive failed calls.
	failures  int
	callCount int
	// textOnly is set when the model gets no screenshots.
	textOnly bool
	outcome  *Outcome
}

// Run works on a task until the model finishes or the loop gives up. Its error
// is one that ends the scenario, such as a crash or an escalation.
func Run(c *engine.Call, task Task) (Outcome, error) {
	l, err := newLoop(c, task)
	if err != nil {
		return Outcome{}, err
	}
	start := time.Now()
	defer func() {
		l.publish()
		l.session.Record().Event(report.Timings{Agentic: time.Since(start).Seconds()})
	}()
	maxSteps := cmp.Or(task.MaxSteps, c.Env().Config().FunctionCalling.MaxSteps)
	for step := 0; l.outcome == nil; step++ {
		switch {
		case l.failures >= maxFailures:
			l.giveUp("%d calls in a row failed", l.failures)
		case step == maxSteps:
			l.giveUp("it reached its limit of %d turns", maxSteps)
		case task.Timeout > 0 && time.Since(start) > task.Timeout:
			l.giveUp("it reached its timeout of %s", task.Timeout)
		default:
			if err := l.runTurn(maxSteps - step); err != nil {
				return Outcome{}, err
			}
			l.publish()
		}
	}
	return *l.outcome, nil
}

func newLoop(c *engine.Call, task Task) (*loop, error) {
	s, cfg := engine.SessionOf(c), c.Env().Config()
	m, err := models.Of(s, c.Builtin.Name)
	if err != nil {
		return nil, err
	}
	rules, policy, err := loadPolicy(task)
	if err != nil {
		return nil, err
	}
	knowledge, err := openKnowledgeDir(cfg.Context, s.Env().Redactor().Text)
	if err != nil {
		return nil, err
	}
	executor, err := tools.Open(s, tools.Agent, task.Tools)
	if err != nil {
		return nil, err
	}
	record := recordState.Ensure(s, func() *agentRecord { return &agentRecord{} })
	l := &loop{call: c, session: s, model: m, executor: executor, record: &record.Agentic, textOnly: !cfg.Context.Screenshots}
	executor.Add(l.controlTools()...)
	executor.Add(knowledge.tools()...)
	for _, tool := range executor.Tools() {
		l.offered = append(l.offered, model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		l.record.ToolSet = append(l.record.ToolSet, report.Word(tool.Name))
	}
	l.record.ToolSet = slices.Compact(slices.Sorted(slices.Values(l.record.ToolSet)))
	l.record.Enabled, l.record.Goal, l.record.Policy = true, task.Goal, cmp.Or(policy, l.record.Policy)
	l.record.Knowledge, l.record.Memory = knowledge.files, knowledge.memoryPath()
	l.history = &history{
		system: systemPrompt(s.Env().Scenario(), rules, knowledge), goal: "Your goal: " + task.Goal,
		tools: l.offered, asText: cfg.FunctionCalling.Mode == "text", redact: s.Env().Redactor().Text,
		// The prompt gets at least half of the context, however many tokens are reserved for the reply.
		budget: max(cfg.Context.MaxTokens-cfg.MaxTokens.Agent, cfg.Context.MaxTokens/2), calibration: 1,
	}
	l.recordMessage("scenario", task.Goal, c.Row.N)
	l.publish()
	return l, nil
}

// publish writes the current record to the trace, so that it survives if the run is killed.
func (l *loop) publish() {
	l.record.ToolErrors, l.record.Todo = l.failures, slices.Clone(l.todo)
	l.session.Record().Event(*l.record)
}

func (l *loop) recordMessage(from report.Word, text string, row int) {
	const maxLength = 2000
	if text != "" {
		text = report.Shorten(l.history.redact(text), maxLength)
		l.session.Record().Event(report.Message{From: from, Text: text, AtMS: l.session.Record().ElapsedMS(), Row: row})
	}
}

func (l *loop) giveUp(format string, args ...any) {
	reason := "the agent gave up: " + fmt.Sprintf(format, args...)
	l.record.Degraded, l.outcome = true, &Outcome{GoalNotMet, reason}
	l.session.Record().Event(report.Concern{Text: reason})
}

// runTurn shows the model the current state and makes the calls that it asks for.
func (l *loop) runTurn(turnsLeft int) error {
	current, err := l.observe(turnsLeft)
	if err != nil {
		return err
	}
	reply, err := l.queryModel(current)
	if stopped := context.Cause(l.call.Context()); stopped != nil {
		return stopped
	}
	if err != nil {
		// A failed request is retried in the next turn, unless the error is final. A server that keeps failing counts as final.
		if l.recordMessage("tool", err.Error(), 0); model.Final(err) {
			l.giveUp("%v", err)
		}
		return nil
	}
	return l.executeCalls(reply)
}

// queryModel requests the model's next reply. It shortens the prompt or drops the screenshot if the server requires that.
func (l *loop) queryModel(current observation) (model.Reply, error) {
	cfg := l.call.Env().Config()
	for recoveries := 0; ; {
		l.recordCompactions(l.history.compact(current))
		request := l.history.request(current)
		request.MaxTokens, request.ToolChoice = cfg.MaxTokens.Agent, cfg.FunctionCalling.ToolChoice
		l.record.Iterations++
		reply, err := l.model.Chat(l.call.Context(), request)
		switch {
		case model.RejectsImages(err) && current.screen != nil:
			l.textOnly, current.screen = true, nil
			l.session.Record().Note("the model takes no images, so the agent gets only the list of elements")
		case model.Overflowed(err) && recoveries < maxRecoveries:
			recoveries++
			l.record.ContextRecoveries++
			l.recordCompactions(l.history.shrinkAfterOverflow(&current, recoveries))
		default:
			l.history.calibrate(request, reply.Usage.Prompt)
			return reply, err
		}
	}
}

func (l *loop) recordCompactions(events []report.Compaction) {
	for _, event := range events {
		event.StepIndex = l.record.Iterations
		l.record.CompactEvents = append(l.record.CompactEvents, event)
	}
}
