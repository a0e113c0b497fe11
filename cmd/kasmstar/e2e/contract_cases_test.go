package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
)

// contractCase is one public function of a file in testdata/contract/cases. Each case starts with Shop in its initial state.
// Comments in the function say what must happen:
//
//	# logs: LINE              the app logs this line; one comment for each line, in order
//	# state: JSON             at the end, exactly these values of the app differ from their initial ones
//	# fails: VERDICT: TEXT    the function's last call fails with this verdict, and the message contains TEXT
//	# refused: VERDICT: TEXT  the same, and the app receives no press after the last line that it logs
//
// A case with none of these comments must pass, and the app must receive no press.
type contractCase struct {
	name, file string
	logs       []string
	state      map[string]any
	verdict    report.Verdict
	message    string
	refused    bool
	// lastCall is the function's last line of code.
	lastCall string
	// gap is set if the case is known to fail on the surface under test.
	gap *contractGap
}

// contractOutcome is what happened in one case.
type contractOutcome struct {
	verdict report.Verdict
	// message and failedCode describe the call that failed, if one did.
	message, failedCode string
	log                 contractLog
}

// contractLog is what the app logged in one case. backends/apptest/shop/contract.py describes the lines.
type contractLog struct {
	lines []string
	state map[string]any
	// pressedLast is true if the app received a press after the last of the lines.
	pressedLast bool
}

// isEmpty reports whether the app received nothing, as far as it can tell.
func (l contractLog) isEmpty() bool { return len(l.lines) == 0 && len(l.state) == 0 && !l.pressedLast }

var (
	contractFunction  = regexp.MustCompile(`(?m)^def ([a-zA-Z]\w*)\(.*\n((?:[ \t].*\n|\n)*)`)
	contractDirective = regexp.MustCompile(`^# ([a-z]+): (.*)`)
)

func readContractCases(t *testing.T) []contractCase {
	t.Helper()
	files, _ := filepath.Glob("testdata/contract/cases/*.star")
	var cases []contractCase
	for _, file := range files {
		for _, function := range contractFunction.FindAllStringSubmatch(readText(t, file), -1) {
			c := contractCase{name: function[1], file: file, verdict: report.Pass, state: map[string]any{}}
			if slices.ContainsFunc(cases, func(other contractCase) bool { return other.name == c.name }) {
				t.Fatalf("%s: a second case is named %s", file, c.name)
			}
			for line := range strings.Lines(function[2]) {
				line = strings.TrimSpace(line)
				if directive := contractDirective.FindStringSubmatch(line); directive != nil {
					must(t, c.addDirective(directive[1], directive[2]))
				} else if line != "" && !strings.HasPrefix(line, "#") {
					c.lastCall = line
				}
			}
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatal("the contract suite has no cases")
	}
	return cases
}

func (c *contractCase) addDirective(keyword, text string) error {
	switch keyword {
	case "logs":
		c.logs = append(c.logs, text)
	case "state":
		if err := json.Unmarshal([]byte(text), &c.state); err != nil {
			return fmt.Errorf("the state of %s: %w", c.name, err)
		}
	case "fails", "refused":
		verdict, message, _ := strings.Cut(text, ": ")
		c.verdict, c.message, c.refused = report.Verdict(verdict), message, keyword == "refused"
		if c.verdict != report.AppFailed && c.verdict != report.TestError || message == "" {
			return fmt.Errorf("%s: got %q, want a failing verdict and a part of the message", c.name, text)
		}
	default:
		return fmt.Errorf("%s has the unknown comment %q", c.name, keyword)
	}
	return nil
}

// parseContractLog takes the lines that the app has logged since it was last ready.
func parseContractLog(t *testing.T, lines []string) contractLog {
	t.Helper()
	log := contractLog{state: map[string]any{}}
	for _, line := range lines {
		switch kind, state, _ := strings.Cut(line, " "); kind {
		case "@end":
			return log
		case "@press":
			log.pressedLast = true
		case "@state":
			clear(log.state)
			must(t, json.Unmarshal([]byte(state), &log.state))
		default:
			log.lines, log.pressedLast = append(log.lines, line), false
		}
	}
	return log
}

// awaitsMore reports whether the log lacks something that the app may still add.
func (c contractCase) awaitsMore(log contractLog) bool {
	if len(log.lines) > len(c.logs) || !slices.Equal(log.lines, c.logs[:len(log.lines)]) {
		return false
	}
	return len(log.lines) < len(c.logs) || len(c.state) > 0 && !reflect.DeepEqual(log.state, c.state)
}

// changesNothing reports whether the case must pass, and leave the app as it is.
func (c contractCase) changesNothing() bool {
	return c.verdict == report.Pass && len(c.logs) == 0 && len(c.state) == 0
}

// logViolations lists the differences between the app's log and the case's comments.
func (c contractCase) logViolations(log contractLog) []string {
	var found []string
	if !slices.Equal(log.lines, c.logs) {
		found = append(found, fmt.Sprintf("the app logged %q, want %q", log.lines, c.logs))
	}
	if !reflect.DeepEqual(log.state, c.state) {
		found = append(found, fmt.Sprintf("the app's state changed to %v, want %v", log.state, c.state))
	}
	if log.pressedLast && (c.refused || c.changesNothing()) {
		found = append(found, "the app received a press that kasmstar must not send")
	}
	return found
}

// violations lists the ways in which an outcome does not meet the contract, one on each line.
func (c contractCase) violations(outcome contractOutcome) string {
	var found []string
	switch {
	case outcome.verdict != c.verdict:
		found = append(found, fmt.Sprintf("got %s, want %s: %s: %s", outcome.verdict, c.verdict, outcome.failedCode, outcome.message))
	case !strings.Contains(outcome.message, c.message):
		found = append(found, fmt.Sprintf("the message lacks %q: %s: %s", c.message, outcome.failedCode, outcome.message))
	case c.verdict != report.Pass && outcome.failedCode != c.lastCall:
		found = append(found, fmt.Sprintf("%s failed, want %s to fail: %s", outcome.failedCode, c.lastCall, outcome.message))
	}
	return strings.Join(append(found, c.logViolations(outcome.log)...), "\n")
}

// showsGap reports whether an outcome fails in the way that the case's gap states.
func (c contractCase) showsGap(outcome contractOutcome) bool {
	return strings.Contains(c.violations(outcome), c.gap.symptoms[c.name])
}
