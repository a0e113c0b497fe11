package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"kasmstar/report/redact"
)

func loadServices(t *testing.T, text string) (Loaded, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(Sources{Dir: dir})
}

func TestServicesAreReadInOrder(t *testing.T) {
	loaded, err := loadServices(t, `x-base: &base {timeout: 2m, ready: 1}
services:
  zebra:
    <<: *base
    command: [serve, 80]
    ready: 80
    cwd: api
    reuse: yes
    env: {DB_PASSWORD: hunter22, EMPTY: , N: 010}
  ant: {command: a && b, ready: up, timout: 1}
`)
	if err != nil {
		t.Fatal(err)
	}
	want := []Service{
		{
			Name: "zebra", Source: "kasmstar.yaml:3", Argv: []string{"serve", "80"},
			Env: []string{"DB_PASSWORD=hunter22", "EMPTY=", "N=010"},
			Dir: filepath.Join(loaded.Root, "api"), Ready: Ready{Port: "80"}, Timeout: 2 * time.Minute, Reuse: true,
		},
		{
			Name: "ant", Source: "kasmstar.yaml:10", Argv: []string{"/bin/sh", "-c", "a && b"},
			Dir: loaded.Root, Ready: Ready{Text: "up"}, Timeout: time.Minute,
		},
	}
	if !reflect.DeepEqual(loaded.Config.Services, want) {
		t.Errorf("got %+v, want %+v", loaded.Config.Services, want)
	}
	const note = `kasmstar.yaml:10: unknown key "services.ant.timout"; did you mean "timeout"?`
	if !reflect.DeepEqual(loaded.Notes, []string{note}) {
		t.Errorf("got the notes %q", loaded.Notes)
	}
	redactor := redact.New()
	if loaded.Config.AddSecrets(redactor); !redactor.Holds("hunter22") {
		t.Error("a service's password is no secret")
	}
}

func TestTheFormsOfReady(t *testing.T) {
	for text, want := range map[string]Ready{
		"3000":                            {Port: "3000"},
		":3000":                           {Port: "3000"},
		"localhost:5432":                  {Host: "localhost", Port: "5432"},
		"127.0.0.2:80":                    {Host: "127.0.0.2", Port: "80"},
		"[::1]:80":                        {Host: "::1", Port: "80"},
		"https://localhost/up":            {URL: "https://localhost/up", Host: "localhost", Port: "443"},
		"port:80":                         {Text: "port:80"},
		"Listening on http://localhost:1": {Text: "Listening on http://localhost:1"},
		"http://localhost:1 is up":        {Text: "http://localhost:1 is up"},
	} {
		if got, err := parseReady(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestAMistakeInAServiceNamesItsLine(t *testing.T) {
	const start = "services:\n  a:\n    command: x\n"
	for text, want := range map[string]string{
		"services:\n  - name: a\n":               ":2: services: want each service's name",
		"services:\n  command: x\n":              ":2: services.command: want a service's name",
		"services:\n  ../a: {}\n":                `:2: "../a" cannot name a service`,
		"services:\n  a: {ready: 1}\n":           ":2: services.a needs a command",
		"services:\n  a: {command: []}\n":        ":2: services.a.command: want a command line",
		start:                                    ":2: services.a needs ready",
		start + "  a: {}\n":                      ":4: services.a is set twice, here and on line 2",
		start + "    command: y\n":               ":4: services.a.command is set twice",
		start + "    ready: 70000\n":             ":4: services.a.ready: got the port 70000",
		start + "    ready: {port: 1}\n":         ":4: services.a.ready: want a URL, a port or a line",
		start + "    ready: localhost:1/up\n":    ":4: services.a.ready: a URL starts with http://",
		start + "    ready: pg://u:hunter22@h\n": ":4: services.a.ready: want a URL such as",
		start + "    ready: http://h:$PORT\n":    "with no variable in it",
		start + "    timeout: soon\n":            `:4: services.a.timeout: got "soon", want a duration`,
		start + "    reuse: maybe\n":             `:4: services.a.reuse: got "maybe", want true or false`,
		start + "    reuse: on\n    ready: up\n": ":4: services.a.reuse needs a URL or a port",
		start + "    env: [A=hunter22]\n":        ":4: services.a.env: want `NAME: value` lines",
		start + "    env: {A=hunter22}\n":        ":4: services.a.env: want `NAME: value`, with the name",
	} {
		_, err := loadServices(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
