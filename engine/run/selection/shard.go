package selection

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kasmstar/report"
)

const maxShards = 10000

// ParseShard reads "i/n". In place of the numbers, "gitlab" takes both from that
// system's variables, and "k8s/n" takes the index of a Kubernetes Indexed Job.
func ParseShard(text string, getenv func(string) string) (report.Shard, error) {
	var problem error
	number := func(what, text string) int {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil && problem == nil {
			problem = fmt.Errorf("%s is %q, not a number", what, text)
		}
		return n
	}
	variable := func(name string) int { return number(name, getenv(name)) }

	var shard report.Shard
	switch index, count, hasCount := strings.Cut(text, "/"); {
	case text == "gitlab":
		shard = report.Shard{Index: variable("CI_NODE_INDEX"), Count: variable("CI_NODE_TOTAL")}
	case !hasCount:
		problem = errors.New("write i/n, such as 2/4, or k8s/n, or gitlab")
	case index == "k8s":
		shard = report.Shard{Index: variable("JOB_COMPLETION_INDEX") + 1, Count: number("n", count)}
	default:
		shard = report.Shard{Index: number("i", index), Count: number("n", count)}
	}
	if problem == nil && (shard.Index < 1 || shard.Index > shard.Count || shard.Count > maxShards) {
		problem = fmt.Errorf("there is no shard %d of %d: i counts from 1 to n, and n is at most %d", shard.Index, shard.Count, maxShards)
	}
	if problem != nil {
		return report.Shard{}, fmt.Errorf("--shard %s: %w", text, problem)
	}
	return shard, nil
}

// AssignShards assigns each name a shard from 1 to count, so that the shards take about the same time. A name with no duration
// counts as the median. The order of the names does not matter. The plan is a digest of the assignment.
func AssignShards(names []string, seconds map[string]float64, count int) (shardOf map[string]int, plan report.Word) {
	var known []float64
	for _, name := range names {
		if seconds[name] > 0 {
			known = append(known, seconds[name])
		}
	}
	slices.Sort(known)
	median := 1.0
	if len(known) > 0 {
		median = known[len(known)/2]
	}
	cost := func(name string) float64 { return cmp.Or(max(seconds[name], 0), median) }

	// Assign the longest first, each to the shard with the least load so far.
	names = slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(cost(b), cost(a)), cmp.Compare(a, b))
	})
	load := make([]float64, count)
	shardOf = make(map[string]int, len(names))
	for _, name := range names {
		lightest := slices.Index(load, slices.Min(load))
		load[lightest] += cost(name)
		shardOf[name] = lightest + 1
	}

	slices.Sort(names)
	digest := sha256.New()
	for _, name := range names {
		fmt.Fprintf(digest, "%d %q\n", shardOf[name], name)
	}
	return shardOf, report.Word(fmt.Sprintf("%x", digest.Sum(nil)[:8]))
}
