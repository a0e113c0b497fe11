//go:build dist

package e2e

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// workflow is the part of GitHub's syntax that our workflows use. Any other key fails the test.
type workflow struct {
	Name        string
	On          []string
	Permissions map[string]string
	Env         map[string]string
	Jobs        map[string]workflowJob
}

type workflowJob struct {
	Needs, If string
	RunsOn    string `yaml:"runs-on"`
	Timeout   int    `yaml:"timeout-minutes"`
	Container struct{ Image, Options string }
	Strategy  struct {
		FailFast bool `yaml:"fail-fast"`
		Matrix   struct{ Shard []string }
	}
	Steps []workflowStep
}

type workflowStep struct {
	Name, If, Uses, Run string
	Dir                 string `yaml:"working-directory"`
	With                map[string]string
}

// workflowRunner stands in for GitHub. It runs a workflow's commands unchanged, in a minimal Debian root file system,
// and does the work of the actions itself.
type workflowRunner struct {
	t          *testing.T
	repository string
	// dir holds the roots, the workspaces, the artifacts and the cache.
	dir string
	// Log is the output of the last run, and Summary its job summaries.
	Log, Summary string
}

func newWorkflowRunner(t *testing.T, repository string) *workflowRunner {
	r := &workflowRunner{t: t, repository: repository, dir: t.TempDir()}
	t.Cleanup(func() { r.asRoot("rm", "-rf", "--one-file-system", r.dir) })
	return r
}

func (r *workflowRunner) asRoot(argv ...string) {
	r.t.Helper()
	if os.Geteuid() != 0 {
		argv = append([]string{"sudo"}, argv...)
	}
	r.execute(argv...)
}

func (r *workflowRunner) execute(argv ...string) {
	r.t.Helper()
	if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		r.t.Fatalf("%q: %v\n%s", argv, err, output)
	}
}

// Artifact returns the path of a file that the last run uploaded.
func (r *workflowRunner) Artifact(parts ...string) string {
	return filepath.Join(r.dir, "artifacts", filepath.Join(parts...))
}

// Run runs the workflow of the repository's last commit, and reports whether every job passed.
func (r *workflowRunner) Run() (green bool) {
	r.t.Helper()
	var w workflow
	decoder := yaml.NewDecoder(strings.NewReader(readText(r.t, filepath.Join(r.repository, ".github/workflows/gui-tests.yml"))))
	decoder.KnownFields(true)
	must(r.t, decoder.Decode(&w))
	must(r.t, os.RemoveAll(r.Artifact()))
	r.Log, r.Summary = "", ""
	return r.runJobsAfter(w, "", true)
}

func (r *workflowRunner) runJobsAfter(w workflow, needed string, greenSoFar bool) bool {
	green := greenSoFar
	for _, name := range slices.Sorted(maps.Keys(w.Jobs)) {
		job := w.Jobs[name]
		if job.Needs != needed || !r.allows(job.If, greenSoFar) {
			continue
		}
		passed, shards := greenSoFar, job.Strategy.Matrix.Shard
		if shards == nil {
			shards = []string{""}
		}
		for _, shard := range shards {
			passed = r.runJob(job, w.Env, shard) && passed
		}
		green = r.runJobsAfter(w, name, passed) && green
	}
	return green
}

func (r *workflowRunner) allows(condition string, greenSoFar bool) bool {
	if condition != "" && condition != "${{ !cancelled() }}" {
		r.t.Fatalf("the test cannot evaluate if: %s", condition)
	}
	return greenSoFar || condition != ""
}

// rootFor returns a job's root and user. Jobs with the same image share a root, to install its packages only once.
// A job with no container gets Debian too, and a user who is not root.
func (r *workflowRunner) rootFor(job workflowJob) (root, user string) {
	suite, inContainer := strings.CutPrefix(job.Container.Image, "debian:")
	user = "root"
	if !inContainer {
		same(r.t, "an image that is not Debian", job.Container.Image, "")
		suite, user = "bookworm", "runner"
	}
	root = filepath.Join(r.dir, suite+"-"+user)
	if _, err := os.Stat(root); err != nil {
		clean := checkout(".cache", "clean-"+suite)
		r.execute(checkout(".ci", "rootfs"), suite, clean)
		r.asRoot("cp", "-a", clean, root)
		// Debian's image has no package lists.
		r.asRoot("find", root+"/var/lib/apt/lists", "-type", "f", "-delete")
	}
	r.asRoot("rm", "-f", root+"/usr/local/bin/kasmstar")
	return root, user
}

