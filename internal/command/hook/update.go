package hook

import (
	"cmp"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/target"
)

// pushed is the commit that an update brings, placed relative to the target.
type pushed struct {
	*check.Case
	// onTarget is true if the update moves the target.
	onTarget bool
}

func examine(p *check.Project, onto target.Target, remote string, u Update) (push pushed, err error) {
	defer p.Repo.Steady()()
	commit, err := p.Repo.Resolve(u.New)
	if err != nil {
		return push, err
	}
	// Where no target is known, any branch may be the one that matters.
	branch, isBranch := strings.CutPrefix(u.Ref, git.Branches)
	push.onTarget = isBranch && cmp.Or(onto.Name, branch) == branch

	var baseline target.Baseline
	if push.onTarget {
		tip, err := replacedTip(p.Repo, onto, remote, branch, u.Old)
		if err != nil {
			return push, err
		}
		baseline = target.Baseline{Target: branch, Tip: tip, Base: tip}
	} else {
		baseline = onto.CommitBaseline(p.Repo, commit)
	}
	subject, err := p.CommitSubject(commit, baseline)
	if err != nil {
		return push, err
	}
	if push.Case, err = p.Examine(subject, check.Question{}); err == nil && push.onTarget {
		push.RequireTasks()
	}
	return push, err
}

// replacedTip is what the remote's branch holds, even where a forced push would drop it.
// Where git names nothing, it is the last that this clone saw of the target.
func replacedTip(repo *git.Repo, onto target.Target, remote, branch, old string) (string, error) {
	if isNone(old) {
		tip, err := repo.ResolveIfAny(git.Tracking(remote, branch))
		return cmp.Or(tip, onto.Upstream), err
	}
	tip, err := repo.ResolveIfAny(old)
	if tip == "" && err == nil {
		err = problem.Refusef("the remote has commits there that this clone lacks, and they may have tightened the contracts").
			WithNext("%s", quote("git", "fetch", remote, branch))
	}
	return tip, err
}

// decide asks the gate, unless the commit is one that no claim could be added to.
func (push pushed) decide(ask func() (gate.Decision, error)) (gate.Decision, error) {
	s := push.Subject
	switch {
	case push.onTarget || s.Tip == "" || len(push.Plan.Claims) > 0:
	case s.Base == s.Commit:
		return push.landedWithoutClaims()
	case !push.Root.Exists && target.MergeBase(push.Repo, s.Tip, s.Commit) == "":
		return gate.Decision{}, push.outsideGate("it has no contract, and no history in common with " + s.Target)
	}
	return ask()
}

// landedWithoutClaims accepts the target's own tip, and its history from before the
// gate. Any other commit of it may be a step of a change that was only proven whole.
func (push pushed) landedWithoutClaims() (gate.Decision, error) {
	s := push.Subject
	if s.Commit != s.Tip {
		gated, err := push.Repo.Run("rev-list", "--max-count=1", "--full-history", s.Commit, "--",
			contracts.EvidenceFile, packet.Folder+"/*/"+contracts.EvidenceFile)
		if err != nil {
			return gate.Decision{}, err
		}
		if gated != "" {
			return gate.Decision{}, push.outsideGate("it is an earlier commit of " + s.Target + " that has no standing claim, so nothing can show that it is sound")
		}
	}
	return gate.Decision{Allowed: true, Scope: push.Scope, Findings: contracts.Findings{{
		Level: contracts.Notice, Code: "already-landed", Message: s.Target + " has this commit already, and it makes no claim to prove",
	}}}, nil
}

func (push pushed) outsideGate(why string) error {
	next := "to judge only some branches, and no tags, name each: " + gate.Invocation("hook", "install", "--branch", push.Subject.Target)
	if push.Repo.WorkTree == "" {
		next = "on the server, " + next
	}
	return problem.Refusef("%s", why).
		WithNext("%s", next)
}
