package tree

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"claude-foundation/internal/dev/gittest"
)

// BenchmarkWork runs a whole snapshot, from opening the repository, turn about
// with git status, and reports the medians and their ratio.
func BenchmarkWork(b *testing.B) {
	for _, files := range []int{1_000, 20_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			r := gittest.New(b)
			for i := range files {
				r.Write(fmt.Sprintf("p%d/d%d/f%d.txt", i/1000, i/20, i), fmt.Sprint(i, strings.Repeat("some text\n", 400)))
			}
			time.Sleep(time.Second) // git rereads files from the second of its index
			r.Commit("start")
			for _, c := range []struct {
				name   string
				change func(round int)
			}{
				{"no cache", func(int) { r.Remove(".git/claude-foundation") }},
				{"unchanged", func(int) {}},
				{"edited", func(i int) { r.Write("p0/d0/f0.txt", fmt.Sprint(i)) }},
				{"added", func(i int) { r.Write(fmt.Sprint("p0/d0/new", i), "new") }},
				{"staged", func(int) { r.Git("update-index", "--force-write-index") }},
			} {
				b.Run(c.name, func(b *testing.B) {
					var ours, gits []time.Duration
					for i := 0; b.Loop(); i++ {
						c.change(i)
						gittest.WaitOneTick()
						ours = append(ours, timed(func() { work(b, r.Dir) }))
						gits = append(gits, timed(func() { r.Git("--no-optional-locks", "status", "--porcelain") }))
					}
					b.ReportMetric(median(ours), "ns/op")
					b.ReportMetric(median(gits), "git-status-ns/op")
					b.ReportMetric(median(ours)/median(gits), "of-git-status")
				})
			}
		})
	}
}

// BenchmarkSelect makes the selections of 200 providers from a wide, flat tree, in a new run each time.
func BenchmarkSelect(b *testing.B) {
	r := gittest.New(b)
	for i := range 20_000 {
		r.Write(fmt.Sprintf("d%d/f%d.txt", i/20, i), "")
	}
	commit := r.Commit("start")
	for name, always := range map[string]string{"bounded": "package.json", "unbounded": "**/package.json"} {
		b.Run(name, func(b *testing.B) {
			selectAll := func(f *Loader) {
				tree := must(f.Commit(commit))(b)
				for i := range 200 {
					must(tree.Select(Selection{Include: []string{fmt.Sprintf("d%d/**", i)}, Exclude: []string{"openspec/**/*.md"}, Always: []string{always}}))(b)
				}
			}
			run(b, r.Dir, selectAll)
			for b.Loop() {
				run(b, r.Dir, selectAll)
			}
		})
	}
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}
