package model

import (
	"regexp"
	"strconv"

	"github.com/sashabaranov/go-openai"
)

// quirks records what a server does not accept. The client learns each quirk from one rejected request, which does not
// count as a retry.
type quirks struct {
	completionTokens   bool // it wants max_completion_tokens, not max_tokens
	noSampling         bool
	noSeed             bool
	noSchema           bool
	assistantAfterTool bool // it wants an assistant message between a tool message and a user message
	maxImages          int  // 0 for no limit
	toolEffort         toolEffort
}

// toolEffort is the reasoning_effort that a server accepts in a request that has tools.
type toolEffort int

const (
	anyEffort toolEffort = iota
	effortNone
	effortOmitted
)

// reasoningEffort returns the effort to send in place of the configured one, or "" to leave the field out.
func (q *quirks) reasoningEffort(configured string, request Request) string {
	switch {
	case len(request.Tools) == 0 || q.toolEffort == anyEffort:
		return configured
	case q.toolEffort == effortNone:
		return openai.ReasoningEffortNone
	}
	return ""
}

// learn records the quirk that an error reveals. It reports whether the quirk is new, in which case a changed request
// may succeed.
func (q *quirks) learn(e *Error, request Request) bool {
	if !isBadRequest(e) || Overflowed(e) {
		return false
	}
	before := *q
	switch {
	case e.mentions("max_completion_tokens"):
		q.completionTokens = true
	case e.mentions("temperature", "top_p"):
		q.noSampling = true
	case len(request.Tools) > 0 && e.mentions("reasoning_effort"):
		// Some models reason unless the effort is "none". Others reject "none", and need the field left out.
		if q.toolEffort != anyEffort {
			q.toolEffort = effortOmitted
		} else if e.mentions("tool") {
			q.toolEffort = effortNone
		}
	case e.mentions("seed"):
		q.noSeed = true
	case e.mentions("after role 'tool'"):
		q.assistantAfterTool = true
	case e.mentions("image(s)"):
		if limit := regexp.MustCompile(`(?i)at most (\d+) image`).FindStringSubmatch(e.Message); limit != nil && q.maxImages == 0 {
			q.maxImages, _ = strconv.Atoi(limit[1])
		}
	case request.schema != "" && e.mentions("response_format", "schema", "grammar", "structured output"):
		q.noSchema = true
	}
	return *q != before
}
