package selection

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name := range strings.FieldsSeq("t/b.star t/a/z.star t/lib/no.star t/_no.star t/_dir/no.star t/.#no.star t/no.txt " +
		"t/a/trace.jsonl t/out/DONE t/out/trace.jsonl t/out/replay.star") {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil || os.WriteFile(name, nil, 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	if err := os.Symlink("..", "t/a/loop"); err != nil {
		t.Fatal(err)
	}
	got := Files([]string{"t/b.star::one", "./t/", "t/_no.star::x", "t/_no.star::y", "gone.star"})
	want := []File{{Path: "t/b.star"}, {Path: "t/a/z.star"}, {Path: "t/_no.star", Tests: []string{"x", "y"}}, {Path: "gone.star"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFilter(t *testing.T) {
	const name = "cart.Add item (2)"
	tags := []string{"smoke", "web-ui"}
	for text, want := range map[string]bool{
		"add item": true, "item add": false, "cart and not pay": true, "not cart or pay": false, "pay,cart": true,
		"not (pay or cart)": false, "cart.*": true, "add*": false, `"(2)"`: true, "": true,
	} {
		if f, err := NewFilter([]string{text}, nil); err != nil || f.Matches(name, "", tags) != want {
			t.Errorf("-k %q: want %v, got the error %v", text, want, err)
		}
	}
	for text, want := range map[string]bool{
		"smoke": true, "smo": false, "web-*": true, "!smoke": false, "smoke and slow": false, "slow or smoke and web-ui": true,
	} {
		if f, err := NewFilter(nil, []string{text}); err != nil || f.Matches(name, "", tags) != want {
			t.Errorf("--tag %q: want %v, got the error %v", text, want, err)
		}
	}
	for _, text := range []string{"a and", "(a", "a)", "or a", "a not b"} {
		if _, err := NewFilter([]string{text}, nil); err == nil {
			t.Errorf("-k %q is accepted", text)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add(`a and not ("b c" or d*), !e`)
	f.Fuzz(func(t *testing.T, text string) {
		plain, err := NewFilter([]string{text}, nil)
		if err != nil || strings.TrimSpace(text) == "" {
			return
		}
		negated, err := NewFilter([]string{"not ( " + text + " )"}, nil)
		if err == nil && plain.Matches("a b", "", nil) == negated.Matches("a b", "", nil) {
			t.Errorf("%q and its negation agree", text)
		}
	})
}

func TestParseShard(t *testing.T) {
	env := map[string]string{"JOB_COMPLETION_INDEX": "0", "CI_NODE_INDEX": "2", "CI_NODE_TOTAL": "3"}
	for text, want := range map[string][2]int{
		"2/4": {2, 4}, "k8s/4": {1, 4}, "gitlab": {2, 3}, "0/4": {}, "5/4": {}, "1": {}, "a/b": {}, "1/0": {}, "": {}, "1/99999999": {},
	} {
		got, err := ParseShard(text, func(name string) string { return env[name] })
		if [2]int{got.Index, got.Count} != want || (err != nil) != (want == [2]int{}) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	_, err := ParseShard("k8s/4", func(string) string { return "" })
	if err == nil || !strings.Contains(err.Error(), "JOB_COMPLETION_INDEX") {
		t.Errorf("outside an Indexed Job the error is %v", err)
	}
}

func TestShardsCoverEveryScenarioEvenlyInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := rapid.MapOfN(rapid.String(), rapid.Float64Range(0.001, 100), 1, 40).Draw(t, "seconds")
		names, count := slices.Sorted(maps.Keys(seconds)), rapid.IntRange(1, 6).Draw(t, "count")
		shardOf, plan := AssignShards(names, seconds, count)
		again, samePlan := AssignShards(rapid.Permutation(names).Draw(t, "order"), seconds, count)
		if !maps.Equal(shardOf, again) || plan != samePlan {
			t.Fatal("the order of the names matters")
		}
		load := make([]float64, count)
		for _, name := range names {
			load[shardOf[name]-1] += seconds[name]
		}
		if longest := slices.Max(slices.Collect(maps.Values(seconds))); slices.Max(load)-slices.Min(load) > longest+1e-6 {
			t.Fatalf("the loads are %v", load)
		}
		if _, other := AssignShards(names[1:], seconds, count); other == plan {
			t.Fatal("the plan does not show a missing scenario")
		}
	})
}
