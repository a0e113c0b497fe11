package web

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	snapLauncher = `[ -x /snap/bin/no-chromium ] || { echo "Command '$0' requires the chromium snap to be installed." >&2; exit 1; }`
	noSandbox    = `echo '[FATAL:zygote_host_impl_linux.cc] No usable sandbox!' >&2; exit 133`
)

// putOnPath makes some scripts the only programs on PATH. It returns a function that lists the ones that have run, in order.
func putOnPath(t *testing.T, scripts map[string]string) (ran func() string) {
	t.Helper()
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	for name, script := range scripts {
		text := fmt.Sprintf("#!/bin/sh\nPATH='%s'\necho %s >>'%s'\n%s\n", os.Getenv("PATH"), name, log, script)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return func() string {
		text, _ := os.ReadFile(log)
		return strings.Join(strings.Fields(string(text)), " ")
	}
}

func realChromium(t *testing.T) string {
	t.Helper()
	programs, err := findPrograms("")
	if err != nil {
		t.Fatal(err)
	}
	return programs[0]
}

// likeUbuntu has a Chromium that AppArmor stops, the launcher of a missing snap, and a Chrome that works.
func likeUbuntu(t *testing.T) (ran func() string) {
	return putOnPath(t, map[string]string{
		"chromium": noSandbox, "chromium-browser": snapLauncher, "google-chrome": "exec '" + realChromium(t) + `' "$@"`,
	})
}

func TestTheNextBrowserIsTried(t *testing.T) {
	ran := likeUbuntu(t)
	b, err := Start(testContext(t), Options{})
	if err != nil {
		t.Fatal(err)
	}
	b.Close()
	wantEqual(t, ran(), "chromium google-chrome")

	_, err = Start(testContext(t), Options{Program: "chromium"})
	wantError(t, err, "AppArmor")
	wantEqual(t, ran(), "chromium google-chrome chromium")
}

func TestThePoolLearnsWhichBrowserStarts(t *testing.T) {
	ran := likeUbuntu(t)
	address := fmt.Sprintf("@kasmstar-test-pool-%d", os.Getpid())
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		ServePool(listener, 1)
		close(ended)
	}()
	defer func() {
		listener.Close()
		<-ended
	}()
	for _, earlier := range []int{0, 0, 1} {
		b, err := Borrow(testContext(t), address, Options{})
		if err != nil {
			t.Fatal(err)
		}
		b.Close()
		wantEqual(t, b.EarlierScenarios(), earlier)
	}
	wantEqual(t, ran(), "chromium chromium google-chrome google-chrome")
}

func TestAdviceWhenNoBrowserStarts(t *testing.T) {
	for want, scripts := range map[string]map[string]string{
		"is a snap, install Google Chrome":            {},
		"not installed: install Google Chrome":        {"chromium-browser": snapLauncher},
		"AppArmor blocks the sandbox":                 {"chromium": snapLauncher, "chrome": noSandbox},
		"/google-chrome did not start either":         {"chromium": noSandbox, "google-chrome": "exit 1"},
		"127 while starting; check that it runs from": {"chromium": "echo 'error while loading shared libraries' >&2; exit 127"},
	} {
		t.Run(want, func(t *testing.T) {
			putOnPath(t, scripts)
			_, err := Start(testContext(t), Options{})
			wantError(t, err, want)
		})
	}
}
