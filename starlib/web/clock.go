package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	starlarktime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/web"
	"kasmstar/backends/web/inject"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var timeType = decl.Type{Name: "time", Accepts: []string{"string", "time.time"}, Validate: func(value starlark.Value) error {
	_, err := timeOf(value, time.UTC)
	return err
}}

func clockBuiltins() []engine.Builtin {
	const example = "web.set_clock(\"2031-12-24T23:59:00\", frozen = True)\n" +
		"browse(\"data:text/html,<p></p><script>setInterval(() => document.body.textContent = Date(), 1000)</script>\")\n" +
		"web.advance_clock(\"1m\")\nexpect(by.css(\"body\"), text = re.compile(\"Dec 25 2031\"))"
	advance := kit.Define(decl.Signature{
		Name: "web.advance_clock", Effect: decl.Acts, Offer: decl.Offered, Example: example,
		Doc:    "Fast-forwards the mock clock from web.set_clock, and fires the timers that become due, in order.",
		Params: []decl.Param{kit.Required("duration", decl.Duration, `Seconds, or a string such as "90m".`)},
	}, advanceClock)
	advance.Timeout = kit.LaunchTimeout // the page does all the work of that time
	return kit.Group("web", kit.Define(decl.Signature{
		Name: "web.set_clock", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Offered, Example: example,
		Doc: "Mocks the date and time in the current player's pages. " +
			"If no page has been opened yet, it sets the clock for every player. " +
			"Timers that a page started before its clock was first set keep running in real time.",
		Params: []decl.Param{
			kit.Required("time", timeType, `A time such as "2031-12-24T18:00:00". Without Z or an offset, it is in the page's time zone.`),
			kit.Optional("frozen", decl.Bool, starlark.False,
				"If True, the time, timers and animation frames stop until web.advance_clock."),
		},
	}, setClock), advance)
}

// timeOf reads a time, in zone unless it has an offset of its own.
func timeOf(value starlark.Value, zone *time.Location) (time.Time, error) {
	if given, ok := value.(starlarktime.Time); ok {
		return time.Time(given), nil
	}
	text := strings.Replace(strings.TrimSpace(decl.TextOf(value)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if parsed, err := time.ParseInLocation(layout, text, zone); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf(
		`got %s, want a real date such as "2031-12-24", "2031-12-24 18:00" or "2031-12-24T18:00:00+01:00"`, value)
}

// clockSetting is a call of web.set_clock. Its time can be read only once the player's time zone is known.
type clockSetting struct {
	time     starlark.Value
	frozen   bool
	advanced time.Duration
}

func (s clockSetting) apply(to *playerChoices) inject.Clock {
	date, _ := timeOf(s.time, to.zone()) // its type has checked it
	return to.clock.Set(date.Add(s.advanced), s.frozen)
}

func (p *playerChoices) zone() *time.Location {
	if zone, err := config.ParseTimezone(p.options.Timezone); err == nil {
		return zone
	}
	return time.Local
}

func (p *playerChoices) describeClock() string {
	return "the clock reads " + p.clock.Date().In(p.zone()).Format("2006-01-02T15:04:05.999Z07:00")
}

// playerInBrowser is a player under the name that one browser knows it by.
type playerInBrowser struct {
	browser *web.Browser
	player  string
}

// clockOwner returns the choices of the player of the current or latest page, and the browsers in which that player has pages.
// It returns nil if there has been no page.
func clockOwner(c *engine.Call) (owner *playerChoices, places []playerInBrowser) {
	c.Row.Backend = resources.WebBackend(c)
	for _, app := range slices.Backward(append(c.Apps().All(), c.Apps().Current())) {
		tab := resources.TabOf(c, app)
		if tab == nil || owner != nil && app.Player != c.Row.Player {
			continue
		}
		owner, c.Row.Player = choicesOfPlayer(c, app.Player), app.Player
		if place := (playerInBrowser{tab.Browser(), tab.Player()}); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return owner, places
}

// settlePage waits until the current page has handled its input, and so has started the timers that the input causes.
func settlePage(c *engine.Call) error {
	app := c.Apps().Current()
	if resources.TabOf(c, app) == nil || !app.Alive() {
		return nil
	}
	c.Apps().SetSubject(app)
	return resources.ObstacleToFailure(c.Send(app, 0, app.Settle))
}

func setClock(c *engine.Call) (starlark.Value, error) {
	setting := clockSetting{time: c.Value("time"), frozen: c.Bool("frozen")}
	owner, places := clockOwner(c)
	if owner == nil {
		choicesOf(c).firstClock, c.Row.Result = &setting, "set for the pages that open later"
		return nil, nil
	}
	if err := settlePage(c); err != nil {
		return nil, err
	}
	owner.clock, c.Sent = setting.apply(owner), true
	c.Row.Result = owner.describeClock()
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	for _, place := range places {
		if err := place.browser.SetClock(ctx, place.player, owner.clock); err != nil {
			return nil, clockFailure(err, "a page did not answer in time")
		}
	}
	return nil, nil
}

func advanceClock(c *engine.Call) (starlark.Value, error) {
	duration := c.Duration("duration", 0)
	owner, places := clockOwner(c)
	if first := choicesOf(c).firstClock; owner == nil && first != nil {
		first.advanced, c.Row.Result = first.advanced+duration, "advanced for the pages that open later"
		return nil, nil
	}
	if owner == nil || !owner.clock.IsSet() {
		return nil, fault.New(fault.Scenario, "%s needs a mock clock: call web.set_clock before the page starts its timers", c.Builtin.Name)
	}
	if err := settlePage(c); err != nil {
		return nil, err
	}
	advance := owner.clock.Advance(duration)
	owner.clock, c.Sent = advance.To, true
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	fired, missedSome := 0, false
	for _, place := range places {
		progress, err := place.browser.AdvanceClock(ctx, place.player, advance)
		if err != nil {
			return nil, clockFailure(err, "the page's timers did not finish in time; if the page has very many timers, "+
				"pass a longer timeout =")
		}
		fired, missedSome = fired+progress.Fired, missedSome || progress.HasEarlierTimers
	}
	c.Row.Result = fmt.Sprintf("fired %s; %s", kit.Pluralize(fired, "timer", "timers"), owner.describeClock())
	if missedSome && fired == 0 {
		c.Warn(report.ClockSetLate, "no timer fired, and those that the page started before web.set_clock keep real time",
			"call web.set_clock before browse, or web.reload after it")
	}
	return nil, nil
}

func clockFailure(err error, ifLate string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.Down(fault.Hung, "%s", ifLate)
	}
	return err
}
