package agent

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/report"
)

type todoList []report.Todo

const maxTodos, maxTodoLength = 50, 200

func (l *loop) changeTodo(c *engine.Call) (starlark.Value, error) {
	list := slices.Clone(l.todo)
	shortened := func(text string) string { return report.Shorten(l.history.redact(text), maxTodoLength) }
	for _, text := range c.Texts("add") {
		if text != "" && list.index(shortened(text)) < 0 {
			list = append(list, report.Todo{Text: shortened(text)})
		}
	}
	if len(list) > maxTodos {
		return nil, fault.New(fault.Scenario, "the list holds at most %d items", maxTodos)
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
	done := slices.DeleteFunc(slices.Clone(list), func(t report.Todo) bool { return !t.Done })
	l.todo, c.Row.Result = list, fmt.Sprintf("%d of %d done", len(done), len(list))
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
