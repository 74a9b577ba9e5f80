// Package mutate plants faults in the changed lines, to see whether the tests notice.
//
// The plan asks it which files have anything to mutate. The run is this program started
// again, as a provider's command: [Main] takes over there, and writes a report.
package mutate

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
	"claude-foundation/providers/report"
)

// Main must be called early in main. In the role of the mutation provider it does that job, and never returns.
func Main() {
	if len(os.Args) != 2 || os.Args[1] != providers.MutateRole {
		return
	}
	if err := run(os.Getenv(contracts.ScratchVariable)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

const requestFile = "request.json"

// Prepare leaves a request where [Main] finds it, and gives the variables that its step needs.
func Prepare(r mutant.Request) (map[string]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return map[string]string{providers.SelfVariable: self}, mutant.WriteJSON(filepath.Join(r.Scratch, requestFile), r)
}

func run(scratch string) error {
	encoded, err := os.ReadFile(filepath.Join(scratch, requestFile))
	if err != nil {
		return err
	}
	var request mutant.Request
	if err := json.Unmarshal(encoded, &request); err != nil {
		return err
	}
	var all []*mutant.Mutant
	for _, language := range languages {
		part := request
		part.Files = slices.DeleteFunc(slices.Clone(part.Files), func(f mutant.File) bool { return LanguageOf(f.Path) != language })
		if len(part.Files) == 0 {
			continue
		}
		mutants, err := language.run(part, os.Stdout)
		if err != nil {
			return err
		}
		all = append(all, mutants...)
	}
	list(all, os.Stdout)
	return mutant.WriteJSON(filepath.Join(scratch, providers.MutantsFile), reportOf(all))
}

// list writes every mutant to the log, with the test that killed it.
func list(mutants []*mutant.Mutant, log io.Writer) {
	for _, m := range mutants {
		fmt.Fprintf(log, "%s:%d:%d %s %s (%.8s)", m.Path, m.Line, m.Column(), m.Operator, m.Fate, m.Digest())
		switch before, after := m.Diff(); {
		case m.Fate == mutant.Survived:
			fmt.Fprintf(log, "\n%s", providers.MutantDiff(before, after, m.Doubt))
		case m.IsKilled() && m.Killer != "":
			fmt.Fprintf(log, " by %s", m.Killer)
		}
		fmt.Fprintln(log)
	}
}

func reportOf(mutants []*mutant.Mutant) report.StrykerReport {
	document := report.StrykerReport{SchemaVersion: "1", Files: map[string]report.StrykerFile{}}
	for _, m := range mutants {
		entry := report.StrykerMutant{Mutator: m.Operator, Replacement: m.Replacement, Status: string(m.Fate), Digest: m.Digest()}
		entry.Doubt = m.Doubt
		entry.Location.Start.Line = m.Line
		entry.Before, entry.After = m.Diff()
		document.Files[m.Path] = report.StrykerFile{Mutants: append(document.Files[m.Path].Mutants, entry)}
	}
	return document
}
