package agent

import (
	"context"
	"fmt"

	"kasmstar/backends/fault"
	"kasmstar/backends/model"
	"kasmstar/engine"
	"kasmstar/engine/agent/tools"
	"kasmstar/engine/run/live"
)

// observation is the state that the model sees at a turn. Only the latest one is sent.
type observation struct {
	elements string
	screen   *model.Image
	status   string
}

// observe reads the app's state, and adds new messages from the live view to the history.
func (l *loop) observe(turnsLeft int) (observation, error) {
	l.history.operatorMessages = append(l.history.operatorMessages, live.Unread(l.session)...)
	c := l.call
	c.ResetTimeout(c.Env().Config().Timing.Wait)
	current := observation{elements: tools.Tree(c), status: fmt.Sprintf("%sTurns left, with this one: %d.", l.todo, turnsLeft)}
	if app := l.session.Current(); app != nil && app.Alive() && !l.textOnly {
		screen, err := c.Apps().CaptureSettled(app)
		if _, notReady := engine.AsNotYet(err); err != nil && !notReady && app.Alive() && !fault.Is(err, fault.Failed) {
			return current, err
		}
		if err == nil {
			l.model.NoteScreenSize(screen)
			current.screen = new(l.model.Convention().Image(screen))
		}
	}
	return current, context.Cause(c.Context())
}

func (o observation) String() string {
	return "The app now:\n" + fenceData(o.elements) + "\n" + o.status
}
