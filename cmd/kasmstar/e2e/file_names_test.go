package e2e

import (
	"strings"
	"testing"

	"kasmstar/report"
)

// This test is in Go because a script cannot hold a line break or invalid UTF-8 in a name.
func TestRunTakesAnyFileName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Out = w.Path("r\xe9sultats")
	for _, name := range []string{"caf\xe9", "my t\u00ebst (1)", "-dash", "a::b", "new\nline", strings.Repeat("x", 250)} {
		w.Write(name+".star", "data = setup(lambda: 1)\ndef test_a():\n    expect_equal(data(), 1)")
	}
	same(t, "scenarios", len(w.RunPaths(report.Pass, ".").Reports), 12)
	same(t, "scenarios named one by one", len(w.RunPaths(report.Pass, "a::b.star", "--", "-dash.star").Reports), 4)
}
