package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/web/inject"
)

var christmasEve = time.Date(2031, 12, 24, 18, 0, 0, 0, time.UTC)

// clockDriver is a testTab whose player has a clock.
type clockDriver struct {
	testTab
	clock inject.Clock
}

func openOnClock(t *testing.T, frozen bool, html string) *clockDriver {
	t.Helper()
	d := &clockDriver{testTab: openWith(t, PageOptions{Timezone: "UTC"})}
	d.set(christmasEve, frozen)
	d.load(fmt.Sprintf("<script>var elapsed = () => Date.now() - %d</script>%s", christmasEve.UnixMilli(), html))
	return d
}

func (d *clockDriver) set(date time.Time, frozen bool) {
	d.t.Helper()
	d.clock = d.clock.Set(date, frozen)
	d.must(sharedBrowser.SetClock(d.ctx, d.player, d.clock))
}

func (d *clockDriver) tryAdvance(by time.Duration) error {
	advance := d.clock.Advance(by)
	d.clock = advance.To
	_, err := sharedBrowser.AdvanceClock(d.ctx, d.player, advance)
	return err
}

func (d *clockDriver) advance(by time.Duration) {
	d.t.Helper()
	d.must(d.tryAdvance(by))
}

func TestEveryReadingFollowsTheClock(t *testing.T) {
	d := openOnClock(t, true, `<button onclick="log(event.timeStamp - began)">Go</button><script>var began = performance.now()</script>`)
	d.advance(25 * time.Hour)
	d.click(name("Go"))
	d.wantLogged("90000000")
	for source, want := range map[string]string{
		`new Date().toISOString()`:                                                                      "2031-12-25T19:00:00.000Z",
		`new (class extends Date {})().toISOString()`:                                                   "2031-12-25T19:00:00.000Z",
		`new Date(performance.timeOrigin + performance.now()).toJSON()`:                                 "2031-12-25T19:00:00.000Z",
		`Date().slice(0, 24)`:                                                                           "Thu Dec 25 2031 19:00:00",
		`new Date(0).toISOString()`:                                                                     "1970-01-01T00:00:00.000Z",
		`[new Date() instanceof Date, new Date().constructor === Date]`:                                 "true,true",
		`Intl.DateTimeFormat("de").format()`:                                                            "25.12.2031",
		`Intl.DateTimeFormat("de").formatToParts()[4].value`:                                            "2031",
		`self.Temporal?.Now.plainDateTimeISO() ?? "2031-12-25T19:00:00"`:                                "2031-12-25T19:00:00",
		`self.Temporal?.Now.plainDateISO("Asia/Tokyo") ?? "2031-12-26"`:                                 "2031-12-26",
		`performance.now() - began`:                                                                     "90000000",
		`document.body.appendChild(document.createElement("iframe")).contentWindow.Date().slice(0, 15)`: "Thu Dec 25 2031",
	} {
		wantEqual(t, eval[string](d.testTab, "String("+source+")"), want)
	}
	_, err := d.Navigate(d.ctx, crossSite(serveHTML("<script>log(new Date().toJSON())</script>")), Loaded)
	d.must(err)
	d.wantLogged("2031-12-25T19:00:00.000Z")
}

func TestAdvanceFiresTimersInOrder(t *testing.T) {
	d := openOnClock(t, true, `<script>
		const note = what => log(what + " " + elapsed());
		const repeating = setInterval(note, 400, "interval");
		setTimeout(async () => { await null; setTimeout(note, 50, "nested") }, 500);
		setTimeout(() => { throw Error("broken") }, 600);
		setTimeout("note('text')", 700);
		clearTimeout(setTimeout(note, 100, "cleared"));
		setTimeout(clearInterval, 900, repeating);
		AbortSignal.timeout(1000).onabort = () => note("signal");
		setTimeout(note, 2001, "late");
		requestAnimationFrame(() => requestAnimationFrame(() => note("second frame")));
		cancelAnimationFrame(requestAnimationFrame(() => note("canceled")));
		onerror = () => note("error");
	</script>`)
	d.wantLogged()
	d.advance(2 * time.Second)
	d.wantLogged("second frame 32", "interval 400", "nested 550", "error 600", "text 700", "interval 800", "signal 1000")
	d.set(christmasEve.Add(-time.Hour), true)
	d.wantLogged()
	d.advance(time.Millisecond)
	d.wantLogged("late -3599999")
}

