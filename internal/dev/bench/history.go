package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// suite is how a project is tested. Setup may be empty.
type suite struct{ command, setup string }

var manifest = regexp.MustCompile(`(?m)(^|/)(package\.json|.*lock.*|go\.mod|pyproject\.toml)$`)

// replay takes a repository's last commits one by one. It proves each as a
// change to the one before, and times that beside a full run of the plain command.
func (b *bench) replay(project string, commits int, s suite) {
	dir := must(os.MkdirTemp(b.dir, "history-"))
	b.git(dir, "init", "-q")
	b.git(dir, "fetch", "-q", project, "HEAD")
	ids := strings.Fields(b.git(dir, "rev-list", "--first-parent", "--reverse", "-n", strconv.Itoa(commits+1), "FETCH_HEAD"))
	prove := []string{b.tool, "prove"}
	// Go's own cache is no full run.
	plain := []string{"env", "GOFLAGS=-count=1 " + os.Getenv("GOFLAGS"), "CI=true", "sh", "-c", s.command}

	var ours, theirs spent
	failing, blocked := 0, 0
	for i, id := range ids {
		b.git(dir, "read-tree", "--reset", "-u", id)
		s.writeContracts(dir)
		b.git(dir, "add", "-f", "evidence.yaml", "execution.yaml")
		if s.setup != "" && manifest.MatchString(b.git(dir, "diff", "--cached", "--name-only")) {
			b.exec(dir, "", "sh", "-c", s.setup)
		}
		if i == 0 {
			b.git(dir, "commit", "-qm", "Start")
		}
		proof, proofErr := b.try(dir, prove)
		full, fullErr := b.try(dir, plain)
		if fullErr != nil && proofErr == nil {
			log.Fatalf("%s was allowed, and its tests fail: %v", id, fullErr)
		}
		log.Printf("%.8s: prove %.2f s, full run %.2f s; allowed: %t", id, proof.wall.Seconds(), full.wall.Seconds(), proofErr == nil)
		b.git(dir, "commit", "-q", "--allow-empty", "-m", id)
		if i == 0 {
			continue // It has only filled the caches.
		}
		ours.add(proof)
		theirs.add(full)
		if fullErr != nil {
			failing++
		} else if proofErr != nil {
			blocked++
		}
	}
	printCostsHeading("full runs")
	reportCosts(fmt.Sprintf("a commit, mean of %d", len(ids)-1), ours, theirs, len(ids)-1)
	fmt.Printf("\nThe tests fail on %d of them. The gate blocks %d more.\n", failing, blocked)
}

func (s suite) writeContracts(dir string) {
	setup := ""
	if s.setup != "" {
		setup = fmt.Sprintf("setup: %q\n", s.setup)
	}
	write(dir, "evidence.yaml", "version: 2\nclaims:\n  - {id: works, scenario: The tests pass, impact: medium, capabilities: [test]}\n")
	write(dir, "execution.yaml", fmt.Sprintf("version: 1\n%sproviders:\n  test: {capability: test, command: %q}\n", setup, s.command))
}
