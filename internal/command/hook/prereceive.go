package hook

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/share"
	"claude-foundation/providers"
)

// ReadReceive parses what git gives a pre-receive hook.
func ReadReceive(input io.Reader) ([]Update, error) {
	var updates []Update
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		// Only a plain space separates the fields: a ref's name may hold any other.
		if fields := strings.Split(lines.Text(), " "); len(fields) == 3 {
			updates = append(updates, Update{Old: fields[0], New: fields[1], Ref: fields[2]})
		} else if lines.Text() != "" {
			return nil, fmt.Errorf("%q is not a line of a pre-receive hook's input", lines.Text())
		}
	}
	return updates, lines.Err()
}

// PreReceive judges a push on the server, by the shared receipts as the push would leave them.
func PreReceive(ctx context.Context, p *check.Project, updates []Update, o Options) ([]Judged, error) {
	updates, err := followAliases(p.Repo, updates)
	if err != nil {
		return nil, err
	}
	shared, err := sharedAfter(p, updates)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", share.Ref, err)
	}
	p.Records = store.Records{FS: shared}
	onto, err := target.OnServer(p.Repo)
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		if err := keepsTarget(p.Repo, onto, u); err != nil {
			return nil, fmt.Errorf("%s: %w", u.Ref, err)
		}
	}
	updates, err = o.toJudge(p.Repo, updates)
	if err != nil {
		return nil, err
	}
	var all []Judged
	for _, u := range updates {
		decision, err := receive(ctx, p, onto, u)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", u.Ref, err)
		}
		all = append(all, Judged{u.Ref, decision})
	}
	return all, nil
}

// followAliases names each update by the ref that it really moves, since a push to a symbolic ref moves
// the one that it leads to. The old id is that ref's too: the one in the update is only what the sender says.
func followAliases(repo *git.Repo, updates []Update) ([]Update, error) {
	var names []string
	for _, u := range updates {
		names = append(names, u.Ref)
	}
	refs, err := repo.Refs(names...)
	var followed []Update
	for _, u := range updates {
		ref := refs[u.Ref]
		followed = append(followed, Update{Ref: cmp.Or(ref.Via, u.Ref), Old: cmp.Or(ref.ID, u.Old), New: u.New})
	}
	return followed, err
}

func sharedAfter(p *check.Project, updates []Update) (*tree.Tree, error) {
	commit, _ := p.Repo.Resolve(share.Ref)
	if i := slices.IndexFunc(updates, func(u Update) bool { return u.Ref == share.Ref }); i >= 0 {
		commit = updates[i].New
		objection, err := share.Objection(p.Repo, commit, time.Now())
		if err != nil {
			return nil, err
		}
		if objection != "" {
			return nil, problem.Refusef("%s", objection).
				WithNext("update it only with %s", gate.Invocation("evidence", "push"))
		}
	}
	if commit == "" {
		return p.Trees.Empty(), nil
	}
	return p.Trees.Commit(commit)
}

// keepsTarget refuses an update that would take the policy from the target.
func keepsTarget(repo *git.Repo, onto target.Target, u Update) error {
	const next = "to change the target, run git config " + target.Setting + " BRANCH on the server"
	branch, isBranch := strings.CutPrefix(u.Ref, git.Branches)
	switch {
	case !isBranch || onto.Name == "":
	case branch == onto.Name && isNone(u.New):
		return problem.Refusef("it is the target, and holds the policy, so it cannot be deleted").
			WithNext("%s", next)
	case branch == onto.Name && !isNone(u.Old) && !target.Contains(repo, u.New, u.Old):
		return problem.Refusef("it is the target, and this push would drop commits from it, " +
			"with any tightening of the contracts that they made").
			WithNext("undo them with git revert; " +
				"to rewrite history, push it to another branch and run git update-ref on the server")
	case onto.DisplacedBy(repo, branch):
		return problem.Refusef("it would take the place of %s as the target", onto.Name).
			WithNext("%s", next)
	}
	return nil
}

func receive(ctx context.Context, p *check.Project, onto target.Target, u Update) (gate.Decision, error) {
	push, err := examine(p, onto, "", u)
	if err != nil {
		return gate.Decision{}, err
	}
	if len(push.Policy.Trust) == 0 {
		const cause = "the server needs policy.trust in the target's %s, to know whose receipts count"
		const next = "add a key with %s; " +
			"if the target has a contract already, push that while the server's hook is uninstalled"
		return gate.Decision{}, problem.Refusef(cause, contracts.EvidenceFile).
			WithNext(next, gate.Invocation("evidence", "trust", "--add"))
	}
	decision, err := push.decide(func() (gate.Decision, error) {
		return push.Decide(ctx, gate.Mode{AnyEnvironment: true, AllowPending: !push.onTarget})
	})
	if slices.ContainsFunc(decision.Providers, lacksReceipt) {
		decision.Findings = append(decision.Findings, contracts.Finding{
			Level: contracts.Notice, Code: "shared-receipts-only",
			Message: "the server sees only the receipts that were shared with it",
			Next:    gate.Invocation("evidence", "push") + ", once they are made",
		})
	}
	return decision, err
}

func lacksReceipt(p gate.ProviderState) bool {
	return p.Blocks() && (p.Status == providers.Missing || p.Status == providers.Stale)
}
