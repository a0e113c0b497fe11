package agent

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/run/live"
	"kasmstar/report"
)

func tool(name, doc string, run func(*engine.Call) (starlark.Value, error), params ...decl.Param) engine.Builtin {
	return engine.Builtin{Signature: decl.Signature{Name: name, Doc: doc, Effect: decl.Notes, Offer: decl.Offered, Params: params}, Run: run}
}

// ownTools are those with which the model runs the loop itself.
func (l *loop) ownTools() []engine.Builtin {
	itemsType := decl.OneOrList(decl.Type{Name: "item", Accepts: []string{"string", "int"}})
	return []engine.Builtin{
		tool("finish", "Ends your work on the goal.", l.finish,
			decl.Param{Name: "verdict", Type: decl.OneOf("verdict", GoalMet, GoalNotMet), Doc: "Whether the app shows that the goal is met."},
			decl.Param{Name: "summary", Type: decl.String, Default: starlark.String(""), Doc: "What you did and saw, in a sentence or two."}),
		tool("escalate", "Asks for a person. If none answers, the run ends.", escalate,
			decl.Param{Name: "reason", Type: decl.String, Doc: "What you need from them."}),
		tool("todo", "Changes your to-do list, which you are shown at every turn.", l.changeTodo,
			decl.Param{Name: "add", Type: decl.OneOrList(decl.String), Default: starlark.None, Doc: "Items to add."},
			decl.Param{Name: "done", Type: itemsType, Default: starlark.None, Doc: "Items to tick off, by number or by text."}),
	}
}

func (l *loop) finish(c *engine.Call) (starlark.Value, error) {
	l.outcome = &Outcome{c.Text("verdict"), c.Text("summary")}
	c.Row.Result = l.outcome.Verdict
	// A later goal that is met does not make up for an earlier one that was not.
	if l.record.ModelVerdict != GoalNotMet {
		l.record.ModelVerdict, l.record.ModelSummary = report.Word(l.outcome.Verdict), l.outcome.Summary
	}
	if l.outcome.Verdict == GoalNotMet {
		l.session.Record().Event(report.Concern{Text: strings.TrimSuffix("the agent did not meet its goal: "+l.outcome.Summary, ": ")})
	}
	return nil, nil
}

func escalate(c *engine.Call) (starlark.Value, error) {
	said, err := live.Escalate(c, c.Text("reason"))
	if c.Row.Result = "A person has had a look, and resumed the run."; said != "" {
		c.Row.Result += " They wrote: " + said
	}
	return nil, err
}

type todoList []report.Todo

const mostTodos, longestTodo = 50, 200

func (l *loop) changeTodo(c *engine.Call) (starlark.Value, error) {
	list := slices.Clone(l.todo)
	shortened := func(text string) string { return report.Shorten(l.history.clean(text), longestTodo) }
	for _, text := range c.Texts("add") {
		if text != "" && list.index(shortened(text)) < 0 {
			list = append(list, report.Todo{Text: shortened(text)})
		}
	}
	if len(list) > mostTodos {
		return nil, fault.New(fault.Scenario, "the list holds at most %d items", mostTodos)
	}
	for _, item := range c.Texts("done") {
		i := list.index(shortened(item))
		if number, err := strconv.Atoi(item); err == nil && i < 0 {
			i = number - 1
		}
		if i < 0 || i >= len(list) {
			return nil, fault.New(fault.Scenario, "the list has no item %q", item)
		}
		list[i].Done = true
	}
	l.todo, c.Row.Result = list, fmt.Sprintf("%d of %d done", len(slices.DeleteFunc(slices.Clone(list), func(t report.Todo) bool { return !t.Done })), len(list))
	return nil, nil
}

func (list todoList) index(text string) int {
	return slices.IndexFunc(list, func(t report.Todo) bool { return t.Text == text })
}

func (list todoList) String() string {
	if len(list) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("Your to-do list:\n")
	for i, item := range list {
		mark := " "
		if item.Done {
			mark = "x"
		}
		fmt.Fprintf(&text, "%d. [%s] %s\n", i+1, mark, item.Text)
	}
	return text.String()
}