func (r *workflowRunner) runJob(job workflowJob, env map[string]string, shard string) (green bool) {
	root, user := r.rootFor(job)
	work, err := os.MkdirTemp(r.dir, "job")
	must(r.t, err)
	r.execute("install", "-d", "-m", "777", work, work+"/workspace", work+"/temp")
	values := map[string]string{
		"matrix.shard": shard, "strategy.job-total": strconv.Itoa(len(job.Strategy.Matrix.Shard)),
		"github.run_id": "1", "github.run_attempt": "1",
	}
	variables := []string{
		"CI=true", "GITHUB_ACTIONS=true", "GITHUB_WORKSPACE=/job/workspace", "RUNNER_TEMP=/job/temp", "GITHUB_STEP_SUMMARY=/job/summary",
		"GITHUB_SHA=0123abc", "GITHUB_SERVER_URL=https://github.invalid", "GITHUB_REPOSITORY=shop/app", "GITHUB_RUN_ID=1",
	}
	for name, value := range env {
		values["env."+name], variables = value, append(variables, name+"="+value)
	}
	green = true
	for _, step := range job.Steps {
		if !r.allows(step.If, green) {
			continue
		}
		if step.Uses != "" {
			r.runAction(step.Uses, func(name string) string { return r.evaluate(step.With[name], values) }, work+"/workspace")
			continue
		}
		// The image sets no LANG.
		output, err := exec.Command(checkout(".ci", "in-rootfs"), slices.Concat(
			[]string{"--user", user, "--write", work + ":/job", root},
			[]string{"env", "--unset", "LANG", "--chdir", filepath.Join("/job/workspace", r.evaluate(step.Dir, values))},
			variables, []string{"sh", "-ec", r.evaluate(step.Run, values)})...).CombinedOutput()
		r.Log += fmt.Sprintf("== %s\n%s", cmp.Or(step.Name, step.Run), output)
		green = green && err == nil
	}
	summary, _ := os.ReadFile(work + "/summary")
	r.Summary += string(summary)
	return green
}

func (r *workflowRunner) evaluate(text string, values map[string]string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
		value, known := values[strings.Trim(expression, "${} ")]
		if !known {
			r.t.Fatalf("the test cannot evaluate %s", expression)
		}
		return value
	})
}

func (r *workflowRunner) runAction(uses string, input func(name string) string, workspace string) {
	path, cache := filepath.Join(workspace, input("path")), filepath.Join(r.dir, "cache")
	switch action, _, _ := strings.Cut(uses, "@"); action {
	case "actions/checkout":
		r.execute("git", "clone", "--quiet", r.repository, workspace)
	case "actions/upload-artifact":
		r.upload(path, r.Artifact(input("name")))
	case "actions/download-artifact":
		found, _ := filepath.Glob(r.Artifact(cmp.Or(input("name"), input("pattern"))))
		for _, artifact := range found {
			into := path
			if len(found) > 1 {
				into = filepath.Join(path, filepath.Base(artifact))
			}
			must(r.t, os.CopyFS(into, os.DirFS(artifact)))
		}
	case "actions/cache/save":
		r.execute("cp", path, cache)
	case "actions/cache/restore":
		if _, err := os.Stat(cache); err == nil {
			r.execute("cp", cache, path)
		}
	default:
		r.t.Fatalf("the test does not know the action %s", uses)
	}
}

// upload copies a file or a folder as upload-artifact does. It leaves out hidden files, and refuses some characters in names.
func (r *workflowRunner) upload(path, artifact string) {
	must(r.t, filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		name := cmp.Or(strings.TrimPrefix(file, path), "/"+filepath.Base(file))
		switch {
		case err != nil:
			return fmt.Errorf("nothing to upload: %w\n%s", err, r.Log)
		case strings.ContainsAny(name, "\":<>|*?\r\n"):
			return fmt.Errorf("upload-artifact refuses the name %q", name)
		case !entry.IsDir() && !strings.Contains(name, "/."):
			r.execute("install", "-D", "-m", "644", file, artifact+name)
		}
		return nil
	}))
}
