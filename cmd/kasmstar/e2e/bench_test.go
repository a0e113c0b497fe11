//go:build bench

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kasmstar/report"
)

var benchRuns = flag.Int("runs", 3, "how many runs each median is taken over")

var benchText = strings.Repeat("Sphinx of black quartz, judge my 7 Vows at dawn.. ", 20)

func benchFile(name string) string { return testdataPath("bench", name) }

// benchWorld serves the page. For a native workload it also starts a desktop, with accessibility on because dogtail needs that.
func benchWorld(t *testing.T, native bool) *world {
	w := newWorld(t)
	w.Pages(map[string]string{"orders": readText(t, benchFile("orders.html"))})
	if native {
		w.Desktop()
		timeCommand(w, "dbus-send", "--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus",
			"org.freedesktop.DBus.Properties.Set", "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true")
	}
	return w
}

// workloadCommand returns the kasmstar command that runs one test of workloads.star, with default settings.
func workloadCommand(w *world, name string, flags ...string) []string {
	return append([]string{
		w.Binary, "run", benchFile("workloads.star") + "::test_" + name, "--out", w.Out,
		"--param", "url=" + w.Names["URL"] + "/orders", "--param", "text=" + benchText,
	}, flags...)
}

// startWithLogFile sends a command's output to a file. With a pipe, a descendant that kept it open would add to the time.
func startWithLogFile(w *world, command []string) *child {
	log, err := os.Create(w.Path("printed"))
	must(w.t, err)
	defer log.Close()
	cmd := w.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	return w.Spawn(cmd)
}

func mustSucceed(c *child) {
	c.w.t.Helper()
	if code := c.Wait(); code != 0 {
		c.w.t.Fatalf("%.200q exited with %d:\n%s", c.Cmd.Args, code, c.w.Read("printed"))
	}
}

// timeCommand returns the seconds that a whole process takes.
func timeCommand(w *world, command ...string) float64 {
	w.t.Helper()
	began := time.Now()
	mustSucceed(startWithLogFile(w, command))
	return time.Since(began).Seconds()
}

// ownProcesses lists a kasmstar and its workers.
func ownProcesses(c *child) []string {
	var pids []string
	for pid := range c.Processes(c.w.Binary) {
		pids = append(pids, strconv.Itoa(pid))
	}
	return pids
}

// peakMB returns the peak memory of the parent and its workers, as the sum of their own
// peaks. They all map the same pages of the binary: once counts those pages one time, and
// twice counts them for each process. Sampling costs time, so no timed run is sampled.
func peakMB(w *world, command ...string) (once, twice float64) {
	w.t.Helper()
	c := startWithLogFile(w, command)
	for ; !c.Ended(); time.Sleep(20 * time.Millisecond) {
		var own, mapped, binary float64
		for _, pid := range ownProcesses(c) {
			status, _ := os.ReadFile("/proc/" + pid + "/status")
			file := megabytes(string(status), "RssFile:")
			own, mapped, binary = own+megabytes(string(status), "VmHWM:")-file, mapped+file, max(binary, file)
		}
		once, twice = max(once, own+binary), max(twice, own+mapped)
	}
	mustSucceed(c)
	return once, twice
}

