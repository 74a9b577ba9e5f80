package hook

import (
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/target"
)

// pushed is the case of the commit that an update brings.
type pushed struct {
	*check.Case
	// onTarget is true if the update moves the target.
	onTarget bool
}

// toJudge keeps the updates that the gate judges. A tag on a file or a folder is no work that could land.
func (o Options) toJudge(repo *git.Repo, updates []Update) (kept []Update, err error) {
	defer repo.Steady()()
	for _, u := range updates {
		if !o.Concerns(u) {
			continue
		}
		commit, err := repo.ResolveIfAny(u.New)
		if err != nil {
			return nil, err
		}
		if commit != "" {
			kept = append(kept, Update{Ref: u.Ref, Old: u.Old, New: commit})
			continue
		}
		kind, err := repo.Run("cat-file", "-t", "--end-of-options", u.New+"^{}")
		if err != nil || kind == "commit" {
			return nil, problem.Refusef("%s: git cannot read %s", u.Ref, u.New).WithNext("git fsck")
		}
		if !strings.HasPrefix(u.Ref, git.Tags) {
			return nil, problem.Refusef("%s: %s is a %s, and only a commit can be judged", u.Ref, u.New, kind).
				WithNext("push a commit there, or push this as a tag")
		}
	}
	return kept, nil
}

// examine builds the case for an update that [Options.toJudge] has kept.
func examine(p *check.Project, onto target.Target, remote string, u Update) (push pushed, err error) {
	defer p.Repo.Steady()()
	to, _ := target.DestinationOf(u.Ref)
	push.onTarget = onto.MovedBy(to)
	baseline, err := onto.ForPush(p.Repo, remote, to, u.Old, u.New)
	if err != nil {
		return push, err
	}
	subject, err := p.CommitSubject(u.New, baseline)
	if err != nil {
		return push, err
	}
	push.Case, err = p.Examine(subject, check.Question{})
	if err == nil && push.onTarget {
		push.RequireTasks()
	}
	return push, err
}

// decide asks the gate, unless the commit is one that no claim could be added to.
func (push pushed) decide(ask func() (gate.Decision, error)) (gate.Decision, error) {
	s := push.Subject
	switch {
	case push.onTarget || s.Tip == "" || len(push.Plan.Claims) > 0:
	case s.Base == s.Commit:
		return push.landedWithoutClaims()
	case !push.Root.Exists && target.MergeBase(push.Project.Repo, s.Tip, s.Commit) == "":
		return gate.Decision{}, push.outsideGate("it has no contract, and no history in common with " + s.Target)
	}
	return ask()
}

// landedWithoutClaims accepts the target's own tip, and its history from before the
// gate. Any other commit of it may be a step of a change that was only proven whole.
func (push pushed) landedWithoutClaims() (gate.Decision, error) {
	s := push.Subject
	if s.Commit != s.Tip {
		gated, err := push.Project.Repo.Run("rev-list", "--max-count=1", "--full-history", s.Commit, "--",
			contracts.EvidenceFile, packet.Folder+"/*/"+contracts.EvidenceFile)
		if err != nil {
			return gate.Decision{}, err
		}
		if gated != "" {
			return gate.Decision{}, push.outsideGate("it is an earlier commit of " + s.Target +
				" that has no standing claim, so nothing can show that it is sound")
		}
	}
	return gate.Decision{Allowed: true, Scope: push.Scope, Findings: contracts.Findings{{
		Level: contracts.Notice, Code: "already-landed",
		Message: s.Target + " has this commit already, and it makes no claim to prove",
	}}}, nil
}

func (push pushed) outsideGate(why string) error {
	next := "to judge only some branches, and no tags, name each: " +
		gate.Invocation("hook", "install", "--branch", push.Subject.Target)
	if push.Project.Repo.WorkTree == "" {
		next = "on the server, " + next
	}
	return problem.Refusef("%s", why).WithNext("%s", next)
}
