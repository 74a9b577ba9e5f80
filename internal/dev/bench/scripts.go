package main

import (
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// scriptEdits says which files of a JavaScript or Python project to edit, and what to compare with.
type scriptEdits struct {
	pathspec string
	// changed is the runner's own command for the affected tests. Without one, the rival is a full run.
	changed string
	count   int
	seed    uint64
}

// scripts times prove beside a project's test command: on a full run, and after an edit of one source file.
func (b *bench) scripts(project string, s suite, edits scriptEdits) {
	dir := must(os.MkdirTemp(b.dir, "project-"))
	b.git(dir, "init", "-q")
	b.git(dir, "fetch", "-q", project, "HEAD")
	b.git(dir, "read-tree", "--reset", "-u", "FETCH_HEAD")
	s.writeContracts(dir)
	b.git(dir, "add", "-f", "evidence.yaml", "execution.yaml")
	b.git(dir, "commit", "-qm", "Start")
	shell := func(command string) []string { return []string{"env", "CI=true", "sh", "-c", command} }
	prove, full, rival := []string{b.tool, "prove"}, shell(s.command), shell(cmp.Or(edits.changed, s.command))
	b.exec(dir, "", shell(s.setup)...)
	b.exec(dir, "", full...)
	b.exec(dir, "", prove...)

	printCostsHeading("the runner")
	var ours, theirs spent
	for range b.slowRounds() {
		ours.add(b.timed(dir, append(prove, "--force")))
		theirs.add(b.timed(dir, full))
	}
	reportCosts("a full run", ours, theirs, b.slowRounds())

	ours, theirs = spent{}, spent{}
	files := strings.Split(b.git(dir, "ls-files", "--", edits.pathspec), "\n")
	random := rand.New(rand.NewPCG(edits.seed, 0))
	for i := range edits.count {
		file := files[random.IntN(len(files))]
		text := string(must(os.ReadFile(filepath.Join(dir, file))))
		write(dir, file, fmt.Sprintf("%s\n%s\n", text, idleStatement(file, i+1)))
		proof, plain := b.timed(dir, prove), b.timed(dir, rival)
		log.Printf("%s: prove %.2f s (%.2f CPU), the runner %.2f s (%.2f CPU)",
			file, proof.wall.Seconds(), proof.cpu.Seconds(), plain.wall.Seconds(), plain.cpu.Seconds())
		ours.add(proof)
		theirs.add(plain)
		b.git(dir, "commit", "-qam", "Edit") // Or --changed would take in the earlier edits too.
	}
	reportCosts(fmt.Sprintf("a source file edited, mean of %d", edits.count), ours, theirs, edits.count)
}

// idleStatement runs when its module loads, and changes no result.
func idleStatement(file string, number int) string {
	if filepath.Ext(file) == ".py" {
		return fmt.Sprintf("int(%d)", number)
	}
	return fmt.Sprintf("Number(%d);", number)
}
