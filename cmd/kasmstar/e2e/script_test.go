package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"kasmstar/report"
)

// TestScripts runs each file of testdata/script. doc.go describes the commands.
func TestScripts(t *testing.T) {
	t.Parallel()
	deadline, _ := t.Deadline()
	testscript.RunT(scriptT{t}, testscript.Params{
		Dir: "testdata/script", Setup: setUpScript, Deadline: deadline, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"kasmstar": command((*script).run, 1),
			"json":     command((*script).checkJSON, 2),
			"noleak":   command((*script).checkNoLeak, 1),
			"start":    command((*script).start, 1),
			"await":    command((*script).await, 2),
			"signal":   command((*script).signal, 2),
		},
	})
}

// scriptT gives setUpScript the script's *testing.T, which testscript.Run hides.
type scriptT struct{ *testing.T }

func (scriptT) Verbose() bool { return testing.Verbose() }

func (t scriptT) Run(name string, test func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { test(scriptT{t}) })
}

// script is the state of one running script.
type script struct {
	w *world
	// started is the kasmstar that start left running, and finished is the one that ended last.
	started, finished *child
}

type scriptKey struct{}

func setUpScript(env *testscript.Env) error {
	w := newWorld(env.T().(scriptT).T)
	w.Dir = env.WorkDir
	env.Defer(w.endChildren) // before testscript removes the folder
	api, selfSigned := serveMockAPI(w)
	env.Vars = append(environ(w.Env), "WORK="+w.Dir, "KASMSTAR="+w.Binary, "CHECKOUT="+checkout(), "API="+api, "TLS_API="+selfSigned)
	env.Values[scriptKey{}] = &script{w: w}
	return nil
}

// command makes a script command of a method. A failed check of the world stops the script at that line.
func command(method func(*script, *testscript.TestScript, []string), minArgs int) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("this command takes at least %d arguments, and no !", minArgs)
		}
		s := ts.Value(scriptKey{}).(*script)
		if method(s, ts, args); s.w.t.Failed() {
			ts.Fatalf("see the error above")
		}
	}
}

func (s *script) run(ts *testscript.TestScript, args []string) {
	s.finish(ts, s.spawn(ts, args[1:]), args[0])
}

func (s *script) start(ts *testscript.TestScript, args []string) { s.started = s.spawn(ts, args) }

// spawn starts kasmstar as a child of the world, which bounds the wait for it and finds its descendants.
func (s *script) spawn(ts *testscript.TestScript, args []string) *child {
	// testscript gives its environment and standard input only to a program that it starts itself.
	t, copies := s.w.t, s.w.t.TempDir()
	ts.Check(ts.Exec("/bin/cp", "/proc/self/environ", "/dev/stdin", copies))
	for entry := range strings.SplitSeq(readText(t, filepath.Join(copies, "environ")), "\x00") {
		if name, value, found := strings.Cut(entry, "="); found {
			s.w.Env[name] = value
		}
	}
	cmd := s.w.Command(s.w.Binary, args...)
	cmd.Dir = ts.MkAbs(".")
	if input := readText(t, filepath.Join(copies, "stdin")); input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	c := s.w.Spawn(cmd)
	c.Out = ts.MkAbs("out")
	if i := slices.Index(args, "--out"); i >= 0 && i+1 < len(args) {
		c.Out = ts.MkAbs(args[i+1])
	}
	return c
}

// finish waits for kasmstar, and checks it against an exit code or a verdict.
func (s *script) finish(ts *testscript.TestScript, c *child, want string) {
	code := c.Wait()
	s.finished = c
	_, _ = io.WriteString(ts.Stdout(), c.Stdout.String())
	_, _ = io.WriteString(ts.Stderr(), c.Stderr.String())
	if _, isVerdict := exitCodes[report.Verdict(want)]; isVerdict {
		c.Finish(report.Verdict(want))
		return
	}
	same(s.w.t, "the exit code", strconv.Itoa(code), want)
	c.LeftNothing()
}

func (s *script) await(ts *testscript.TestScript, args []string) {
	file, text := args[0], args[1]
	s.w.Await(text+" in "+file, func() bool {
		if file == "stdout" {
			return strings.Contains(s.started.Stdout.String(), text)
		}
		content, _ := os.ReadFile(ts.MkAbs(file))
		return strings.Contains(string(content), text)
	})
}

func (s *script) signal(ts *testscript.TestScript, args []string) {
	switch signal := unix.SignalNum(args[0]); {
	case args[0] == "kill-worker":
		s.started.Kill(s.w.Binary + " worker")
	case signal != 0:
		s.started.Signal(signal)
	default:
		ts.Fatalf("unknown signal %s", args[0])
	}
	s.finish(ts, s.started, args[1])
}

func (s *script) checkNoLeak(_ *testscript.TestScript, texts []string) {
	r := result{t: s.w.t, Out: s.finished.Out, Console: s.finished.Console.String()}
	r.NowhereHolds(texts...)
}

func (s *script) checkJSON(ts *testscript.TestScript, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	for _, check := range args[1:] {
		at := strings.IndexAny(check, "=~>")
		if at < 0 {
			ts.Fatalf("%s has no =, ~ or >", check)
		}
		path, operator, operand := check[:at], check[at], check[at+1:]
		values, err := valuesAt(document, strings.Split(path, "."))
		if err != nil {
			ts.Fatalf("%s: %v", path, err)
		}
		switch got := strings.Join(values, ","); operator {
		case '=':
			same(s.w.t, path, got, operand)
		case '~':
			has(s.w.t, got, operand)
		case '>':
			ts.Setenv(operand, got)
		}
	}
}

// valuesAt returns the values at a path of a decoded JSON document. A string is returned as it is, and any other value as JSON.
func valuesAt(node any, path []string) (values []string, err error) {
	if list, isList := node.([]any); isList {
		if len(path) > 0 {
			if i, err := strconv.Atoi(path[0]); err == nil && i < len(list) {
				return valuesAt(list[i], path[1:])
			}
		}
		for _, item := range list {
			found, err := valuesAt(item, path)
			if err != nil {
				return nil, err
			}
			values = append(values, found...)
		}
		return values, nil
	}
	if len(path) > 0 {
		object, _ := node.(map[string]any)
		if field, found := object[path[0]]; found {
			return valuesAt(field, path[1:])
		}
		return nil, errors.New("there is no " + path[0])
	}
	if text, isText := node.(string); isText {
		return []string{text}, nil
	}
	encoded, err := json.Marshal(node)
	return []string{string(encoded)}, err
}
