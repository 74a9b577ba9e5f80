package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// suite is how a project is tested. Setup may be empty.
type suite struct{ command, setup string }

var (
	manifest = regexp.MustCompile(`(?m)(^|/)(package\.json|.*lock.*|go\.mod|pyproject\.toml)$`)
	testFile = regexp.MustCompile(`test|spec`)
)

// eachCommit takes a repository's last commits one by one, and stages each as a change to the one before.
// The first only fills the caches. Visit must commit what is staged.
func (b *bench) eachCommit(project string, commits int, s suite, visit func(dir, id string)) {
	dir := must(os.MkdirTemp(b.dir, "history-"))
	b.git(dir, "init", "-q")
	b.git(dir, "fetch", "-q", "--depth", strconv.Itoa(commits+1), project, "HEAD")
	ids := strings.Fields(b.git(dir, "rev-list", "--first-parent", "--reverse", "-n", strconv.Itoa(commits+1), "FETCH_HEAD"))
	for i, id := range ids {
		b.git(dir, "read-tree", "--reset", "-u", id)
		s.writeContracts(dir)
		b.git(dir, "add", "-f", "evidence.yaml", "execution.yaml")
		if s.setup != "" && manifest.MatchString(b.staged(dir)) {
			b.exec(dir, "", "sh", "-c", s.setup)
		}
		if i > 0 {
			visit(dir, id)
			continue
		}
		b.commit(dir, id)
		for _, argv := range [][]string{{b.tool, "prove"}, b.fullRun(s)} {
			if _, err := b.try(dir, argv); err != nil {
				log.Printf("%.8s, the start: %s fails", id, argv)
			}
		}
	}
}

func (b *bench) staged(dir string) string { return b.git(dir, "diff", "--cached", "--name-only") }

func (b *bench) commit(dir, id string) { b.git(dir, "commit", "-q", "--allow-empty", "-m", id) }

// fullRun is the plain command, without Go's cache of results. It has a build cache of its own, or it would find
// each new dependency compiled by the proof before it.
func (b *bench) fullRun(s suite) []string {
	return []string{
		"env", "GOFLAGS=-count=1 " + os.Getenv("GOFLAGS"), "GOCACHE=" + filepath.Join(b.dir, "build-cache"), "CI=true",
		"sh", "-c", s.command,
	}
}

// replay times the proof of each commit beside a full run.
func (b *bench) replay(project string, commits int, s suite) {
	var ours, theirs spent
	count, failing, blocked := 0, 0, 0
	b.eachCommit(project, commits, s, func(dir, id string) {
		proof, proofErr := b.try(dir, []string{b.tool, "prove"})
		full, fullErr := b.try(dir, b.fullRun(s))
		if fullErr != nil && proofErr == nil {
			log.Fatalf("%s was allowed, and its tests fail: %v", id, fullErr)
		}
		log.Printf("%.8s: prove %.2f s, full run %.2f s; allowed: %t", id, proof.wall.Seconds(), full.wall.Seconds(), proofErr == nil)
		b.commit(dir, id)
		count++
		ours.add(proof)
		theirs.add(full)
		if fullErr != nil {
			failing++
		} else if proofErr != nil {
			blocked++
		}
	})
	printCostsHeading("full runs")
	reportCosts(fmt.Sprintf("a commit, mean of %d", count), ours, theirs, count)
	fmt.Printf("\nThe tests fail on %d of them. The gate blocks %d more.\n", failing, blocked)
}

// comparisons times what the base's tests add to a full proof, on the commits that touch tests and pass them.
// The base is HEAD, so once a commit is made there is nothing to compare. Each side replays the history in its own
// folder, so that neither finds the commit compiled by the other.
func (b *bench) comparisons(project string, commits int, s suite) {
	fullProof := []string{b.tool, "prove", "--force", "--base", "HEAD"}
	var with, without spent
	count := 0
	alone := map[string]spent{}
	b.eachCommit(project, commits, s, func(dir, id string) {
		touchesTests := testFile.MatchString(b.staged(dir))
		b.commit(dir, id)
		proof, err := b.try(dir, fullProof)
		if touchesTests && err == nil {
			alone[id] = proof
		}
	})
	b.eachCommit(project, commits, s, func(dir, id string) {
		compared, err := b.try(dir, fullProof)
		b.commit(dir, id)
		proof, counts := alone[id]
		if !counts {
			return
		}
		log.Printf("%.8s: %.2f s, and %.2f s with nothing to compare; allowed: %t", id, compared.wall.Seconds(), proof.wall.Seconds(), err == nil)
		count++
		with.add(compared)
		without.add(proof)
	})
	printCostsHeading("with nothing to compare")
	reportCosts(fmt.Sprintf("a commit that touches tests, mean of %d", count), with, without, count)
}

func (s suite) writeContracts(dir string) {
	setup := ""
	if s.setup != "" {
		setup = fmt.Sprintf("setup: %q\n", s.setup)
	}
	write(dir, "evidence.yaml", "version: 2\nclaims:\n  - {id: works, scenario: The tests pass, impact: medium, capabilities: [test]}\n")
	write(dir, "execution.yaml", fmt.Sprintf("version: 1\n%sproviders:\n  test: {capability: test, command: %q}\n", setup, s.command))
}
