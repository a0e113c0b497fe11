package re

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"go.starlark.net/starlark"
)

// match is one match. Its offsets count bytes, as a string's indices do.
type match struct {
	pattern *regexp.Regexp
	text    string
	spans   []int
}

func (m *match) String() string      { return "<match " + m.group(0, starlark.None).String() + ">" }
func (*match) Type() string          { return "match" }
func (*match) Freeze()               {}
func (*match) Truth() starlark.Bool  { return true }
func (*match) Hash() (uint32, error) { return 0, errors.New("unhashable type: match") }

func (*match) AttrNames() []string {
	return []string{"end", "group", "groupdict", "groups", "span", "start"}
}

func (m *match) Attr(name string) (starlark.Value, error) {
	if !slices.Contains(m.AttrNames(), name) {
		return nil, nil
	}
	return newMethod(name, func(c call) (starlark.Value, error) {
		switch name {
		case "group":
			return m.callGroup(c)
		case "groups", "groupdict":
			return m.callGroups(c)
		}
		return m.callSpan(c)
	}), nil
}

// Get makes m[1] mean m.group(1).
func (m *match) Get(key starlark.Value) (starlark.Value, bool, error) {
	index, err := m.index(key)
	if err != nil {
		return nil, false, err
	}
	return m.group(index, starlark.None), true, nil
}

func (m *match) callGroup(c call) (starlark.Value, error) {
	if err := starlark.UnpackArgs(c.name, nil, c.kwargs); err != nil {
		return nil, err
	}
	if len(c.args) == 0 {
		return m.group(0, starlark.None), nil
	}
	texts := make(starlark.Tuple, len(c.args))
	for i, key := range c.args {
		var err error
		if texts[i], _, err = m.Get(key); err != nil {
			return nil, err
		}
	}
	if len(texts) == 1 {
		return texts[0], nil
	}
	return texts, nil
}

func (m *match) callGroups(c call) (starlark.Value, error) {
	var unmatched starlark.Value = starlark.None
	if err := c.unpack("default?", &unmatched); err != nil {
		return nil, err
	}
	if c.name == "groups" {
		return m.groups(unmatched), nil
	}
	named := new(starlark.Dict)
	for i, name := range m.pattern.SubexpNames() {
		if name == "" {
			continue
		}
		if err := named.SetKey(starlark.String(name), m.group(i, unmatched)); err != nil {
			return nil, err
		}
	}
	return named, nil
}

func (m *match) callSpan(c call) (starlark.Value, error) {
	var key starlark.Value = starlark.MakeInt(0)
	if err := c.unpack("group?", &key); err != nil {
		return nil, err
	}
	index, err := m.index(key)
	if err != nil {
		return nil, err
	}
	start, end := starlark.MakeInt(m.spans[2*index]), starlark.MakeInt(m.spans[2*index+1])
	switch c.name {
	case "start":
		return start, nil
	case "end":
		return end, nil
	}
	return starlark.Tuple{start, end}, nil
}

func (m *match) index(key starlark.Value) (int, error) {
	index, err := starlark.AsInt32(key)
	if name, ok := starlark.AsString(key); ok {
		index, err = m.pattern.SubexpIndex(name), nil
	}
	if err != nil || index < 0 || index > m.pattern.NumSubexp() {
		return 0, fmt.Errorf("the pattern has no group %s", key)
	}
	return index, nil
}

func (m *match) group(index int, unmatched starlark.Value) starlark.Value {
	if m.spans[2*index] < 0 {
		return unmatched
	}
	return starlark.String(m.text[m.spans[2*index]:m.spans[2*index+1]])
}

func (m *match) groups(unmatched starlark.Value) starlark.Tuple {
	groups := make(starlark.Tuple, m.pattern.NumSubexp())
	for i := range groups {
		groups[i] = m.group(i+1, unmatched)
	}
	return groups
}
