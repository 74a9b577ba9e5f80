package land

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/work/share"
)

// moveRemote moves the remote's branch, if it is still at from. The commit
// descends from that, so the lease forces nothing.
func (l *landing) moveRemote(ctx context.Context, from, commit string) error {
	_, refusal := l.Repo.Run("push", "--quiet", "--no-follow-tags", "--force-with-lease="+l.target.LocalRef()+":"+from,
		"--", l.target.Remote, commit+":"+l.target.LocalRef())
	if refusal == nil {
		return nil
	}
	if err := share.Pause(ctx, 1); err != nil {
		return err
	}
	if l.remoteMoved(from) {
		return errMoved
	}
	if failure, is := errors.AsType[*git.Error](refusal); is {
		refusal = errors.New(failure.Stderr)
	}
	return fmt.Errorf("the merge is proven, but %s did not take it:\n%w", l.target.Remote, refusal)
}

func (l *landing) remoteMoved(from string) bool {
	now, err := l.fetchTarget()
	return err == nil && now != from
}

// moveLocal moves the local branch, if it is still at from, which is empty for a branch that is yet to be made.
func (l *landing) moveLocal(ctx context.Context, from, commit string) error {
	release, err := l.Store.Acquire(ctx, nil, store.Writing, store.Lock{Name: "land"})
	if err != nil {
		return err
	}
	defer release()
	dir, err := l.targetWorktree()
	switch {
	case err != nil:
		return err
	case l.tip(l.target.LocalRef()) != from:
		return errMoved
	case dir == "":
		_, err = l.Repo.Run("update-ref", "-m", "claude-foundation land", l.target.LocalRef(), commit, from)
	default:
		err = l.fastForward(dir, commit)
	}
	if err != nil && l.tip(l.target.LocalRef()) != from {
		return errMoved
	}
	return err
}

// fastForward leaves files, index and branch to one git process, which finishes
// even if this one is killed. It refuses before it would overwrite anything.
func (l *landing) fastForward(dir, commit string) error {
	cmd := l.Repo.CommandIn(dir, "merge", "--quiet", "--ff-only",
		"--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit)
	cmd.SysProcAttr = proc.OwnGroup()
	cmd.Env = append(cmd.Env, "GIT_REFLOG_ACTION=claude-foundation land")
	_, err := git.Output(cmd)
	if failure, is := errors.AsType[*git.Error](err); is {
		why := strings.Join(strings.Fields(failure.Stderr), " ")
		return &obstacle{
			code:    "target-checked-out",
			message: fmt.Sprintf("%s is checked out in %s, which cannot be brought up to date: %s", l.target.Name, dir, why),
			next:    "commit or stash the edits there, and land again; the proof is kept",
		}
	}
	return err
}

// follow brings the local branch up to the remote's. The landing stands whether or not it can.
func (l *landing) follow(ctx context.Context, commit string) contracts.Findings {
	local := l.tip(l.target.LocalRef())
	if local == "" || local == commit {
		return contracts.Findings{}
	}
	err := errors.New("it has commits of its own")
	if target.Contains(l.Repo, commit, local) {
		err = l.moveLocal(ctx, local, commit)
		if err == nil {
			return contracts.Findings{}
		}
	}
	message := fmt.Sprintf("the local %s was left as it is: %v", l.target.Name, err)
	return contracts.Findings{notice("local-target-behind", message, "git pull, on that branch")}
}
