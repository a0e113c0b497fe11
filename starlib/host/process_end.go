package host

import (
	"fmt"
	"regexp"
	"slices"
	"syscall"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/shell"
	"kasmstar/engine"
	"kasmstar/report"
)

// startedProcesses holds the values of shell.start, to judge at the scenario's end how they ended.
type startedProcesses struct{ all []*process }

func (*startedProcesses) Close() error { return nil }

var startedState = engine.State[*startedProcesses]{Label: "the started commands"}

func startedOf(c *engine.Call) *startedProcesses {
	return startedState.Ensure(c, func() *startedProcesses { return new(startedProcesses) })
}

// watchEnd makes a process that ends badly by itself a warning. If its command could not be started, it also takes the
// blame for a later failure.
func watchEnd(c *engine.Call, p *process) {
	started, origin := startedOf(c), c.Origin()
	started.all = append(started.all, p)
	c.Apps().BeforeClose(func() { p.warnOfBadEnd(origin) })
	c.Apps().Suspect(func(failure engine.Blamed) error {
		// A crash or a hang is the app's own, whatever else is missing.
		if p.awaited || p.job.Alive() || failure.Kind == fault.AppDown && failure.Code != fault.NotLaunched {
			return nil
		}
		if why := p.job.NotStarted(); why != "" {
			return fmt.Errorf("%s %s: %s", nameCommand(p.env, p.action), why, lastLine(p.env, p.job.Stderr()))
		}
		return nil
	})
}

func (p *process) warnOfBadEnd(origin engine.Origin) {
	if p.awaited || p.endExpected || !p.job.HasEnded() {
		return
	}
	status := p.job.Status()
	if status.Code == 0 || status.AskedToEnd() || status.Signal == syscall.SIGPIPE {
		return
	}
	how := status.String()
	if why := p.job.NotStarted(); why != "" {
		how = why
	}
	message := fmt.Sprintf("%s %s, and the scenario never checked it: %s",
		nameCommand(p.env, p.action), how, lastLine(p.env, p.job.Stderr()))
	p.record.Warn(origin, report.UncleanExit, message,
		"expect(job.alive()) where it must still run, or expect_equal(job.wait().code, 0) where it must have ended")
}

var killCommand = regexp.MustCompile(`(^|[\s;&|(/])(p?kill|killall|fuser)(\s|$)`)

// expectKills excuses the end of each running process if a command is about to send signals. Which ones it hits is not known.
func expectKills(c *engine.Call, command shell.Command) {
	if slices.ContainsFunc(command.Argv, killCommand.MatchString) {
		for _, p := range startedOf(c).all {
			p.expectEnd()
		}
	}
}

// LeaveEndToApp stops judging the end of the started command that a process belongs to, because the scenario now holds that
// process as an app.
func LeaveEndToApp(c *engine.Call, pid int) {
	for _, p := range startedOf(c).all {
		if p.job.InFamily(pid) {
			p.expectEnd()
		}
	}
}

// expectEnd excuses the end of a process, unless it has ended already.
func (p *process) expectEnd() { p.endExpected = p.endExpected || !p.job.HasEnded() }

// notStartedError returns the failure of a shell.run whose command could not be started. eventually still retries it, since the
// app may be about to install the command.
func notStartedError(c *engine.Call, why, seen string) error {
	failure := fault.New(fault.Scenario, "the command %s", why)
	failure.Seen = seen
	if !c.Flow().Polling() {
		return failure
	}
	return fault.New(fault.Scenario, "%w", &engine.NotYet{Reason: failure.Error(), Explain: func(last *fault.Error) { *last = *failure }})
}

// suspectUncheckedCommand blames a command that could not be started if the very next step fails without having used an app, as
// a comparison of the command's result does.
func suspectUncheckedCommand(c *engine.Call, why, stderr string) {
	row, command, seen := c.Row.N, nameCommand(c.Env(), c.Row.Action), lastLine(c.Env(), stderr)
	c.Apps().Suspect(func(failure engine.Blamed) error {
		if failure.Row != row+1 || failure.App != nil {
			return nil
		}
		return fmt.Errorf("%s %s: %s", command, why, seen)
	})
}

// nameCommand names a command in a message, by the row that ran it.
func nameCommand(env engine.Env, action string) string {
	const maxLength = 120
	return "the command of " + report.Shorten(env.Redactor().Text(action), maxLength)
}
