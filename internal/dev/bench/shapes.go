package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/capture"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
)

var shapes = []shape{
	{"claims", 500, claims, append(slices.Clip(onContracts), rewaiving, excused)},
	{"active packets", 20, packets, onContracts},
	{"providers in a `dependsOn` chain", 20, chain, []work{proving, checking, planning, doctoring, provingCommit}},
	{"untracked files, with 200 providers", 1000, sharedOut, inWorkTree},
	{"untracked files", 1000, untracked(""), inWorkTree},
	{"untracked files under `writes`", 1000, untracked(`, writes: ["out/**/*.{js,map}", "coverage/**"]`), inWorkTree},
	{"ignored files, installed by `setup`", 2000, installed, everywhere},
	{"folders deep", 50, deep, everywhere},
	{"MiB in one file", 20, large, []work{hashing, checking}},
	{"commits on each side", 1000, commits, []work{proving, checking, landing}},
	{"branches", 20, branches, []work{proving, checking, sweeping}},
	{"files in the change", 500, touched, []work{reviewing, checking, reporting}},
	{"files with CRLF", 500, converted, []work{rereading, checking, checkingOut}},
	{"receipts", 500, receipts, []work{pushing, fetching, {"`gc`", "gc --json", `"contentsDropped": 0`, nil}}},
	{"events in an archive", 10_000, events, []work{{"`cells`", "cells run.tar.gz --json", `"filesystem`, nil}}},
}

// onlyProvider is an execution.yaml with one provider, which may have more keys.
func onlyProvider(more string) string {
	return "version: 1\nproviders:\n  check: {capability: test, command: " + passing + more + "}\n"
}

func claims(p project, size int) {
	p.branch("test")
	p.packet("more", size, "test")
	p.commit()
}

// packets are all in force, and every other one has a provider of its own.
func packets(p project, size int) {
	p.write("evidence.yaml", "version: 2\nclaims:\n"+lines(500, "  - {id: standing-@, scenario: Rule @ holds, impact: low, capabilities: [test]}"))
	p.branch("test")
	for i := range size - 1 {
		id := fmt.Sprint("change", i)
		p.packet(id, 5, "test")
		if i%2 == 0 {
			p.write("openspec/changes/"+id+"/execution.yaml", onlyProvider(""))
		}
	}
	p.commit()
}

func chain(p project, size int) {
	var links strings.Builder
	for i, last := 1, "check"; i < size; i, last = i+1, fmt.Sprint("link", i) {
		fmt.Fprintf(&links, "  link%d: {capability: static-analysis, command: 'true %[1]d', dependsOn: [%s]}\n", i, last)
	}
	p.write("execution.yaml", onlyProvider("")+links.String())
	p.branch("test, static-analysis")
}

// sharedOut gives each provider a package of its own, and leaves untracked files in none of them.
func sharedOut(p project, size int) {
	for i := range manyProviders {
		p.write(fmt.Sprint("package", i+1, "/main.js"), "\n")
	}
	p.write("execution.yaml", "version: 1\nproviders:\n"+lines(manyProviders,
		`  check@: {capability: test, command: `+passing+`, inputs: ["package@/**"], writes: ["package@/dist/**"]}`))
	p.branch("test")
	p.files("out", size, "\n")
}

func untracked(more string) func(project, int) {
	return func(p project, size int) {
		p.write("execution.yaml", onlyProvider(more))
		p.branch("test")
		p.files("out", size, "\n")
	}
}

// installed links its files, so that little of the time is setup's own.
func installed(p project, size int) {
	p.files("../registry", size, "\n")
	setup := fmt.Sprintf("test -d node_modules || cp -rl '%s/../registry' node_modules", p.dir)
	p.write("execution.yaml", "setup: "+setup+"\n"+onlyProvider(""))
	p.branch("test")
	p.run(setup)
}

func deep(p project, size int) {
	for i := range size {
		p.write(strings.Repeat("d/", i+1)+"file.js", fmt.Sprintln("//", i))
	}
	p.branch("test")
}

