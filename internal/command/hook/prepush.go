// Package hook puts the gate where git and coding agents will meet it: it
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

// Concerns reports whether the gate has a say in an update.
func (o Options) Concerns(u Update) bool {
	if isNone(u.New) || u.New == u.Old {
		return false
	}
	branch, isBranch := strings.CutPrefix(u.Ref, git.Branches)
	if len(o.Branches) == 0 {
		return isBranch || strings.HasPrefix(u.Ref, git.Tags)
	}
	return isBranch && slices.ContainsFunc(o.Branches, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) })
}

func isNone(id string) bool { return strings.Trim(id, "0") == "" }

// PrePush judges the tip of each pushed branch and tag, by its own tree.
func PrePush(ctx context.Context, p *check.Project, remote string, updates []Update, o Options, report func(run.Event)) ([]Judged, error) {
	updates = slices.DeleteFunc(updates, func(u Update) bool { return !o.Concerns(u) })
	if len(updates) == 0 {
		return nil, nil
	}
	onto, err := target.Find(p.Repo, "")
	if err != nil {
		return nil, err
	}
	var all []Judged
	for _, u := range updates {
		judged := Judged{Ref: u.Ref}
		push, err := examine(p, onto, remote, u)
		if err == nil {
			judged.Decision, err = push.decide(func() (gate.Decision, error) {
				mode := gate.Mode{BareEnvironment: true, AllowPending: !push.onTarget}
				if o.Prove {
					return prove.Prove(ctx, push.Case, prove.Options{Mode: mode, Report: report})
				}
				return push.Decide(ctx, mode)
			})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", u.Ref, err)
		}
		all = append(all, judged)
	}
	return all, nil
}
