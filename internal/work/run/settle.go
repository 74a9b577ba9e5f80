package run

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
)

// disturbance is what happened to one job's bound files.
type disturbance struct {
	// edited were written to, rewritten is tracked output that differs, and left are new.
	edited, rewritten, left []string
}

// settle makes sure that the run was of the content that its receipt names.
func (a *attempt) settle(ctx context.Context) error {
	var d disturbance
	for {
		l := a.watcher.look()
		if l.err != nil {
			return l.err
		}
		d = a.disturbance(l)
		// A new or half-written file may belong to a provider that is still at work.
		if l.quiet || len(d.edited) > 0 || len(d.rewritten)+len(d.left) == 0 {
			break
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	elsewhere, err := a.editedElsewhere(ctx)
	switch edited := slices.Concat(d.edited, elsewhere); {
	case len(edited) > 0:
		// Not even a failure can be laid at this content's door.
		a.made.Verdict.Failures = slices.DeleteFunc(a.made.Verdict.Failures, func(f providers.Failure) bool { return f.Test })
		a.made.Effects = nil
		a.amend(func(providers.Result) providers.Result {
			return providers.Blocked(providers.Inconclusive, gate.Few(edited, 3)+" changed during the run",
				"prove again; if the provider itself rewrites it, add `writes: "+quoted(edited)+"`")
		})
	case len(d.rewritten) > 0:
		a.doubt(fmt.Sprintf("the run changed %s, which git tracks and so must come out the same", gate.Few(d.rewritten, 3)),
			"keep the regenerated file, and prove again")
	case len(d.left) > 0:
		a.doubt("the run left "+gate.Few(d.left, 3)+" behind", "add `writes: "+quoted(d.left)+"` to the provider, or have git ignore it")
	}
	return err
}

func (a *attempt) disturbance(l *look) disturbance {
	var d disturbance
	edited := map[string]bool{}
	for _, change := range l.changes {
		switch {
		case !a.bound(change.Path), a.home.copied[change.Path]:
		case change.Kind == tree.Added:
			d.left = append(d.left, change.Path)
		case a.Plan.IsOutput(change.Path):
			d.rewritten = append(d.rewritten, change.Path)
		default:
			edited[change.Path] = true
		}
	}
	for _, file := range l.touched {
		if a.bound(file) {
			edited[file] = true
		}
	}
	d.edited = slices.Sorted(maps.Keys(edited))
	return d
}

// editedElsewhere names the local inputs and the other repositories that have changed.
func (a *attempt) editedElsewhere(ctx context.Context) ([]string, error) {
	edited, err := a.Plan.MovedRepositories(a.job)
	if err != nil || lacksLocalInputs(a.job) {
		return edited, err
	}
	now, err := a.describe(ctx, a.job)
	if !maps.Equal(a.made.Environment.LocalInputs, now.LocalInputs) {
		edited = append(edited, "a local input")
	}
	return edited, err
}