func TestAnyTimersFireInOneOrderAcrossFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	delays := random.Perm(3000)[:60]
	const start = `<script>for (const delay of %s) setTimeout(() => top.log(Date.now() %% 60000), delay + 1)</script>`
	list := func(part []int) string { return strings.ReplaceAll(fmt.Sprint(part), " ", ",") }
	frame := func(part []int) string {
		return `<iframe src="` + serveHTML(fmt.Sprintf(start, list(part))) + `"></iframe>`
	}
	d := openOnClock(t, true, fmt.Sprintf(start, list(delays[:20]))+frame(delays[20:40])+frame(delays[40:]))
	slices.Sort(delays)
	for now := 0; len(delays) > 0; {
		step := random.IntN(900)
		d.advance(time.Duration(step) * time.Millisecond)
		var due []string
		for now += step; len(delays) > 0 && delays[0] < now; delays = delays[1:] {
			due = append(due, strconv.Itoa(delays[0]+1))
		}
		d.wantLogged(due...)
	}
}

func TestClockReachesOtherSitesAndTabsOfItsPlayerOnly(t *testing.T) {
	dates := make(chan string, 4)
	report := serve(func(_ http.ResponseWriter, r *http.Request) { dates <- r.URL.RawQuery })
	page := crossSite(serveHTML(fmt.Sprintf(`<script>
		const send = () => fetch("%s?" + new Date().toJSON(), {mode: "no-cors", cache: "no-store"});
		setTimeout(send, 60000); send()</script>`, report)))
	d := openOnClock(t, true, fmt.Sprintf(`<iframe src="%s"></iframe>
		<iframe sandbox srcdoc=none></iframe><script>open("%[1]s")</script>`, page))
	wantTwice := func(date string) {
		for range 2 {
			select {
			case got := <-dates:
				wantEqual(t, got, date)
			case <-d.ctx.Done():
				t.Fatal("no page reported", date)
			}
		}
	}
	wantTwice("2031-12-24T18:00:00.000Z")
	d.advance(time.Hour)
	wantTwice("2031-12-24T18:01:00.000Z")
	other := openClosing(t, t.Name()+" other")
	other.load("")
	if date := time.UnixMilli(eval[int64](other, "Date.now()")); time.Since(date).Abs() > time.Hour {
		t.Errorf("another player's clock reads %v", date)
	}
}

func TestRunningClockNeedsNoAdvance(t *testing.T) {
	d := openOnClock(t, false, `<script>setTimeout(() => log(Math.floor(elapsed() / 3600000)), 3600000)</script>`)
	const waits = `new Promise(done => {
		const from = elapsed();
		setTimeout(() => requestAnimationFrame(() => done(elapsed() - from >= 19)), 20);
	})`
	wantEqual(t, eval[bool](d.testTab, waits), true)
	d.advance(2 * time.Hour)
	d.wantLogged("1")
	wantEqual(t, eval[bool](d.testTab, waits), true)
}

func TestAdvanceEndsWhateverThePageDoes(t *testing.T) {
	d := openOnClock(t, true, `
		<iframe srcdoc="<script>setTimeout(() => frameElement.remove(), 10); setInterval(Object, 20)</script>"></iframe>
		<script>
			var frames = 0, turns = 0;
			(function draw() { frames++; requestAnimationFrame(draw) })();
			(async () => { while (elapsed() < 100) { await new Promise(done => setTimeout(done)); turns++ } })();
		</script>`)
	d.advance(30 * 24 * time.Hour)
	wantEqual(t, eval[bool](d.testTab, "frames > 900 && frames < 1100 && turns < 40"), true)
	eval[int](d.testTab, fmt.Sprintf("setInterval(() => { location = %q }, 500)", serveHTML("<script>log(Date().slice(4, 15))</script>")))
	d.advance(time.Second)
	d.wantLogged("Jan 23 2032")
}
