package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/report"
)

// Part is the finished output folder of one run or shard.
type Part struct {
	Dir     string
	Summary *report.Summary
}

// ReadParts reads the folders to be merged. It rejects an unfinished folder, and shards that do not make up
// exactly one run.
func ReadParts(dirs []string) ([]Part, error) {
	var parts []Part
	var seen []fs.FileInfo
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }); i >= 0 {
			return nil, fmt.Errorf("%s is repeated: it is the same folder as %s", dir, dirs[i])
		}
		seen = append(seen, info)
		summary, err := ReadSummary(dir)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !exists(filepath.Join(dir, DoneFile)) {
			return nil, fmt.Errorf("%s holds no finished run: it needs %s and %s", dir, SummaryFile, DoneFile)
		} else if err != nil {
			return nil, err
		}
		parts = append(parts, Part{dir, summary})
	}
	if err := checkShards(parts); err != nil {
		return nil, err
	}
	return parts, checkSameSubject(parts)
}

// CheckNotNested refuses an output folder that is, or lies within, one of the inputs.
func CheckNotNested(dirs []string, out string) error {
	out, err := filepath.Abs(out)
	for above := out; err == nil && above != filepath.Dir(above); above = filepath.Dir(above) {
		here, _ := os.Stat(above)
		for _, dir := range dirs {
			if input, _ := os.Stat(dir); here != nil && input != nil && os.SameFile(here, input) {
				return fmt.Errorf("--out must lie outside %s, which is being merged", dir)
			}
		}
	}
	return err
}

// MayReplace reports whether a merge of dirs may remove what is in out: it is not an input, nor a part of an input's record.
func MayReplace(dirs []string, out string) bool {
	if CheckNotNested(dirs, out) == nil {
		return true
	}
	here, err := os.Stat(out)
	return err == nil && hasSummary(out) && !slices.ContainsFunc(dirs, func(dir string) bool {
		input, err := os.Stat(dir)
		return err == nil && os.SameFile(here, input)
	})
}

// checkSameSubject refuses shards that tested different builds or environments, because no one of those ran every
// scenario. A shard that names none agrees with any. Whole runs may differ, as the cells of a matrix do.
func checkSameSubject(parts []Part) error {
	type label struct{ dir, value string }
	first := map[string]label{}
	for _, p := range parts {
		if p.Summary.Shard == nil || len(p.Summary.Scenarios) == 0 {
			continue
		}
		r, err := Read(filepath.Join(p.Dir, SafeName(p.Summary.Scenarios[0].Name)))
		if err != nil {
			continue // copying the scenario reports it
		}
		for _, field := range []struct{ noun, flag, value string }{{"build", "--build", r.Run.Build}, {"environment", "--env", r.Run.Env}} {
			if known := first[field.flag]; known.value == "" {
				first[field.flag] = label{p.Dir, field.value}
			} else if field.value != "" && field.value != known.value {
				return fmt.Errorf("%s tested the %s %q and %s the %[2]s %[5]q; merge only the shards of one run, which share one %s",
					known.dir, field.noun, known.value, p.Dir, field.value, field.flag)
			}
		}
	}
	return nil
}

func checkShards(parts []Part) error {
	first := slices.IndexFunc(parts, func(p Part) bool { return p.Summary.Shard != nil })
	if first < 0 {
		return nil
	}
	reference := parts[first]
	dirOfShard := map[int]string{}
	for _, p := range parts {
		switch shard := p.Summary.Shard; {
		case shard == nil:
			return fmt.Errorf("%s is a shard and %s is not", reference.Dir, p.Dir)
		case shard.Count != reference.Summary.Shard.Count:
			return fmt.Errorf("%s is one of %d shards and %s one of %d", reference.Dir, reference.Summary.Shard.Count, p.Dir, shard.Count)
		case dirOfShard[shard.Index] != "":
			return fmt.Errorf("shard %d/%d is repeated: in %s and in %s", shard.Index, shard.Count, dirOfShard[shard.Index], p.Dir)
		case shard.Plan != reference.Summary.Shard.Plan:
			return fmt.Errorf("%s and %s divided the scenarios differently; give every shard the same files, filters and --durations",
				reference.Dir, p.Dir)
		default:
			dirOfShard[shard.Index] = p.Dir
		}
	}
	var missing []string
	for i := 1; i <= reference.Summary.Shard.Count && len(missing) < 20; i++ {
		if dirOfShard[i] == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i, reference.Summary.Shard.Count))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("a shard is missing: %s", strings.Join(missing, ", "))
	}
	return nil
}

