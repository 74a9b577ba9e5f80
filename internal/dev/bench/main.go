// Command bench times the built tool beside Turborepo and git status. Rivals run
// interleaved in shuffled order, each run is checked to be the hit or miss that
// it should be, and only ratios within one case are reported.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one run's tools and folder.
type bench struct {
	tool, turbo string
	dir         string
	rounds      int
	env         []string
	// cpu is the processor time that the commands run so far have used.
	cpu time.Duration
}

func main() {
	log.SetFlags(0)
	b := &bench{}
	flag.StringVar(&b.tool, "tool", "bin/claude-foundation", "the built tool")
	flag.StringVar(&b.turbo, "turbo", "", "Turborepo's native binary")
	flag.IntVar(&b.rounds, "rounds", 15, "timed runs of each rival; slow cases take a third as many")
	sizes := flag.String("sizes", "1000,go,20000,100000", "numbers of generated files, or go for Go's own src")
	only := flag.String("only", "", "run only the cases whose name contains this")
	flag.StringVar(&b.dir, "dir", "", "build the repositories here and keep them, instead of in a temporary folder")
	wide := flag.Bool("wide", false, "print instead how each command grows from a usual input to one ten times as large")
	project := flag.String("project", "", "time instead prove beside go test, on a copy of the Go module in this folder")
	edits := flag.Int("edits", 20, "functions to edit in that module")
	seed := flag.Uint64("seed", 1, "picks those functions")
	gremlins := flag.String("gremlins", "", "time instead the mutation of that module beside this program")
	commits := flag.Int("commits", 0, "time instead the mutation of this many of that module's commits")
	replayed := flag.Int("history", 0, "replay instead this many commits of the git repository in -project")
	compared := flag.Int("comparisons", 0, "time instead what the base's tests add, over this many of its commits")
	var tests suite
	flag.StringVar(&tests.command, "command", "go test ./...", "that repository's test command")
	flag.StringVar(&tests.setup, "setup", "", "what installs its dependencies")
	sources := flag.String("sources", "", "time instead edits of the scripts in -project that this pathspec names")
	changed := flag.String("changed", "", "the runner's own command for the tests that an edit affects, if it has one")
	flag.Parse()

	b.tool, b.turbo = must(filepath.Abs(b.tool)), must(filepath.Abs(b.turbo))
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "bench-"))
		defer os.RemoveAll(b.dir)
	}
	b.isolate()
	if *project != "" {
		b.shareDownloads()
	}
	switch {
	case *commits > 0:
		b.overCommits(*project, *commits)
	case *gremlins != "":
		b.besideGremlins(*project, *gremlins)
	case *replayed > 0:
		b.replay(must(filepath.Abs(*project)), *replayed, tests)
	case *compared > 0:
		b.comparisons(must(filepath.Abs(*project)), *compared, tests)
	case *sources != "":
		b.scripts(must(filepath.Abs(*project)), tests, scriptEdits{*sources, *changed, *edits, *seed})
	case *project != "":
		b.units(*project, *edits, *seed)
	case *wide:
		b.wide(*only)
	default:
		b.besideTurborepo(*sizes, *only)
	}
}

func (b *bench) besideTurborepo(sizes, only string) {
	fmt.Println("| work | files | ms | against | ms | times faster | peak MiB | against |\n|---|--:|--:|---|--:|--:|--:|--:|")
	for size := range strings.SplitSeq(sizes, ",") {
		var origin *origin
		for _, c := range cases {
			if strings.Contains(c.name, only) && (c.sizes == nil || slices.Contains(c.sizes, size)) {
				if origin == nil {
					origin = b.origin(size)
				}
				report(c.name, origin.files, c.run(b, origin))
			}
		}
	}
}

// report prints each of our results against each rival's.
func report(work string, files int, results []result) {
	for _, ours := range results {
		for _, rival := range results {
			if ours.ours && !rival.ours {
				fmt.Printf("| %s | %d | %.1f | %s | %.1f | %.2f | %d | %d |\n", strings.TrimSpace(ours.name+" "+work), files,
					ours.median, rival.name, rival.median, rival.median/ours.median, ours.peakMiB, rival.peakMiB)
			}
		}
	}
}

// must ends the benchmark on any error: a figure from a broken run is worse than none.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
