// Package hook makes git and coding agents call the gate: it
// installs the hooks, and is what they call.
package hook

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/prove"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/work/run"
)

// Options are what a hook was installed with.
type Options struct {
	// Prove runs what is missing, where the default only checks.
	Prove bool
	// Branches, if set, limit the hook to the remote branches that match one.
	Branches []string
}

// Update is one ref that a push would move.
type Update struct{ Ref, Old, New string }

// Judged is the decision on one update.
type Judged struct {
	Ref string `json:"ref"`
	gate.Decision
}

// ReadPush parses what git gives a pre-push hook.
func ReadPush(input io.Reader) ([]Update, error) {
	var updates []Update
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		// The first field is what the user typed, and may hold spaces.
		fields := strings.Fields(lines.Text())
		switch n := len(fields); {
		case n >= 4:
			updates = append(updates, Update{New: fields[n-3], Ref: fields[n-2], Old: fields[n-1]})
		case n > 0:
			return nil, fmt.Errorf("%q is not a line of a pre-push hook's input", lines.Text())
		}
	}
	return updates, lines.Err()
}

// Concerns reports whether the gate judges an update.
func (o Options) Concerns(u Update) bool {
	if isNone(u.New) || u.New == u.Old {
		return false
	}
	to, deliversWork := target.DestinationOf(u.Ref)
	if !deliversWork || len(o.Branches) == 0 {
		return deliversWork
	}
	return to.Branch != "" && slices.ContainsFunc(o.Branches, func(pattern string) bool {
		// A push for review may have a topic after the branch.
		withTopic := !to.Moves && doublestar.MatchUnvalidated(pattern+"/**", to.Branch)
		return withTopic || doublestar.MatchUnvalidated(pattern, to.Branch)
	})
}

func isNone(id string) bool { return strings.Trim(id, "0") == "" }

// PrePush judges each pushed commit by its own tree.
func PrePush(
	ctx context.Context, p *check.Project, remote string, updates []Update, o Options, report func(run.Event),
) ([]Judged, error) {
	updates, err := o.toJudge(p.Repo, updates)
	if err != nil || len(updates) == 0 {
		return nil, err
	}
	onto, err := target.Find(p.Repo, "")
	if err != nil {
		return nil, err
	}
	s := outgoingPush{project: p, remote: remote, onto: onto, proves: o.Prove, report: report}
	var all []Judged
	for _, u := range updates {
		decision, err := s.judge(ctx, u)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", u.Ref, err)
		}
		all = append(all, Judged{u.Ref, decision})
	}
	return all, nil
}

// outgoingPush is one push from this clone.
type outgoingPush struct {
	project *check.Project
	remote  string
	onto    target.Target
	proves  bool
	report  func(run.Event)
}

// judge decides on one update. More is asked of the target than of another branch, and only the remote knows
// for sure which is its default. A question takes a connection, so it is asked only where the answer decides.
func (s *outgoingPush) judge(ctx context.Context, u Update) (gate.Decision, error) {
	decision, err := s.decide(ctx, u)
	if err != nil || !decision.Allowed || !s.mayMoveTarget(u) || s.suitsTarget(ctx, u) {
		return decision, err
	}
	now, moves, err := s.onto.Confirm(s.project.Repo, u.Ref)
	if err != nil || !moves && now.Name == s.onto.Name {
		return decision, err
	}
	s.onto = now
	if moves {
		u.Ref = now.LocalRef()
	}
	return s.decide(ctx, u)
}

func (s *outgoingPush) decide(ctx context.Context, u Update) (gate.Decision, error) {
	push, err := examine(s.project, s.onto, s.remote, u)
	if err != nil {
		return gate.Decision{}, err
	}
	return push.decide(func() (gate.Decision, error) {
		mode := gate.Mode{BareEnvironment: true, AllowPending: !push.onTarget}
		if s.proves {
			return prove.Prove(ctx, push.Case, prove.Options{Mode: mode, Report: s.report})
		}
		return push.Decide(ctx, mode)
	})
}

// mayMoveTarget reports whether an update goes to another branch that the target's remote
// may have already. That could be the target under a new name, or a symbolic ref to it.
func (s *outgoingPush) mayMoveTarget(u Update) bool {
	to, _ := target.DestinationOf(u.Ref)
	isNew := isNone(u.Old) && u.Old != target.Untold
	return !isNew && strings.HasPrefix(u.Ref, git.Branches) && !s.onto.MovedBy(to) && s.onto.IsAt(s.project.Repo, s.remote)
}

// suitsTarget reports whether an update would be allowed even if its branch were the target. It runs nothing.
func (s *outgoingPush) suitsTarget(ctx context.Context, u Update) bool {
	if u.Old == target.Untold {
		return false
	}
	asTarget := outgoingPush{project: s.project, remote: s.remote, onto: s.onto}
	u.Ref = s.onto.LocalRef()
	decision, err := asTarget.decide(ctx, u)
	return err == nil && decision.Allowed
}
