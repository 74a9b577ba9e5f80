package run

import (
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/footprint"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/setup"
	"claude-foundation/providers"
)

// Lists in a run are bounded.
const (
	untrackedListed   = 100
	failedTestsListed = 20
)

// store completes a run, and signs and files it.
func (a *attempt) store(run *receipt.Run, paths footprint.Footprint) (*result, error) {
	a.summarise(run, paths)
	if err := a.keepArtifacts(run); err != nil {
		return nil, err
	}
	encodedPaths := receipt.Encode(paths)
	key, err := a.Finder.KeyOf(a.Plan.Query(a.job), lookup.FootprintID(encodedPaths), paths)
	if err != nil {
		return nil, err
	}
	run.Key = key
	var pathsFile, seenFile []byte
	run.Footprint, pathsFile = receipt.NewPart(encodedPaths)
	run.Seen, seenFile = receipt.NewPart(receipt.Encode(a.seen))
	unitsFile, err := a.recordUnits(run)
	if err != nil {
		return nil, err
	}
	for _, file := range [][]byte{pathsFile, seenFile, unitsFile} {
		// A failure must be filed even where there is no room for its parts. It then reads as damaged.
		if err := a.Store.PutPart(key.Key(), file); err != nil && run.Passed {
			return nil, err
		}
	}
	envelope, err := a.Signer.Seal(receipt.Statement{Run: run})
	if err != nil {
		return nil, err
	}
	a.Memo.Sealed(a.Signer, envelope)
	id, err := a.Store.Put(key.Key(), envelope, run.Passed)
	if err != nil && !run.Passed {
		// There may be no room even for a new folder. The runs that it overrules have theirs.
		for _, overruled := range a.earlier.keys {
			a.Store.MarkLost(overruled, id)
		}
	}
	_ = a.Trees.Keep(a.Plan.Tree, a.Head) // Without it, a stale receipt only names no file.
	return &result{
		made:    made{paths, a.written()},
		pointer: store.Pointer{Key: key.Key(), ID: id, Branch: a.Branch},
		run:     run,
		seen:    a.seen,
	}, err
}

// summarise fills in what later commands need of a run without reading all that it saw.
func (a *attempt) summarise(run *receipt.Run, paths footprint.Footprint) {
	judged := a.verdict()
	run.Passed = judged.AllPassed() && len(judged.Verdict.Excused) == 0
	run.Tests = judged.Verdict.Tests
	for _, step := range a.seen.Steps {
		if step.Side == providers.OnSubject && len(a.seen.Edited)+len(a.seen.Undeclared) == 0 && a.seen.WorkTreeUse == "" {
			failed := step.FailedTests()
			run.FailedTests = failed[:min(len(failed), failedTestsListed)]
		}
	}
	for _, file := range a.Plan.Untracked {
		if len(run.Untracked) < untrackedListed && a.job.Notices(paths, tree.Change{Path: file, After: tree.Entry{Mode: filemode.Regular}}) {
			run.Untracked = append(run.Untracked, file)
		}
	}
	if judged.Verdict.Overall().Status == providers.Error {
		// What setup installed may have been removed since.
		if p, ran := a.dir.setups[a.job.Content.Setup.String()]; ran {
			setup.Forget(p.request)
		}
	}
}
