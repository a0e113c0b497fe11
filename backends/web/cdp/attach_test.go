package cdp

import (
	"strings"
	"testing"
)

func TestOnlyLoopbackIsLocal(t *testing.T) {
	for address, local := range map[string]bool{
		"9222": true, "localhost:9222": true, "ws://[::1]:9222/x": true, "http://127.0.0.2:1": true,
		"http://localhost.invalid": false, "http://127.0.0.1@browser.invalid": false, "browser.invalid:9222": false,
	} {
		_, err := localEndpoint(address, false)
		if (err == nil) != local || !local && !strings.Contains(err.Error(), "transport.cdp_allow_remote") {
			t.Errorf("%s gives the error %v", address, err)
		}
		if _, err := localEndpoint(address, true); err != nil {
			t.Errorf("%s is refused although remote addresses are allowed: %v", address, err)
		}
	}
}

func FuzzEndpoints(f *testing.F) {
	for _, seed := range []string{"9222", "localhost:80/a", "ws://[::1]:1", "../x?y:1", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if endpoint, err := localEndpoint(address, false); err == nil && !isLocal(endpoint.Hostname()) {
			t.Errorf("%q passed for local", address)
		}
	})
}
