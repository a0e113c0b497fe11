//go:build apps

package e2e

import (
	"testing"

	"kasmstar/backends/fixtures"
)

func TestRecordingOtherToolkitsReplays(t *testing.T) {
	for _, toolkit := range []fixtures.Toolkit{fixtures.GTK4, fixtures.Qt5} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			checkRecording(t, toolkit)
		})
	}
}
