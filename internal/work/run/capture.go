package run

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/effects/capture"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// judgeCapture holds the claims' effects, and the provider's inputs, against what the run was seen to do.
func (a *attempt) judgeCapture() {
	p := a.job.Provider
	if !p.Observe && p.Archive == "" || a.made.Verdict.Overall().Status == providers.Error {
		return
	}
	// The kernel reports real paths.
	root, _ := filepath.EvalSymlinks(a.last.root)
	seen, err := a.readCapture()
	for _, claim := range a.job.Claims {
		var effects []receipt.Effect
		for _, effect := range claim.Effects {
			if err != nil {
				effects = append(effects, receipt.Effect{Result: providers.Blocked(providers.Inconclusive, err.Error(), "")})
			} else {
				effects = append(effects, effectOf(cell.JudgeEffect(seen, effect, root), p.Observe))
			}
		}
		if len(effects) > 0 {
			if a.made.Effects == nil {
				a.made.Effects = map[receipt.Digest][]receipt.Effect{}
			}
			a.made.Effects[claim.Digest] = effects
		}
	}
	if err == nil && p.Observe && a.last.root == a.home.dir {
		a.verifyInputs(observe.FilesRead(seen, root))
		if verdict, _ := seen.Health.Fidelity(); verdict != cell.Clean {
			a.made.Reads = nil
			a.made.Verdict.Notes = append(a.made.Verdict.Notes, "the capture is "+string(verdict)+", so the inputs are not verified")
		}
	}
}

func (a *attempt) readCapture() (cell.Capture, error) {
	switch {
	case a.job.Provider.Observe:
		return capture.ReadOwn(a.last.capture)
	case a.last.capture == "":
		return cell.Capture{}, fmt.Errorf("this run wrote no capture at %s", a.job.Provider.Archive)
	}
	return capture.Read(a.last.capture)
}

func effectOf(j cell.Judgement, observed bool) receipt.Effect {
	effect := receipt.Effect{Result: providers.Blocked(providers.Inconclusive, j.Reason, ""), Cell: j.Cell, Blocked: j.Blocked}
	switch j.Outcome {
	case cell.Upheld:
		effect.Status, effect.Strength, effect.Basis = providers.Pass, j.Cell.Strength, j.Cell.Basis
	case cell.Violated:
		effect.Status = providers.Fail
	default:
		if j.Blocked != nil && observed {
			effect.Next = "prove it where that does not hinder the observer, which needs Linux 5.11 and no other observer around it, or claim less"
		} else if j.Blocked != nil {
			effect.Next = "get a whole capture with no blind spot, as `observe: true` makes on Linux, or claim less"
		}
	}
	return effect
}

// verifyInputs makes a run inconclusive if it read a file that its receipt is not bound to.
func (a *attempt) verifyInputs(read []string) {
	var tracked, unbound, ignored []string
	for _, file := range read {
		if _, known, _ := a.Plan.Tree.Lookup(file); known {
			if tracked = append(tracked, file); !a.bound(file) {
				unbound = append(unbound, file)
			}
		} else if a.besideTracked(file) {
			ignored = append(ignored, file)
		}
	}
	a.made.Reads = covering(tracked)
	if len(ignored) > 0 {
		a.made.Verdict.Notes = append(a.made.Verdict.Notes, "it read ignored files, which bind only under localInputs: "+gate.Few(ignored, 10))
	}
	if len(unbound) > 0 {
		next := "add " + quoted(unbound) + " to the provider's `inputs`"
		if len(a.job.Provider.Inputs) == 0 {
			// It read documents. Listing those alone would unbind everything else.
			next = "give the provider `inputs: " + string(receipt.Encode(append([]string{"**"}, unbound...))) + "`"
		}
		a.doubt(fmt.Sprintf("it read %s, outside its inputs", gate.Few(unbound, 3)), next)
	}
}

// bound reports whether an edit to the file would make the job's receipt stale.
func (a *attempt) bound(file string) bool {
	return slices.ContainsFunc(a.lineage, func(job *plan.Job) bool { return job.Binds(file) })
}

func (a *attempt) besideTracked(file string) bool {
	_, folderKnown, _ := a.Plan.Tree.Lookup(path.Dir(file))
	_, local := a.made.Environment.LocalInputs[file]
	return (folderKnown || path.Dir(file) == ".") && file != ".git" && !local && !a.Plan.IsOutput(file)
}

// covering gives short patterns for some files: the files themselves if they
// are few, else their folders, as high up as it takes.
func covering(files []string) []string {
	const most = 12
	patterns := slices.Clone(files)
	for len(patterns) > most {
		deepest := 0
		for _, p := range patterns {
			deepest = max(deepest, depth(p))
		}
		if deepest == 0 {
			break
		}
		for i, p := range patterns {
			if depth(p) == deepest {
				patterns[i] = path.Dir(p)
			}
		}
		slices.Sort(patterns)
		patterns = slices.Compact(patterns)
	}
	return patterns
}

func depth(name string) (n int) {
	for ; path.Dir(name) != "."; name = path.Dir(name) {
		n++
	}
	return n
}

// doubt turns whatever passed into inconclusive.
func (a *attempt) doubt(reason, next string) {
	a.made.Effects = nil
	a.amend(func(result providers.Result) providers.Result {
		if result.Status.Worse(providers.Inconclusive) {
			return result
		}
		return providers.Blocked(providers.Inconclusive, reason, next)
	})
}

// quoted lists files as they would be written in a contract.
func quoted(files []string) string {
	patterns := covering(files)
	return string(receipt.Encode(patterns))
}