// Merge copies the scenarios of the parts into the folder, and returns their summary.
func (o *Out) Merge(parts []Part) (*report.Summary, error) {
	var names Names
	var all []report.Scenario
	var longest float64
	for _, part := range parts {
		o.reserve(&names, part.Dir)
	}
	for _, part := range parts {
		if part.Summary.Shard == nil && len(part.Summary.Scenarios) == 0 {
			return nil, fmt.Errorf("%s ran no scenario: %s", part.Dir, part.Summary.Error)
		}
		longest = max(longest, part.Summary.DurationS)
		for _, listed := range part.Summary.Scenarios {
			entry, err := o.copyScenario(part.Dir, listed, names.Take(listed.Name))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", part.Dir, err)
			}
			all = append(all, entry)
		}
		if err := o.copyServiceLogs(part.Dir); err != nil {
			return nil, fmt.Errorf("%s: %w", part.Dir, err)
		}
	}
	slices.SortStableFunc(all, func(a, b report.Scenario) int { return strings.Compare(a.File, b.File) })
	summary := report.NewSummary(all)
	summary.DurationS = longest
	if len(all) == 0 && len(parts) > 0 {
		summary.Error = parts[0].Summary.Error
	}
	return summary, o.mergeFailed(parts)
}

// reserve handles an input inside the output folder. It reserves that subfolder's name, so that no scenario
// is copied there.
func (o *Out) reserve(names *Names, input string) {
	input, _ = filepath.Abs(input) // it has just been read
	if inside, err := filepath.Rel(o.Dir, input); err == nil && filepath.IsLocal(inside) {
		top, _, _ := strings.Cut(inside, "/")
		names.reserve(top)
	}
}

func (o *Out) copyScenario(from string, listed report.Scenario, name string) (report.Scenario, error) {
	if listed.Name != SafeName(listed.Name) {
		return listed, fmt.Errorf("%q is not the name of a scenario's folder", listed.Name)
	}
	from = filepath.Join(from, listed.Name)
	if err := checkDone(from, listed.Verdict); err != nil {
		return listed, err
	}
	r, err := Read(from)
	if err != nil {
		return listed, err
	}
	if r.Verdict != listed.Verdict {
		return listed, fmt.Errorf("the report of %s says %s, and the summary %s", listed.Name, r.Verdict, listed.Verdict)
	}
	to, err := o.Scenario(name)
	if err == nil {
		err = o.copyRecord(to, os.DirFS(from))
	}
	if err != nil {
		return listed, err
	}
	entry := report.Summarize(name, r)
	entry.Rerun = listed.Rerun
	return entry, WriteDone(to, r.Verdict)
}

// copyRecord copies a record. It skips DONE, which must be written last, and symbolic links, which could point anywhere.
func (o *Out) copyRecord(to string, from fs.FS) error {
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o777)
		case name == DoneFile || !entry.Type().IsRegular():
			return nil
		case isShared(name):
			text, err := fs.ReadFile(from, name)
			if err != nil {
				return err
			}
			return o.shared.write(filepath.Join(to, name), string(text))
		}
		source, err := from.Open(name)
		if err != nil {
			return err
		}
		defer source.Close()
		return writeInPlace(filepath.Join(to, name), func(w io.Writer) error {
			_, err := io.Copy(w, source)
			return err
		})
	})
}
