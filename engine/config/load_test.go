package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"kasmstar/backends/fault"
	"kasmstar/report/redact"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func loadText(t *testing.T, content string, environ ...string) (Loaded, error) {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, FileName), content)
	return Load(Sources{Dir: dir, Environ: environ})
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func TestPrecedence(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, FileName), "runner: {jobs: 2, retries: 2, max_steps: 2, strict: true}\ntiming: {wait: 1.5}")
	got, err := Load(Sources{
		Dir: dir,
		Environ: []string{
			"KASM_RUNTIME_RUNNER_JOBS=3", "KASM_RUNTIME_RUNNER_RETRIES=3", "TESTBENCH_RUNNER_RETRIES=9",
			"TESTBENCH_RUNNER_STRICT=no", "KASM_RUNTIME_TIMING_WAIT=", "TESTBENCH_OUT=out", "KASM_RUNTIME_SCENARIO=a.star",
			"KASM_RUNTIME_BASELINE=good", "KASM_RUNTIME_TOOLS_ALLOW=shell, http",
		},
		Flags: map[string]string{"runner.jobs": "4", "runner.screen": "800X600"},
	})
	wantEqual(t, "error", err, nil)
	want := Default()
	want.File = filepath.Join(dir, FileName)
	want.Runner.Jobs, want.Runner.Retries, want.Runner.MaxSteps, want.Runner.Screen = 4, 3, 2, "800x600"
	want.Timing.Wait = 1500 * time.Millisecond
	want.Baseline.Dir = filepath.Join(dir, "good")
	want.Tools.Allow = []string{"shell", "http"}
	wantEqual(t, "settings", got.Config, want)
	wantEqual(t, "legacy names", got.LegacyEnv, []string{"TESTBENCH_OUT", "TESTBENCH_RUNNER_STRICT"})
	wantEqual(t, "out and scenario", []string{got.Out, got.Scenario}, []string{filepath.Join(dir, "out"), "a.star"})
	wantEqual(t, "a default", got.Config.Timing.Launch, 30*time.Second)
}

