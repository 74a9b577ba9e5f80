package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// verdicts has what became of each mutant, by "file:line:column operator", in this tool's words.
type verdicts map[string]string

// tried counts the mutants that a test ran on.
func (v verdicts) tried() (count int) {
	for _, verdict := range v {
		if verdict == "Killed" || verdict == "Survived" {
			count++
		}
	}
	return count
}

// besideGremlins mutates a whole Go module with both tools, and lists the mutants on which they differ.
func (b *bench) besideGremlins(project, gremlins string) {
	dir := b.mutationFolder()
	b.git(dir, "init", "-q")
	b.git(dir, "add", "-A")
	b.git(dir, "commit", "-qm", "Start")
	b.exec(".", "", "cp", "-R", "--no-preserve=mode", project+"/.", dir+".copy")
	check(os.RemoveAll(filepath.Join(dir+".copy", ".git")))
	b.exec(".", "", "cp", "-R", dir+".copy/.", dir)
	// Both find the dependencies built.
	b.timed(dir, []string{"go", "test", "-run=^$", "-count=1", "./..."})
	b.timed(dir, []string{"go", "test", "-run=^$", "-count=1", "-cover", "./..."})

	ours, ourTime := b.mutate(dir, "HEAD")
	theirs, theirTime := b.gremlins(dir, gremlins)
	ourEach, theirEach := ourTime/time.Duration(ours.tried()), theirTime/time.Duration(theirs.tried())
	shared, agreed := 0, 0
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		if ours[name] == "" {
			continue
		}
		shared++
		if ours[name] == theirs[name] {
			agreed++
		} else {
			log.Printf("%s: %s here, %s by gremlins", name, ours[name], theirs[name])
		}
	}
	fmt.Println("| module | mutants | s | gremlins' mutants | s | times faster for each | same verdict |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	fmt.Printf("| %s | %d | %.1f | %d | %.1f | %.1f | %d of %d |\n", filepath.Base(project),
		ours.tried(), ourTime.Seconds(), theirs.tried(), theirTime.Seconds(), float64(theirEach)/float64(ourEach),
		agreed, shared)
}

// overCommits times the mutation of a clone's newest commits that have mutants, beside one run of their tests.
func (b *bench) overCommits(project string, count int) {
	dir := b.mutationFolder()
	b.git(dir, "init", "-q")
	b.git(dir, "fetch", "-q", must(filepath.Abs(project)), "HEAD")
	var suites, costs, extras, mutants []float64
	history := b.git(dir, "rev-list", "--min-parents=1", "--max-parents=1", "FETCH_HEAD", "--", "*.go", ":!*_test.go")
	for commit := range strings.FieldsSeq(history) {
		if len(costs) == count {
			break
		}
		b.git(dir, "checkout", "-qf", commit)
		suite, err := b.try(dir, []string{"go", "test", "-count=1", "-vet=off", "./..."})
		if err != nil {
			log.Printf("%.8s is left out: its tests fail", commit)
			continue
		}
		found, cost := b.mutate(dir, commit+"^")
		if len(found) == 0 {
			continue
		}
		log.Printf("%.8s: %d mutants in %.1f s, tests in %.1f s", commit, len(found), cost.Seconds(), suite.wall.Seconds())
		suites = append(suites, suite.wall.Seconds())
		costs = append(costs, cost.Seconds())
		extras = append(extras, (cost - suite.wall).Seconds())
		mutants = append(mutants, float64(len(found)))
	}
	fmt.Printf("medians of %d commits: %.0f mutants, %.1f s; the tests take %.1f s; %.1f s more (at worst %.1f s)\n",
		len(costs), median(mutants), median(costs), median(suites), median(extras), slices.Max(extras))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// mutationFolder makes one with contracts that ask for mutation alone.
func (b *bench) mutationFolder() string {
	dir := must(os.MkdirTemp(b.dir, "project-"))
	write(dir, "evidence.yaml", "version: 2\nclaims:\n  - {id: works, scenario: It works, impact: low, capabilities: [mutation]}\n")
	write(dir, "execution.yaml", "version: 1\nproviders:\n  test: {capability: test, command: go test ./...}\n")
	return dir
}

// mutate times a proof of the change from a base, and reads the verdicts in its log.
func (b *bench) mutate(dir, base string) (verdicts, time.Duration) {
	cmd := exec.Command(b.tool, "prove", "--verbose", "--base", base)
	cmd.Dir, cmd.Env = dir, b.env
	start := time.Now()
	out, err := cmd.CombinedOutput()
	elapsed := time.Since(start)
	found := verdicts{}
	for _, match := range regexp.MustCompile(`│ (\S+:\d+:\d+ \w+) (\w+) \(`).FindAllStringSubmatch(string(out), -1) {
		found[match[1]] = strings.Replace(match[2], "Timeout", "Killed", 1)
	}
	if err != nil && len(found) == 0 {
		log.Fatalf("prove: %v\n%s", err, out)
	}
	return found, elapsed
}

// gremlins runs on every core and without vet. Its default time limit would end sound tests on a small module.
func (b *bench) gremlins(dir, program string) (verdicts, time.Duration) {
	file := filepath.Join(b.dir, "gremlins.json")
	took := b.timed(dir, []string{
		"env", "GOFLAGS=-vet=off", must(filepath.Abs(program)), "unleash",
		"--invert-logical", "--timeout-coefficient=6", "--output=" + file,
	})
	var report struct {
		Files []struct {
			Name      string `json:"file_name"`
			Mutations []struct {
				Type, Status string
				Line, Column int
			}
		}
	}
	check(json.Unmarshal(must(os.ReadFile(file)), &report))
	words := map[string]string{
		"CONDITIONALS_BOUNDARY": "boundary", "CONDITIONALS_NEGATION": "negation", "INVERT_LOGICAL": "logic",
		"ARITHMETIC_BASE": "arithmetic", "INCREMENT_DECREMENT": "arithmetic", "INVERT_NEGATIVES": "sign",
		"KILLED": "Killed", "TIMED OUT": "Killed", "LIVED": "Survived",
		"NOT COVERED": "NoCoverage", "NOT VIABLE": "CompileError",
	}
	found := verdicts{}
	for _, f := range report.Files {
		for _, m := range f.Mutations {
			found[fmt.Sprintf("%s:%d:%d %s", f.Name, m.Line, m.Column, words[m.Type])] = words[m.Status]
		}
	}
	return found, took.wall
}
