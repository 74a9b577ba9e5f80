package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

var cases = []struct {
	name string
	// sizes limits the case; nil means every size.
	sizes []string
	run   func(*bench, *origin) []result
}{
	{"nothing changed", nil, unchanged},
	{"one file edited", nil, edited},
	{"in a fresh clone", nil, fresh},
	{"200 providers, cached", []string{"1000", "20000"}, manyCached},
	{"200 providers, uncached", []string{"1000", "20000"}, manyUncached},
	{"`go test`, nothing changed", []string{"1000", "20000"}, goTest},
	{"`npm test`, nothing changed", []string{"1000", "20000"}, npmTest},
	{"the pre-push hook", []string{"20000", "100000"}, prePush},
	{"with a history", []string{"20000"}, history},
}

const (
	reused = `"reused": true`
	ran    = `"reused": false`
)

func (b *bench) ours(dir, name string, args ...string) rival {
	return rival{name: name, ours: true, dir: dir, argv: slices.Concat([]string{b.tool}, args, []string{"--json"}), shows: reused, lacks: ran}
}

func (b *bench) prove(dir string) rival { return b.ours(dir, "`prove`,", "prove") }

func (b *bench) turborepo(dir string, tasks ...string) rival {
	argv := slices.Concat([]string{b.turbo, "--skip-infer", "run"}, tasks, []string{"--single-package", "--cache=local:rw"})
	return rival{name: "Turborepo", dir: dir, argv: argv, shows: "cache hit", lacks: "cache miss"}
}

// missing expects the opposite of a hit, after before.
func missing(r rival, before func()) rival {
	r.shows, r.lacks, r.before = r.lacks, r.shows, before
	return r
}

// warm fills the rivals' caches, and lets what they wrote age past a clock tick.
func (b *bench) warm(rivals ...rival) []rival {
	for range 3 {
		for _, r := range rivals {
			b.exec(r.dir, r.stdin, r.argv...)
		}
	}
	return rivals
}

func unchanged(b *bench, o *origin) []result {
	dir := b.onBranch(o, "plain", nil)
	status := rival{name: "`git status`", dir: dir, argv: []string{"git", "status", "--porcelain"}}
	return b.race(b.rounds, b.warm(b.prove(dir), b.ours(dir, "`land check`,", "land", "check"), b.turborepo(dir, "check"), status)...)
}

func edited(b *bench, o *origin) []result {
	dir := b.onBranch(o, "plain", nil)
	change := func() { edit(dir) }
	return b.race(b.rounds, b.warm(missing(b.prove(dir), change), missing(b.turborepo(dir, "check"), change))...)
}

func fresh(b *bench, o *origin) []result {
	dir := b.clone(o, "fresh")
	again := func() {
		b.exec(dir, "", b.tool, "gc", "--checkouts")
		check(os.RemoveAll(dir + "-linked"))
		b.clone(o, "fresh")
		b.exec(dir, "", "sync")
	}
	linked := rival{name: "`git worktree add`", dir: dir, argv: []string{"git", "worktree", "add", "-q", dir + "-linked"}, before: again}
	return b.race(b.slowRounds(), missing(b.prove(dir), again), missing(b.turborepo(dir, "check"), again), linked)
}

func (b *bench) many(o *origin) (dir string, names []string) {
	var tasks []task
	for i := range manyProviders {
		name := "check" + strconv.Itoa(i)
		// The argument keeps the commands distinct, or they would run only once.
		names, tasks = append(names, name), append(tasks, task{name, `["true", "` + name + `"]`, `["` + o.packages[i%len(o.packages)] + `/**"]`})
	}
	return b.onBranch(o, "many", func(dir string) { wire(dir, "static-analysis", tasks) }), names
}

func manyCached(b *bench, o *origin) []result {
	dir, names := b.many(o)
	return b.race(b.rounds, b.warm(b.prove(dir), b.turborepo(dir, names...))...)
}

func manyUncached(b *bench, o *origin) []result {
	dir, names := b.many(o)
	forget := func(cache string) func() { return func() { check(os.RemoveAll(filepath.Join(dir, cache))) } }
	return b.race(b.slowRounds(), b.warm(
		missing(b.prove(dir), forget(".git/claude-foundation/receipts")), missing(b.turborepo(dir, names...), forget(".turbo")))...)
}

func (b *bench) realRunner(o *origin, argv string, files map[string]string) []result {
	dir := b.onBranch(o, "runner", func(dir string) {
		wire(dir, "test", []task{{name: "check", argv: argv}})
		for name, content := range files {
			write(dir, name, content)
		}
	})
	return b.race(b.rounds, b.warm(b.prove(dir), b.turborepo(dir, "check"))...)
}

func goTest(b *bench, o *origin) []result {
	return b.realRunner(o, `["go", "test", "-json", "."]`, map[string]string{
		"go.mod":        "module bench\n\ngo 1.22\n",
		"bench_test.go": "package bench\n\nimport \"testing\"\n\nfunc TestName(t *testing.T) {\n\tif t.Name() == \"\" {\n\t\tt.Fail()\n\t}\n}\n",
	})
}

func npmTest(b *bench, o *origin) []result {
	return b.realRunner(o, `["npm", "test", "--silent"]`, map[string]string{
		"package.json":  `{"name": "bench", "packageManager": "npm@10.8.2", "scripts": {"test": "node --test --test-reporter=tap bench.test.js"}}`,
		"bench.test.js": "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2))\n",
	})
}

// prePush times the hook as git would first call it for a new commit.
func prePush(b *bench, o *origin) []result {
	hook := func(o *origin) rival {
		dir := b.onBranch(o, "hook", nil)
		b.warm(b.prove(dir))
		return rival{
			dir: dir, argv: []string{b.tool, "hook", "run", "pre-push", "origin"},
			stdin:  "HEAD HEAD refs/heads/main " + b.git(dir, "rev-parse", "origin/main") + "\n",
			before: func() { b.git(dir, "commit", "-q", "--amend", "--date", strconv.Itoa(1e9+rand.IntN(1e8)), "--no-edit") },
		}
	}
	large, small := hook(o), hook(b.origin("1000"))
	large.ours, small.name = true, "itself at 1,000 files"
	return b.race(b.rounds, large, small)
}

func history(b *bench, o *origin) []result {
	empty := b.prove(b.onBranch(o, "plain", nil))
	empty.ours, empty.name = false, "itself with none"

	receipts := b.prove(b.onBranch(o, "receipts", nil))
	receipts.name = "50,000 receipts: `prove`"
	b.warm(receipts)
	addRuns(receipts.dir, filepath.Join(b.dir, "home"), 50_000)

	archived := b.prove(b.onBranch(o, "archived", func(dir string) {
		for i := range 500 {
			packet := filepath.Join(dir, "openspec/changes/archive", fmt.Sprintf("2026-01-01-change-%d", i))
			write(packet, "evidence.yaml", fmt.Sprintf("claims: [{id: claim-%d, scenario: Works, impact: low, capabilities: [test]}]\n", i))
			write(packet, "tasks.md", fmt.Sprintf("- [x] T001 Do it [claims:claim-%d]\n", i))
			write(packet, "specs/app/spec.md", fmt.Sprintf("## ADDED Requirements\n### Requirement: Number %d\n#### Scenario: Works\n", i))
		}
	}))
	archived.name = "500 archived packets: `prove`"
	return b.race(b.rounds, b.warm(receipts, archived, empty)...)
}