func TestWhichFileAndWhereItsPathsStart(t *testing.T) {
	top := t.TempDir()
	project, below := filepath.Join(top, "project"), filepath.Join(top, "project", "tests", "ui")
	write(t, filepath.Join(top, FileName), "baseline: {dir: outer}")
	write(t, filepath.Join(project, FileName), "baseline: {dir: good}\nrunner: {browser: bin/chrome, xvfb: Xvnc}")
	write(t, filepath.Join(top, "etc", "ci.yaml"), "baseline: {dir: ci}")
	for _, c := range []struct {
		sources        Sources
		root, baseline string
	}{
		{Sources{Dir: below}, project, "project/good"},
		{Sources{Dir: below, Environ: []string{"TESTBENCH_CONFIG=" + top + "/etc/ci.yaml"}}, project, "etc/ci"},
		{Sources{Dir: project, File: "../" + FileName, Environ: []string{"KASM_RUNTIME_CONFIG=missing"}}, top, "outer"},
	} {
		got, err := Load(c.sources)
		wantEqual(t, "error", err, nil)
		wantEqual(t, "root", got.Root, c.root)
		wantEqual(t, "baseline", got.Config.Baseline.Dir, filepath.Join(top, c.baseline))
	}
	got, _ := Load(Sources{Dir: below})
	wantEqual(t, "programs", []string{got.Config.Runner.Browser, got.Config.Runner.Xvfb}, []string{project + "/bin/chrome", "Xvnc"})

	if _, err := Load(Sources{Dir: top, File: "absent.yaml"}); err == nil || !strings.Contains(err.Error(), "absent.yaml") {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestSpellingsOfOneFile(t *testing.T) {
	const clean = "model:\n  name: Zoë\n  zoom: true\ntiming:\n  wait: 500ms\ntools:\n  allow: [shell, http]\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, content := range map[string]string{
		"clean":        clean,
		"BOM and CRLF": "\ufeff" + windows,
		"UTF-16":       wide,
		"marks":        "# it’s “ours”\n---\n" + clean + "runner:\n...\n",
		"dotted":       "model.name: 'Zoë'\nmodel.zoom: Yes\ntiming.wait: 0.5\ntools.allow: shell,http",
		"JSON": `{"model": {"name": "Zo\u00eb", "zoom": true}, ` +
			`"timing": {"wait": "500 ms"}, "tools": {"allow": ["shell", "http"]}}`,
		"anchors": "x-base: &base {name: other, zoom: on}\nmodel:\n  <<: *base\n  name: Zoë\n" +
			"timing: {wait: .5}\ntools:\n  allow:\n  - shell\n  - http",
	} {
		got, err := loadText(t, content)
		wantEqual(t, name+": error", err, nil)
		c := got.Config
		wantEqual(t, name, []any{c.Model.Name, c.Model.Zoom, c.Timing.Wait, c.Tools.Allow, len(got.Notes)},
			[]any{"Zoë", true, 500 * time.Millisecond, []string{"shell", "http"}, 0})
	}
}

func TestMistakesNameThePlaceAndTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"evidence: [unclosed":                   "kasmstar.yaml:1: did not find expected",
		"runner:\n\tjobs: 2":                    "kasmstar.yaml:2: this line is indented with a tab",
		"runner:\n\u00a0\u00a0jobs: 2":          "kasmstar.yaml:2: this line has a no-break space",
		"model:\n  name: “big”":                 "kasmstar.yaml:2: this line has a curly quote",
		"tools:\n  allow: [a, ‘b’]":             "kasmstar.yaml:2: this line has a curly quote",
		"runner:\n  jobs: 0":                    `kasmstar.yaml:2: runner.jobs: got "0", want a whole number from 1`,
		"runner:\n  jobs: 1.5":                  `got "1.5", want a whole number`,
		"runner:\n  jobs: [1]":                  "want a whole number from 1, not a list",
		"runner:\n  jobs:2":                     "kasmstar.yaml:2: want `key: value` lines in runner",
		"- runner":                              "kasmstar.yaml:1: want `key: value` lines in the file",
		"runner:\n  desktop: privat":            `want auto, private or attach; did you mean "private"?`,
		"runner: {screen: 1280}":                "want a size such as 1280x720",
		"runner: {strict: maybe}":               "want true or false",
		"timing:\n  wait: 1,5":                  `timing.wait: got "1,5", want a duration`,
		"timing: {wait: -1}":                    "want a duration",
		"timing: {scenario: 0}":                 "want a duration from 1ms",
		"sampling: {temperature: NaN}":          "want a number",
		"model: {endpoint: 'localhost:8000'}":   "want a URL that starts with http://",
		"tools: {allow: [[a]]}":                 "want a list of words",
		"runner: {jobs: 2}\n\nrunner.jobs: 3":   "kasmstar.yaml:3: runner.jobs is set twice, here and on line 1",
		"runner: {jobs: 2}\n\x00timing: {a: b}": "NUL",
	} {
		got, err := loadText(t, content)
		if !fault.Is(err, fault.Scenario) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
		if got.Config.Runner.Jobs < 1 || got.Config.Timing.Scenario != 10*time.Minute || got.Out == "" {
			t.Errorf("%q left unusable settings: %+v", content, got)
		}
	}
}

func TestOneMistakeLosesNothingElse(t *testing.T) {
	got, err := loadText(t, "runner: {jobs: x}\ntransport: {redact_env_names: [PIN]}", "TESTBENCH_TIMING_WAIT=soon", "KASM_RUNTIME_OUT=/o")
	if err == nil || !strings.Contains(err.Error(), "runner.jobs") || !strings.Contains(err.Error(), `TESTBENCH_TIMING_WAIT: got "soon"`) {
		t.Errorf("got %v", err)
	}
	wantEqual(t, "what could be read", []any{got.Config.Transport.RedactEnvNames, got.Out}, []any{[]string{"PIN"}, "/o"})
}

func TestUnknownKeys(t *testing.T) {
	const content = "evidence:\n  jpg_quality: 5\n  jobs: 2\ntimings:\n  wait: 1\nretries: 1\nzzz: 1\nmodel: {api_key:sk-123456}\n"
	want := []string{
		`kasmstar.yaml:2: unknown key "evidence.jpg_quality"; did you mean "evidence.jpeg_quality"?`,
		`kasmstar.yaml:3: unknown key "evidence.jobs"; did you mean "runner.jobs"?`,
		`kasmstar.yaml:4: unknown key "timings"; did you mean "timing"?`,
		`kasmstar.yaml:6: unknown key "retries"; did you mean "runner.retries"?`,
		`kasmstar.yaml:7: unknown key "zzz"`,
		"kasmstar.yaml:8: model.api_key needs a space after its colon",
		"unknown variable KASM_RUNTIME_MODEL_ENDPONT; did you mean KASM_RUNTIME_MODEL_ENDPOINT?",
	}
	environ := []string{"KASM_RUNTIME_MODEL_ENDPONT=x", "TESTBENCH_ZZZ=1"}
	got, err := loadText(t, content, environ...)
	wantEqual(t, "error", err, nil)
	wantEqual(t, "notes", got.Notes, want)

	got, err = loadText(t, content, append(environ, "KASM_RUNTIME_TRANSPORT_CONFIG_STRICT=1")...)
	if err == nil || !slices.Equal(strings.Split(err.Error(), "\n"), want) || len(got.Notes) > 0 {
		t.Errorf("under config_strict: got %v and the notes %q", err, got.Notes)
	}
}

