//go:build bench

package e2e

import (
	"fmt"
	"testing"
)

// TestBenchSuiteInFirefox runs the tests of TestBenchSuite, and shows what keeping the browser saves.
func TestBenchSuiteInFirefox(t *testing.T) {
	w := benchWorld(t, false)
	suite := func(reuse string) func() float64 {
		return func() float64 {
			w.Env["KASM_RUNTIME_RUNNER_REUSE_BROWSER"] = reuse
			return timeCommand(w, workloadCommand(w, "suite", "--jobs", "2", "--browser", firefox)...)
		}
	}
	seconds := medians(suite("true"), suite("false"))
	what := fmt.Sprintf("suite in Firefox: %.1f s, and %.1f s with a new Firefox for each test", seconds[0], seconds[1])
	expectAtLeast(t, what, seconds[1]/seconds[0], 2)
}
