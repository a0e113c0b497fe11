package desktop

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// The launcher uses dbus-broker only inside a systemd user unit, so this test checks what the launcher is told.
func TestTheAccessibilityBusIsToldToUseDBusDaemon(t *testing.T) {
	d := mustOpen(t, Options{Environ: bareEnviron("ATSPI_DBUS_IMPLEMENTATION=dbus-broker")})
	var launcher uint32
	if err := d.session.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, a11yService).Store(&launcher); err != nil {
		t.Fatal(err)
	}
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", launcher))
	if err != nil || !slices.Contains(strings.Split(string(environ), "\x00"), "ATSPI_DBUS_IMPLEMENTATION=dbus-daemon") {
		t.Errorf("the launcher's environment is %q (%v)", environ, err)
	}
}
