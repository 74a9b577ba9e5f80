package prove

import (
	"os"
	"path"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// untrackedFindings tell which files are bound that a commit would lack unless they
// are added, and which "git add -A" would add although it must not.
func untrackedFindings(c *check.Case) (findings contracts.Findings) {
	var wired []*contracts.Provider
	for _, contract := range c.Contracts() {
		wired = append(wired, contract.Providers...)
	}
	var bound, private []string
	for _, file := range c.Plan.Untracked {
		if environment.IsPrivate(file, wired...) {
			private = append(private, file)
		} else if slices.ContainsFunc(c.Plan.Jobs, func(job *plan.Job) bool { return job.Binds(file) }) {
			bound = append(bound, file)
		}
	}
	if len(bound) > 0 {
		findings = append(findings, contracts.Finding{
			Level: contracts.Notice, Code: "untracked-files",
			Message: "the proof includes untracked files, so commit them with the rest: " + gate.Few(bound, 10),
		})
	}
	if len(private) > 0 {
		findings = append(findings, contracts.Finding{
			Level: contracts.Warning, Code: "not-ignored",
			Message: "git does not ignore these local files, which may hold secrets: " + gate.Few(private, 10),
			Next:    gate.Ignore(private),
		})
	}
	return findings
}

// absentLocalInputs points at a likely cause of a failure: a new clone or work tree has no ignored files.
func absentLocalInputs(c *check.Case, job *plan.Job) contracts.Findings {
	var absent []string
	included, _ := contracts.SplitInputs(job.Provider.LocalInputs)
	for _, pattern := range included {
		if found, _ := doublestar.Glob(os.DirFS(c.Project.Repo.WorkTree), path.Clean(pattern)); len(found) == 0 {
			absent = append(absent, pattern)
		}
	}
	if len(absent) == 0 {
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Notice, Code: "local-input-absent",
		Message: job.Label() + " ran without " + gate.Few(absent, 3) +
			", which its `localInputs` name and this work tree lacks",
	}}
}

// timeToEdit is how long a proof must take for an edit during it to be worth looking for.
const timeToEdit = 500 * time.Millisecond

// editedMeanwhile tells the user that the work tree differs from the files that were proven.
func editedMeanwhile(c *check.Case) contracts.Findings {
	if c.Subject.Work == nil {
		return nil
	}
	now, err := c.Project.Trees.Work()
	if err != nil {
		return nil // The next command will report it.
	}
	changes, _ := tree.Diff(c.Subject.Tree, now.Tree)
	var files []string
	for _, change := range changes {
		if !c.Plan.IsOutput(change.Path) {
			files = append(files, change.Path)
		}
	}
	if len(files) == 0 {
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Warning, Code: "edited-meanwhile", Next: c.Scope.Prove(),
		Message: "this is for the files as they were when the proof began, and " + gate.Few(files, 3) + " changed since",
	}}
}
