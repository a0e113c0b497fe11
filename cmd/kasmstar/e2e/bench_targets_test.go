//go:build bench

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

func writeSuite(w *world, tests int, body string) []string {
	name := fmt.Sprintf("suite%d.star", tests)
	w.Write(name, fmt.Sprintf("def one(n):\n    %s\ntest(one, cases = list(range(%d)))\n", body, tests))
	return []string{w.Binary, "run", name, "--out", w.Out, "--quiet"}
}

func TestBenchOverheads(t *testing.T) {
	w := benchWorld(t, false)
	var starts []float64
	for range 21 {
		starts = append(starts, timeCommand(w, w.Binary, "version"))
	}
	expectUnder(t, "kasmstar version", 1000*median(starts), 20, " ms")

	taken := medians(
		func() float64 { return timeCommand(w, writeSuite(w, 100, "expect(True)")...) / 100 },
		func() float64 { return w.Run(report.Pass, "print(desktop.size())").Timings.Boot },
		func() float64 { return stepSeconds(runWorkload(w, "clicks")) / 200 },
		func() float64 {
			w.Write("steps.yaml", "evidence: {screenshots: steps}")
			return stepSeconds(runWorkload(w, "clicks", "--config", "steps.yaml")) / 200
		},
	)
	expectUnder(t, "a scenario that needs no desktop", 1000*taken[0], 30, " ms")
	expectUnder(t, "starting a private desktop", 1000*taken[1], 400, " ms")
	expectUnder(t, "a click and its check", 1000*taken[2], 10, " ms")
	expectUnder(t, "a screenshot after each action adds", 1000*(taken[3]-taken[2]), 15, " ms")

	var lookups []float64
	for _, row := range runWorkload(w, "warm_lookup").Rows("expect(")[1:] {
		lookups = append(lookups, float64(row.DurationMS))
	}
	expectUnder(t, "a warm lookup in gtk4-widget-factory", median(lookups), 100, " ms")
}

func TestBenchWayland(t *testing.T) {
	w := benchWorld(t, false)
	taken := medians(
		func() float64 {
			return w.Run(report.Pass, "print(desktop.size())", "--display", "wayland").Timings.Boot
		},
		func() float64 { return stepSeconds(runWorkload(w, "clicks")) / 200 },
		func() float64 { return stepSeconds(runWorkload(w, "clicks", "--display", "wayland")) / 200 },
	)
	expectUnder(t, "starting a private Wayland desktop", 1000*taken[0], 400, " ms")
	what := fmt.Sprintf("a click and its check: %.1f ms on X11, %.1f ms on Wayland", 1000*taken[1], 1000*taken[2])
	expectUnder(t, what, taken[2]/taken[1], 1.5, "x")
}

// stepSeconds is the time from the start of the second row to the start of the last.
func stepSeconds(r *result) float64 {
	return float64(r.Steps[len(r.Steps)-1].AtMS-r.Steps[1].AtMS) / 1000
}

func TestBenchWaits(t *testing.T) {
	for _, surface := range []string{"native", "page"} {
		w := benchWorld(t, false)
		var lags []float64
		for _, row := range runWorkload(w, surface+"_lag").Rows("print(") {
			lag, err := strconv.ParseFloat(row.Result, 64)
			must(t, err)
			lags = append(lags, lag)
		}
		expectUnder(t, surface+": from a change to the end of the wait for it", median(lags), 10, " ms")

		c := startWithLogFile(w, workloadCommand(w, surface+"_idle"))
		w.Await("the wait", func() bool { return w.Exists("waiting") || c.Ended() })
		const watched = 5 * time.Second
		pids := ownProcesses(c)
		before := cpuTicks(t, pids)
		time.Sleep(watched)
		expectUnder(t, surface+": share of a core while waiting", (cpuTicks(t, pids)-before)/watched.Seconds(), 5, "%")
		mustSucceed(c)
	}
}

// cpuTicks returns the hundredths of a second that some processes have run for.
func cpuTicks(t *testing.T, pids []string) float64 {
	sum := 0.0
	for _, pid := range pids {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		must(t, err)
		afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		for _, field := range afterName[11:13] { // utime and stime
			ticks, _ := strconv.ParseFloat(field, 64)
			sum += ticks
		}
	}
	return sum
}

func TestBenchScale(t *testing.T) {
	w := benchWorld(t, false)
	sized := func(name string) func(int) []string {
		return func(size int) []string { return workloadCommand(w, name, "--param", "size="+strconv.Itoa(size)) }
	}
	for _, c := range []struct {
		what    string
		usual   int
		command func(int) []string
	}{
		{"rows of a record", 2000, sized("rows")},
		{"scenarios", 100, func(size int) []string { return writeSuite(w, size, "expect(True)") }},
		{"nodes of an app", 1000, sized("nodes")},
		{"rows of a page", 2000, sized("page_rows")},
	} {
		small, large := c.command(c.usual), c.command(10*c.usual)
		seconds := medians(func() float64 { return timeCommand(w, small...) }, func() float64 { return timeCommand(w, large...) })
		var memory [2]float64
		memory[0], _ = peakMB(w, small...)
		memory[1], _ = peakMB(w, large...)
		what := fmt.Sprintf("%d to %d %s: ", c.usual, 10*c.usual, c.what)
		// Linear work takes ten times as long. The limit of 11 allows for noise.
		expectUnder(t, fmt.Sprintf("%s%.2f to %.2f s", what, seconds[0], seconds[1]), seconds[1]/seconds[0], 11, "x")
		expectUnder(t, fmt.Sprintf("%s%.0f to %.0f MB", what, memory[0], memory[1]), memory[1]/memory[0], 10, "x")
	}
}

func TestBenchJobs(t *testing.T) {
	for _, c := range []struct {
		what, body string
	}{
		{"fill in a GTK 3 form", `launch($SHOP); fill(by.label("Name"), "Ada"); set_checked("Agree"); select(by.label("Size"), "Large"); ` +
			`click("Reveal"); click("Late"); click("Row 55"); click("Submit", expect = "Orders: 1")`},
		{"make one sum", `launch("galculator"); [click(key) for key in "9*8=".elems()]; expect(by.role("textbox"), text = "72")`},
	} {
		w := nativeWorld(t, apptest.GTK3)
		suite := writeSuite(w, 16, c.body)
		withJobs := func(jobs string) func() float64 {
			return func() float64 { return timeCommand(w, append(suite, "--jobs", jobs)...) }
		}
		seconds := medians(withJobs("1"), withJobs("2"))
		what := fmt.Sprintf("16 scenarios that %s: %.2f s with one job, %.2f s with two", c.what, seconds[0], seconds[1])
		expectAtLeast(t, what, seconds[0]/seconds[1], 1.6)
	}
}