func megabytes(status, field string) float64 {
	_, rest, _ := strings.Cut(status, field)
	var kB float64
	_, _ = fmt.Sscan(rest, &kB) // the process may have just ended
	return kB * 1024 / 1e6
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// medians interleaves some measurements, so that a change in the machine's load affects all alike.
func medians(measures ...func() float64) []float64 {
	taken := make([][]float64, len(measures))
	for range *benchRuns {
		for i, measure := range measures {
			taken[i] = append(taken[i], measure())
		}
	}
	middle := make([]float64, len(measures))
	for i := range taken {
		middle[i] = median(taken[i])
	}
	return middle
}

// printFigure prints a row of a Markdown table, and fails the test if it misses its target.
func printFigure(t *testing.T, what string, value float64, unit string, met bool, target string) {
	t.Helper()
	if !met {
		target += " (missed)"
		t.Fail()
	}
	fmt.Printf("| %s | %.2f%s | %s |\n", what, value, unit, target)
}

func expectUnder(t *testing.T, what string, value, limit float64, unit string) {
	t.Helper()
	printFigure(t, what, value, unit, value < limit, fmt.Sprintf("under %g%s", limit, unit))
}

func expectAtLeast(t *testing.T, what string, ratio, minRatio float64) {
	t.Helper()
	printFigure(t, what, ratio, "x", ratio >= minRatio, fmt.Sprintf("at least %gx", minRatio))
}

// runWorkload runs a workload and returns its report.
func runWorkload(w *world, name string, flags ...string) *result {
	w.t.Helper()
	return w.Start(workloadCommand(w, name, flags...)[1:]...).Finish(report.Pass)
}

// peer is another tool. It must take at least minRatio times as long as kasmstar.
type peer struct {
	name, mode string
	minRatio   float64
}

func (p peer) command(w *world, name string) []string {
	switch p.name {
	case "dogtail":
		return []string{"/usr/bin/python3", benchFile("dogtail_peer.py"), p.mode, name, benchText}
	case "xdotool":
		return []string{"sh", benchFile("xdotool_peer.sh"), benchText}
	}
	browser, err := exec.LookPath("chromium")
	must(w.t, err)
	if p.name == "Playwright Test" {
		return []string{
			"env", "MODE=" + p.mode, "SHOP_URL=" + w.Names["URL"], "BROWSER=" + browser, "RESULTS=" + w.Out,
			benchFile("node_modules/.bin/playwright"), "test", "--config", benchFile("playwright.config.mjs"),
		}
	}
	return []string{"node", benchFile("playwright_peer.mjs"), p.mode, name, w.Names["URL"] + "/orders", browser}
}

// TestBenchSuite runs 40 short tests of a page, two at a time.
func TestBenchSuite(t *testing.T) {
	w := benchWorld(t, false)
	peers := []peer{{"Playwright Test", "untraced", 1.5}, {"Playwright Test", "traced", 2.5}}
	measures := []func() float64{func() float64 { return timeCommand(w, workloadCommand(w, "suite", "--jobs", "2")...) }}
	for _, p := range peers {
		measures = append(measures, func() float64 { return timeCommand(w, p.command(w, "suite")...) })
	}
	seconds := medians(measures...)
	for i, p := range peers {
		what := fmt.Sprintf("suite: kasmstar %.2f s, %s %s %.2f s", seconds[0], p.name, p.mode, seconds[i+1])
		expectAtLeast(t, what, seconds[i+1]/seconds[0], p.minRatio)
	}
}

func TestBenchPeers(t *testing.T) {
	playwright := func(usual, tuned float64) []peer {
		return []peer{{"Playwright", "usual", usual}, {"Playwright", "tuned", tuned}}
	}
	for _, c := range []struct {
		name  string
		peers []peer
	}{
		{"calc", []peer{{"dogtail", "usual", 10}, {"dogtail", "tuned", 1.3}}},
		{"clicks", []peer{{"dogtail", "tuned", 2}}},
		{"find", []peer{{"dogtail", "tuned", 3}}},
		{"type", []peer{{"dogtail", "tuned", 2}, {"xdotool", "tuned", 1}}},
		{"cold", playwright(1.7, 1.5)},
		{"pairs", playwright(5, 1.8)},
		{"slow", playwright(1.9, 1.1)},
		{"table", playwright(2.2, 1.5)},
	} {
		t.Run(c.name, func(t *testing.T) {
			// Each run has a desktop and a home of its own, so that none finds what another cached.
			inFreshWorld := func(command func(*world, string) []string) func() float64 {
				return func() float64 {
					w := benchWorld(t, c.peers[0].name != "Playwright")
					defer w.endChildren()
					return timeCommand(w, command(w, c.name)...)
				}
			}
			ours := func(w *world, name string) []string { return workloadCommand(w, name) }
			measures := []func() float64{inFreshWorld(ours)}
			for _, p := range c.peers {
				measures = append(measures, inFreshWorld(p.command))
			}
			seconds := medians(measures...)
			for i, p := range c.peers {
				what := fmt.Sprintf("%s: kasmstar %.2f s, %s %s %.2f s", c.name, seconds[0], p.name, p.mode, seconds[i+1])
				expectAtLeast(t, what, seconds[i+1]/seconds[0], p.minRatio)
			}
			w := benchWorld(t, c.peers[0].name != "Playwright")
			once, twice := peakMB(w, ours(w, c.name)...)
			what := fmt.Sprintf("%s: memory of parent and worker (%.0f MB with the binary counted twice)", c.name, twice)
			expectUnder(t, what, once, 60, " MB")
		})
	}
}
