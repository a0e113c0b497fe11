package treetext

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

var (
	rolePart  = regexp.MustCompile(`^- +([^\s:"/\[]+) *`)
	statePart = regexp.MustCompile(`^\[([^\]]*)\] *`)
	levelPart = regexp.MustCompile(`^` + levelPrefix + `[1-9]\d*$`)
	// regexpPart ends at the first slash that is neither escaped nor in a class.
	regexpPart = regexp.MustCompile(`^/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\])*)/`)
)

// Parse reads a stored text, whose lines end in "\n". Its errors name the line.
func Parse(text string) ([]Line, error) {
	var lines []Line
	var comments []string
	var indents []int
	for i, source := range strings.Split(text, "\n") {
		content := strings.TrimSpace(source)
		if strings.HasPrefix(content, "#") {
			comments = append(comments, source)
		}
		if content == "" || content[0] == '#' {
			continue
		}
		line, err := parseLine(content)
		if err == nil {
			indents, err = nest(indents, strings.TrimSuffix(source, strings.TrimLeftFunc(source, unicode.IsSpace)))
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		line.Depth, line.Number, line.Comments, comments = len(indents)-1, i+1, comments, nil
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return nil, errors.New("line 1: it lists no element, so nothing would be compared")
	}
	return lines, nil
}

// nest returns the indentations of a line and of the lines that it is inside, given those for the line before.
func nest(indents []int, indentation string) ([]int, error) {
	width := len(indentation)
	switch at := slices.Index(indents, width); {
	case strings.Trim(indentation, " ") != "":
		return nil, errors.New("indent with spaces only")
	case len(indents) == 0 || width > indents[len(indents)-1]:
		return append(indents, width), nil
	case width <= indents[0]:
		return nil, errors.New("the first element is the target, so indent every other below it")
	case at < 0:
		return nil, errors.New("its indentation matches that of no element around it")
	default:
		return indents[:at+1], nil
	}
}

func parseLine(rest string) (line Line, err error) {
	role := rolePart.FindStringSubmatch(rest)
	if role == nil {
		return line, errors.New(`want a dash and a role, as in: - button "Save"`)
	}
	line.Role, rest = role[1], rest[len(role[0]):]
	if known, ok := ui.CanonicalRole(line.Role); (!ok || known != line.Role) && line.Role != ui.TextRole && line.Role != "iframe" {
		return line, fmt.Errorf("unknown role %q%s", line.Role, fault.DidYouMean(line.Role, roleNames()))
	}
	if startsPattern(rest) {
		if line.Name, rest, err = cutPattern(rest); err != nil {
			return line, err
		}
	}
	if line.States, rest, err = cutStates(rest); err != nil {
		return line, err
	}
	if value, hasValue := strings.CutPrefix(rest, ":"); hasValue {
		if rest = strings.TrimSpace(value); startsPattern(rest) {
			line.Value, rest, err = cutPattern(rest)
		}
	}
	if err == nil && rest != "" {
		err = fmt.Errorf(`unexpected %q: a line is - role "name" [state]: "value", with /regexp/ allowed for either text`, rest)
	}
	return line, err
}

func roleNames() []string {
	return slices.DeleteFunc(ui.RoleNames(), func(name string) bool {
		role, _ := ui.CanonicalRole(name)
		return role != name
	})
}

func startsPattern(text string) bool {
	return strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "/")
}

// cutPattern reads the quoted text or the regular expression at the start of a text.
func cutPattern(text string) (p ui.Pattern, rest string, err error) {
	if text[0] == '"' {
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return p, "", errors.New(`a text lacks its closing quote, or has an unknown escape; write \\ for a backslash`)
		}
		p.Text, err = strconv.Unquote(quoted)
		return p, strings.TrimSpace(text[len(quoted):]), err
	}
	source := regexpPart.FindStringSubmatch(text)
	switch {
	case source == nil:
		return p, "", errors.New("a regular expression lacks its closing slash")
	case source[1] == "":
		return p, "", errors.New("a regular expression is empty; write /.*/ to allow any text")
	}
	p.Regexp, err = regexp.Compile(source[1])
	return p, strings.TrimSpace(text[len(source[0]):]), err
}

func cutStates(text string) (states []string, rest string, err error) {
	for part := statePart.FindStringSubmatch(text); part != nil; part = statePart.FindStringSubmatch(text) {
		state := part[1]
		if !slices.Contains(shownStates, ui.State(state)) && state != mixedState && !levelPart.MatchString(state) {
			return nil, "", fmt.Errorf("unknown state [%s]: use one of %v, %s or %sN", state, shownStates, mixedState, levelPrefix)
		}
		states, text = append(states, state), text[len(part[0]):]
	}
	slices.Sort(states)
	return slices.Compact(states), text, nil
}
