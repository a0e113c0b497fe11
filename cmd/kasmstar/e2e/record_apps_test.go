//go:build apps

package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
)

func TestRecordingOtherToolkitsReplays(t *testing.T) {
	for _, toolkit := range []apptest.Toolkit{apptest.GTK4, apptest.Qt5} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			checkRecording(t, toolkit)
		})
	}
}
