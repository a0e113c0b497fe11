package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// proof is what made a condition hold. If it is the same after an action as before, the action had no part in it.
type proof struct {
	app      *App
	document string
	evidence string
}

func (c *Call) proof() proof {
	p := proof{app: c.session.Current(), evidence: strings.Join(c.evidence, "\n")}
	if p.app != nil && p.app.Page != nil {
		p.document = p.app.Page.Document()
	}
	return p
}

// NoteEvidence identifies the thing that made a look succeed, so that a new one can be told from one that was already there.
func (c *Call) NoteEvidence(id string) { c.evidence = append(c.evidence, id) }

// lookBeforeAction returns the proof of each condition of expect=, or nil unless they all hold already. It leaves alone
// the conditions on pixels, whose looks are slow, and those with hold=, which are meant to stay as they are.
func (c *Call) lookBeforeAction() (proofs []proof) {
	for _, value := range decl.Items(c.Value("expect")) {
		condition, glance := ConditionOf(value), c.session.glance()
		if condition.Pixels || condition.Hold > 0 {
			return nil
		}
		if _, err := condition.Look(glance); err != nil || condition.Absent && glance.matches.Partial != "" {
			return nil
		}
		proofs = append(proofs, glance.proof())
	}
	return proofs
}

// checkPostconditions waits for each condition of expect=, in order. The row keeps the
// backend and target of the action, and not those of the conditions.
func (c *Call) checkPostconditions(before []proof) error {
	values := decl.Items(c.Value("expect"))
	if len(values) == 0 {
		return nil
	}
	backend, target := c.Row.Backend, c.Row.Target
	defer func() { c.Row.Backend, c.Row.Target = backend, target }()
	sources := make([]string, len(values))
	for i, value := range values {
		sources[i] = value.String()
	}
	c.Row.Expect = strings.Join(sources, ", ")

	var after []proof
	for _, value := range values {
		if err := c.checkPostcondition(ConditionOf(value)); err != nil {
			return err
		}
		if c.looks == 1 {
			after = append(after, c.proof())
		}
	}
	if before != nil && slices.Equal(before, after) {
		c.warnAlreadyHeld(ConditionOf(values[0]))
	}
	return nil
}

func (c *Call) checkPostcondition(condition Condition) error {
	start := time.Now()
	c.ResetTimeout(c.Duration("timeout", c.Env().Config().Timing.Wait))
	seen, err := c.Await(condition)
	post := report.Postcondition{
		Kind: condition.Kind, Arg: condition.Arg, Held: err == nil, Detail: seen, MS: ceilMS(time.Since(start)),
	}
	if err != nil {
		post.Detail = cmp.Or(fault.Of(err).Seen, err.Error())
	}
	c.Row.Post = append(c.Row.Post, post)
	if _, unjudged := errors.AsType[*Unjudged](err); unjudged {
		c.recordCheck(report.Check{Name: condition.Arg, Outcome: report.Blocked, Detail: post.Detail, Unjudged: true})
		return nil
	}
	if IsTimeout(err) || errors.Is(err, errDidNotHold) {
		failure := fault.Of(err)
		failure.Code, failure.Err = "postcondition", fmt.Errorf("acted once, and its expect= %w", failure.Err)
	}
	return err
}

func (c *Call) warnAlreadyHeld(first Condition) {
	try := "expect something that only this action makes true, or first check that it is false"
	if first.Absent {
		try = "expect something that this action makes appear; to check that something stays away, add hold = 1 to until(...)"
	}
	message := fmt.Sprintf("expect = %s was already true before %s ran, so it proves nothing about the action",
		c.Row.Expect, c.Builtin.Name)
	c.Warn(report.AlreadyHeld, message, try)
}
