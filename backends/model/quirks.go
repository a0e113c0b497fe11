package model

import (
	"net/http"
	"regexp"
	"strconv"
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
}

// learn records the quirk that an error reveals. It reports whether the quirk is new, in which case a changed request
// may succeed.
func (q *quirks) learn(e *Error, request Request) bool {
	if e.Status != http.StatusBadRequest && e.Status != http.StatusUnprocessableEntity || Overflowed(e) {
		return false
	}
	before := *q
	switch {
	case e.mentions("max_completion_tokens"):
		q.completionTokens = true
	case e.mentions("temperature", "top_p"):
		q.noSampling = true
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