func TestTheRecordHoldsEveryBlockAndNoSecret(t *testing.T) {
	got, err := loadText(t,
		"model: {api_key: sk-hidden, endpoint: 'https://me:pw-hidden@llm.example/v1?key=hidden'}\ntransport: {token: tok-hidden}")
	wantEqual(t, "error", err, nil)
	redactor := redact.New()
	got.Config.AddSecrets(redactor)
	wantEqual(t, "secrets", redactor.Text("pw-hidden sk-hidden tok-hidden"), "[redacted] [redacted] [redacted]")
	record := string(got.Config.JSON())
	for _, part := range []string{`"endpoint":"https://llm.example/v1"`, `"wait":"5s"`, `"redact_env_names":[]`, `"jpeg_quality":85`} {
		if !strings.Contains(record, part) || strings.Contains(record, "hidden") {
			t.Errorf("want %s and no secret in %s", part, record)
		}
	}
	var blocks map[string]json.RawMessage
	wantEqual(t, "decoding", json.Unmarshal([]byte(record), &blocks), nil)
	wantEqual(t, "blocks", len(blocks), reflect.TypeFor[Config]().NumField())
}

func FuzzOperatorFile(f *testing.F) {
	f.Add("runner:\n  jobs: 2\ntools: {allow: [a]}")
	f.Add("&a {<<: [*a, *a], runner: *a, ? [x] : y}")
	f.Add("---\n---\n<<: [1, [2]]\ntiming: {wait: 1e99}")
	f.Fuzz(func(t *testing.T, text string) {
		l := loader{Loaded: Loaded{Config: Default()}}
		l.readYAML(FileName, text)
		if c := l.Config; !json.Valid(c.JSON()) || c.Runner.Jobs < 1 || c.Timing.Wait < 0 || c.Evidence.JPEGQuality > 100 {
			t.Errorf("%q gave %+v", text, c)
		}
	})
}

func TestMalformedSecretNamesAreMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"transport:\n  redact_env_names: PIN CODE":          "kasmstar.yaml:2: transport.redact_env_names: item 1 has a space",
		"transport:\n  redact_env_names:\n    -PIN":         "kasmstar.yaml:2: transport.redact_env_names: item 1 starts with a dash",
		"transport:\n  redact_env_names: [A, $PIN]":         "kasmstar.yaml:2: transport.redact_env_names: item 2 has a $",
		"transport:\n  redact_env_names: [PIN=hunter2]":     "item 1 has a value",
		"transport:\n  redact_env_names: [MY_*]":            "item 1 is a pattern",
		"transport:\n  redact_env_names: true":              "want a list of the names of variables",
		"transport:\n  redact_env_names: {PIN: hunter2}":    "kasmstar.yaml:2: transport.redact_env_names: want a list",
		"transport:\n  redact_env_name: [PIN]":              `kasmstar.yaml:2: unknown key "transport.redact_env_name"; did you mean`,
		"redact_env_names: [PIN]":                           `kasmstar.yaml:1: unknown key "redact_env_names"; did you mean`,
		"transprot:\n  redact_env_names: [PIN]":             `kasmstar.yaml:1: unknown key "transprot"`,
		"transport: {redact_env_names:PIN, live: \"8080\"}": "kasmstar.yaml:1: transport.redact_env_names needs a space",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := loadText(t, "", "KASM_RUNTIME_TRANSPORT_REDACT_ENV_NAMES=A;B"); err == nil {
		t.Error("a variable with a malformed list was accepted")
	}
	got, err := loadText(t, "transport: {redact_env_names: [PIN, app.pin, _x-1]}")
	wantEqual(t, "error", err, nil)
	wantEqual(t, "names", got.Config.Transport.RedactEnvNames, []string{"PIN", "app.pin", "_x-1"})
}