var hashing = work{"`prove`, the file edited", "prove --json", ran, func(p project) { p.run("echo more >>large.bin") }}

func large(p project, size int) {
	p.branch("test")
	p.write("large.bin", "")
	check(os.Truncate(filepath.Join(p.dir, "large.bin"), int64(size)<<20))
}

func commits(p project, size int) {
	p.branch("test")
	var stream strings.Builder
	now := int(time.Now().Unix())
	for _, branch := range []string{"main", "work"} {
		fmt.Fprintf(&stream, "reset refs/heads/%s\nfrom %s\n", branch, p.git(p.dir, "rev-parse", branch))
		for i := range size {
			fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter author <author@example.com> %d +0000\ndata 0\n", branch, now+i)
		}
	}
	p.exec(p.dir, stream.String(), "git", "fast-import", "--quiet")
	p.run("git update-ref refs/remotes/origin/main main")
}

func branches(p project, size int) {
	p.branch("test")
	p.exec(p.dir, lines(size, "commit refs/heads/topic@\ncommitter author <author> 2000000000 +0000\ndata <<END\nTopic\nEND\n"+
		"from "+p.git(p.dir, "rev-parse", "work")+"\nM 644 inline app.txt\ndata <<END\n@\nEND"), "git", "fast-import", "--quiet")
}

func touched(p project, size int) {
	p.files("src", size, " before\n")
	p.branch("test, review")
	p.files("src", size, " after\n")
	p.commit()
	p.do(review)
	p.do("prove")
}

var rereading = work{"`prove`, every file touched", "prove --json", allowed, func(p project) { p.run("find src -type f -exec touch {} +") }}

func converted(p project, size int) {
	p.write(".gitattributes", "*.js text eol=crlf\n")
	p.files("src", size, strings.Repeat(" a line\r\n", 100))
	p.branch("test")
}

// Both of the counts that are moved, 500 and 5000, begin alike.
var (
	pushing = work{"first `evidence push`", "evidence push --json", `"sent": 500`, func(p project) {
		p.run("rm -rf ../remote.git && git init -q --bare ../remote.git")
	}}
	fetching = work{"first `evidence fetch`", "evidence fetch --json", `"received": 500`, func(p project) {
		p.run("rm -rf .git/claude-foundation")
	}}
)

// receipts are one real result, signed again for other contents.
func receipts(p project, size int) {
	p.branch("test")
	p.do("prove --commit HEAD")
	addRuns(p.dir, filepath.Join(p.bench.dir, "home"), size-1)
}

// addRuns signs the last run of the provider "check" again, for other contents.
func addRuns(dir, home string, count int) {
	local := store.At(filepath.Join(dir, ".git", "claude-foundation"))
	last := local.History("check")
	made := must(trust.Unseal(local.Records().Get(last.Key, last.ID)))
	check(os.Setenv("HOME", home))
	signer := must(trust.OwnOrNew())
	for i := range count {
		made.Run.Key.State = receipt.KeyPart(receipt.Sum("bench", i))
		must(local.Put(made.Run.Key.Key(), must(signer.Seal(made.Statement)), true))
	}
}

func events(p project, size int) {
	p.branch("test")
	p.exec(p.dir, "", p.tool, "observe", "-o", "run.tar.gz", "--", "true")
	name := filepath.Join(p.dir, "run.tar.gz")
	seen := must(capture.Read(name))
	for i := range size {
		file := fmt.Sprintf("/src/part%d/file%d.js", i/filesPerFolder, i)
		seen.Surface.Paths = append(seen.Surface.Paths, file)
		seen.Events = append(seen.Events, cell.Event{Dimension: contracts.Filesystem, Value: file, Access: contracts.Read})
	}
	slices.Sort(seen.Surface.Paths)
	archive := must(os.Create(name))
	check(capture.Write(archive, seen, capture.Run{}))
	check(archive.Close())
}
