// Package land moves the target branch to exactly the commit that was proven,
// and only from the tip that it was proven against. Until that one step, it
// changes no branch, index or file of the user's.
package land

import (
	"context"
	"errors"
	"fmt"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/target"
)

// maxAttempts bounds the retries, each of which follows a race that another landing has won.
const maxAttempts = 20

// Options say how to land. The zero value fast-forwards or merges the local target.
type Options struct {
	// Base overrides the target branch.
	Base     string
	Strategy Strategy
	// Message replaces that of a merge or a squash.
	Message string
	// Push lands on the remote's branch.
	Push   bool
	DryRun bool
	Prove  prove.Options
}

// Outcome is how a landing ended.
type Outcome string

// The outcomes.
const (
	Blocked Outcome = "blocked"
	Landed  Outcome = "landed"
	// WouldLand ends a dry run that is allowed.
	WouldLand Outcome = "would-land"
	// Contained means that the target has all of the work already.
	Contained Outcome = "already-landed"
)

// Result is the decision on the last commit that was tried, and what became of it.
type Result struct {
	gate.Decision
	Outcome  Outcome  `json:"outcome"`
	Strategy Strategy `json:"strategy,omitempty"`
	// Remote is set if it is the remote's branch that was to move.
	Remote   string `json:"remote,omitempty"`
	Attempts int    `json:"attempts"`
	// Behind is the remote that lacks what has landed here.
	Behind string `json:"-"`
}

// errMoved means that the target is no longer where an attempt found it.
var errMoved = errors.New("the target moved")

// obstacle is something other than the gate's decision that blocks a landing.
type obstacle struct{ code, message, next string }

func (o *obstacle) Error() string { return o.message }

// landing is one call of Land.
type landing struct {
	*check.Project
	Options
	target target.Target
	head   string
}

// Land proves the merge of the current commit with the target, and moves the target to it.
func Land(ctx context.Context, p *check.Project, o Options) (Result, error) {
	l := &landing{Project: p, Options: o}
	if err := l.locate(); err != nil {
		return Result{}, err
	}
	for attempt := 1; ; attempt++ {
		result, err := l.attempt(ctx)
		if stop, is := errors.AsType[*obstacle](err); is {
			result.refuse(stop.code, stop.message, stop.next)
			err = nil
		}
		if errors.Is(err, errMoved) {
			if attempt < maxAttempts {
				continue
			}
			message := fmt.Sprintf("%s moved during each of %d attempts", l.target.Name, attempt)
			result.refuse("target-busy", message, "run the command again")
		} else if err != nil {
			return Result{}, err
		}
		result.Attempts = attempt
		if o.Push {
			result.Remote = l.target.Remote
		} else if result.Outcome == Landed {
			result.Behind = l.target.Remote
		}
		result.Findings = append(result.Findings, l.leftBehind()...)
		return result, nil
	}
}

func (l *landing) attempt(ctx context.Context) (Result, error) {
	at, err := l.position()
	if err != nil {
		return Result{}, err
	}
	result := Result{Outcome: Blocked, Decision: gate.Decision{
		Scope:  gate.Scope{Target: l.target.Name, Base: at.onto},
		Claims: []gate.ClaimState{}, Providers: []gate.ProviderState{}, Findings: contracts.Findings{},
	}}
	if err := l.requireFinished(); err != nil {
		return result, err
	}
	merged, err := l.merge(at.onto)
	switch {
	case err != nil:
		return result, err
	case merged.commit == at.onto:
		result.Allowed, result.Outcome = true, Contained
		if l.Push && !l.DryRun {
			result.Findings = l.follow(ctx, at.onto)
		}
		return result, nil
	}
	result.Strategy = merged.strategy
	if err := checkSubmodules(l.Repo, at.onto, merged.commit); err != nil {
		return result, err
	}
	result.Decision, err = l.judge(ctx, merged.commit, at.onto)
	if err != nil || !result.Allowed {
		return result, err
	}
	if l.DryRun {
		result.Outcome = WouldLand
		return result, nil
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if l.Push {
		err = l.moveRemote(ctx, at.onto, merged.commit)
	} else {
		err = l.moveLocal(ctx, at.local, merged.commit)
	}
	if err != nil {
		return result, err
	}
	result.Outcome = Landed
	if l.Push {
		result.Findings = append(result.Findings, l.follow(ctx, merged.commit)...)
	}
	return result, nil
}

func (r *Result) refuse(code, message, next string) {
	r.Allowed = false
	r.Findings = append(r.Findings, contracts.Finding{Level: contracts.Error, Code: code, Message: message, Next: next})
}
