package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// TestAPageAndANativeAppKeepOneContract runs one scenario on Shop as a page and as a GTK app.
func TestAPageAndANativeAppKeepOneContract(t *testing.T) {
	received := []string{
		"Add", "Add", "Add", "Add", "Add", "Twin", "On second", "select Pear", "open Pear", "Row 59", "Row 0",
		"Reveal", "Late", "Cover", "Blind", "Under",
		"As CSV…", "Print", "Inspect",
		"Submit", `{"name": "Zoë 中文", "password": "hunter2", "quantity": 12, "volume": 100, "agree": true, "pickup": true, "size": "Large"}`,
		"Ask", "answer Yes",
		"Cover", "Ask", "answer No",
	}
	for surface, open := range map[string]func(*testing.T, *world) string{
		"page": func(t *testing.T, w *world) string {
			w.Pages(map[string]string{"shop": readText(t, "testdata/contract/shop.html")})
			return "page=" + w.Names["URL"] + "/shop"
		},
		"gtk": func(t *testing.T, w *world) string {
			argv, err := apptest.Shop(w.Path("app"), apptest.GTK3, w.Names["LOG"])
			must(t, err)
			command, err := json.Marshal(argv)
			must(t, err)
			return "command=" + string(command)
		},
	} {
		t.Run(surface, func(t *testing.T) {
			w := newWorld(t)
			script := w.WriteBytes("shop.star", []byte(readText(t, "testdata/contract/shop.star")))
			r := w.RunPaths(report.AppFailed, script, "--param", open(t, w))
			same(t, "the number of steps", len(r.Groups), 15)
			for _, group := range r.Groups {
				if refusal := strings.HasPrefix(group.Name, "refuses"); refusal != (group.Outcome == report.Failed) {
					t.Errorf("step %q %s: %s", group.Name, group.Outcome, group.Reason)
				}
			}
			same(t, "what the app received", w.Events(), received)
		})
	}
}
