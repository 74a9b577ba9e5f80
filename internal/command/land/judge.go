package land

import (
	"context"
	"time"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/work/share"
)

// judge proves a commit as the hooks will see it when it arrives on the target.
func (l *landing) judge(ctx context.Context, commit, onto string) (d gate.Decision, err error) {
	baseline, err := l.target.ForUpdate(l.Repo, onto, commit)
	if err != nil {
		return d, err
	}
	subject, err := l.CommitSubject(commit, baseline)
	if err != nil {
		return d, err
	}
	c, err := l.Examine(subject, check.Question{})
	if err != nil {
		return d, err
	}
	remote := share.Remote{Repo: l.Repo, Store: l.Store, Name: l.target.Remote}
	var fetched share.Transfer
	if l.Push {
		fetched, err = remote.Fetch(ctx, c.Keys()...)
		if err != nil {
			return d, err
		}
	}
	if c.RequireTasks() {
		// No run could let it land.
		return c.Decide(ctx, l.Prove.Mode)
	}
	d, err = prove.Prove(ctx, c, l.Prove)
	teamShares := fetched.Shared || len(c.Policy.Trust) > 0
	if err != nil || !l.Push || l.DryRun || !teamShares {
		return d, err
	}
	// If another landing came first, this merge is made anew, and its receipts are of no use to anyone.
	if d.Allowed && l.remoteMoved(onto) {
		return d, errMoved
	}
	pushed, err := remote.Push(ctx, share.Offer{InUse: c.Keys(), Now: time.Now()})
	if err != nil {
		// A host may refuse the ref. If it needs the receipts, it will refuse the commit too.
		d.Findings = append(d.Findings, notice("receipts-not-shared", err.Error(), gate.Invocation("evidence", "push")))
	}
	if pushed.Received == 0 {
		return d, nil
	}
	// Someone else may have seen this very content fail meanwhile.
	if again, err := c.Decide(ctx, l.Prove.Mode); err != nil || !again.Allowed {
		return again, err
	}
	return d, nil
}
