package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func shell(t *testing.T, script string, change ...func(*Spec)) *Process {
	t.Helper()
	spec := Spec{Argv: []string{"sh", "-c", script}}
	for _, apply := range change {
		apply(&spec)
	}
	p, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.End(0) })
	return p
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

// printedPID waits for the process to print a line, and reads it as a process id.
func printedPID(t *testing.T, p *Process) int {
	t.Helper()
	await(t, "a process id", func() bool { return strings.HasSuffix(p.Stdout(), "\n") })
	pid, err := strconv.Atoi(strings.TrimSpace(p.Stdout()))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func running(pid int) bool {
	info, ok := Inspect(pid)
	return ok && !info.Dead
}

func TestStatusAndOutput(t *testing.T) {
	p := shell(t, `cat; echo "$WORD" >&2; pwd; exit 3`, func(s *Spec) {
		s.Stdin, s.Dir, s.Env = strings.NewReader("in\n"), "/usr", With(os.Environ(), "WORD=err")
	})
	<-p.Done()
	if p.Status() != (Status{Code: 3}) || p.Stdout() != "in\n/usr\n" || p.Stderr() != "err\n" || len(p.Output()) != 12 || p.Truncated() {
		t.Errorf("got %v, %q, %q, %q", p.Status(), p.Stdout(), p.Stderr(), p.Output())
	}
	status, _ := shell(t, "kill -SEGV $$").Wait(t.Context())
	if status.String() != "was killed by SIGSEGV" || status.Code != 139 {
		t.Errorf("got %v, code %d", status, status.Code)
	}
}

func TestBackgroundChildDoesNotDelayDone(t *testing.T) {
	p := shell(t, "exec 3<&0; sleep 600 <&3 & seq 200000", func(s *Spec) {
		s.Keep, s.Stdin = 1000, strings.NewReader(strings.Repeat("x", 1<<20))
	})
	<-p.Done()
	if out := p.Stdout(); !strings.HasPrefix(out, "1998") || !strings.HasSuffix(out, "\n200000\n") || !p.Truncated() {
		t.Errorf("got the tail %q", out)
	}
	if family := p.Family(); len(family) != 1 {
		t.Errorf("got the family %v, want the sleeper alone", family)
	}
}

func TestEndKillsDaemonsThatIgnoreSIGTERM(t *testing.T) {
	bystander := shell(t, "exec sleep 600")
	p := shell(t, `setsid sh -c 'trap "" TERM; echo $$; exec sleep 600' &`)
	daemon := printedPID(t, p)
	<-p.Done()
	if !p.InFamily(daemon) || bystander.InFamily(daemon) || p.InFamily(bystander.PID()) {
		t.Error("the daemon is not known as its starter's alone")
	}
	p.End(20 * time.Millisecond)
	if running(daemon) || !bystander.Alive() {
		t.Errorf("daemon running: %v, bystander running: %v", running(daemon), bystander.Alive())
	}
}

func TestEndSendsSIGTERMFirstToAStoppedProcess(t *testing.T) {
	p := shell(t, `trap 'exit 7' TERM; echo $$; while :; do sleep 1; done`)
	printedPID(t, p)
	p.Signal(syscall.SIGSTOP)
	p.End(time.Minute)
	if p.Status().Code != 7 {
		t.Errorf("it %v", p.Status())
	}
}

func TestSubreaperEndsAndCollectsOrphans(t *testing.T) {
	if err := Subreap(); err != nil {
		t.Fatal(err)
	}
	plain := exec.Command("true")
	if err := plain.Start(); err != nil {
		t.Fatal(err)
	}
	await(t, "true to end", func() bool { return !running(plain.Process.Pid) })
	p := shell(t, `env -i setsid sh -c 'echo $$; exec sleep 600' &`)
	orphan := printedPID(t, p)
	<-p.Done()
	if !slices.Contains(Descendants(os.Getpid()), orphan) {
		t.Fatal("the orphan was not adopted")
	}
	await(t, "it to use memory", func() bool { return RSS(orphan) > 0 })
	EndDescendants(Grace)
	if _, there := Inspect(orphan); there {
		t.Error("the orphan is still there")
	}
	if err := plain.Wait(); err != nil {
		t.Errorf("a child of os/exec was taken from it: %v", err)
	}
}

func TestWatchSeesHowAnothersChildEnded(t *testing.T) {
	polling := func(pid int) (*Watcher, error) {
		w, err := newWatcher(pid)
		if err == nil {
			go w.run()
		}
		return w, err
	}
	for _, watch := range []func(int) (*Watcher, error){Watch, polling} {
		w, err := watch(printedPID(t, shell(t, "sleep 600 & echo $!; exec sleep 600")))
		if err != nil {
			t.Fatal(err)
		}
		if w.Dying() {
			t.Error("it is said to be dying")
		}
		w.Signal(syscall.SIGUSR1)
		<-w.Done()
		if status, known := w.Status(); !known || status.Signal != syscall.SIGUSR1 || !w.Dying() {
			t.Errorf("it %v; known: %v", status, known)
		}
		w.Close()
	}
}

func TestLookup(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]fs.FileMode{"tool": 0o755, "text": 0o644} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		spec Spec
		want error
	}{
		{Spec{Argv: []string{"tool"}, Env: []string{"PATH=" + dir}}, nil},
		{Spec{Argv: []string{"./tool"}, Dir: dir}, nil},
		{Spec{Argv: []string{"tool"}, Dir: dir}, exec.ErrNotFound},
		{Spec{Argv: []string{"./text"}, Dir: dir}, fs.ErrPermission},
	} {
		if _, err := Start(c.spec); !errors.Is(err, c.want) {
			t.Errorf("%v: got %v, want %v", c.spec.Argv, err, c.want)
		}
	}
	if _, err := Find("no-such-tool", "tools", "runner.tool"); err == nil || !strings.Contains(err.Error(), "apt-get install tools") {
		t.Errorf("got %v", err)
	}
}

func TestTailIsAWholeCharacterSuffix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kept := tail{keep: rapid.IntRange(1, 50).Draw(t, "keep")}
		chunks := rapid.SliceOf(rapid.String()).Draw(t, "chunks")
		for _, chunk := range chunks {
			kept.add([]byte(chunk))
		}
		whole, got := strings.Join(chunks, ""), kept.String()
		if kept.truncated() && !strings.HasSuffix(whole, "\n"+got) {
			var marked bool
			if got, marked = strings.CutPrefix(got, "…"); !marked {
				t.Fatalf("%q starts within a line of %q, and does not say so", got, whole)
			}
		}
		if !strings.HasSuffix(whole, got) || !utf8.ValidString(got) || len(got) > kept.keep || kept.truncated() == (got == whole) {
			t.Fatalf("got %q of %q", got, whole)
		}
	})
}

func FuzzParseStat(f *testing.F) {
	f.Add("a) S 1 (b")
	f.Fuzz(func(t *testing.T, name string) {
		parseStat(1, []byte(name))
		info, ok := parseStat(9, []byte("9 ("+name+") S 7 8"+strings.Repeat(" 0", 47)))
		if !ok || info.Name != name || info.Parent != 7 || info.Group != 8 {
			t.Errorf("got %+v", info)
		}
	})
}
