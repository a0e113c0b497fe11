//go:build apps

package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestAppsThatOthersWrote(t *testing.T) {
	for _, name := range []string{"factories", "qt6ct", "office", "writer", "firefox"} {
		t.Run(name, func(t *testing.T) {
			newWorld(t).RunPaths(report.Pass, testdataPath("native", name+".star"))
		})
	}
}

func TestAppsWithSwingsTableAndTree(t *testing.T) {
	checkCells(t, `launch(["java", "$SWING", "$LOG", "400"], timeout = 60)`)
}
