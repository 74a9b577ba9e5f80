package share

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"claude-foundation/internal/evidence/receipt"
)

const (
	// maxAttempts is spent only on races, each of which another push has won.
	maxAttempts = 64
	// Git sends only the difference from a parent, so pushes form a chain. One
	// that is this old or this long is started anew, without what has expired.
	maxChainAge    = 14 * day
	maxChainLength = 5000
)

// Offer says what a push shares.
type Offer struct {
	// InUse are keys that are shared however old their results are.
	InUse []receipt.Key
	// Artifacts adds the logs and artifacts of the contents in use.
	Artifacts bool
	Now       time.Time
}

// Push fetches, then adds this clone's receipts to the remote's.
func (r Remote) Push(ctx context.Context, o Offer) (Transfer, error) {
	t := Transfer{Remote: r.Name}
	release, err := r.lock(ctx)
	if err != nil {
		return t, err
	}
	defer release()
	var refusal error
	var tried tip
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		at, err := r.fetch(ctx, &t)
		if err != nil {
			return t, err
		}
		if refusal != nil && at == tried {
			break
		}
		t = Transfer{Remote: t.Remote, Shared: t.Shared, Received: t.Received, Junk: t.Junk}
		commit, err := r.next(at, o, &t)
		if err != nil || commit == "" {
			return t, err
		}
		_, refusal = r.Repo.Run("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no",
			"--force-with-lease="+Ref+":"+at.id, "--", r.Name, commit+":"+Ref)
		if refusal == nil {
			t.Shared = true
			// This spares the next fetch from downloading what was just sent.
			_, err = r.Repo.Run("update-ref", r.mirror(), commit)
			return t, err
		}
		tried = at
		if err := Pause(ctx, attempt); err != nil {
			return t, err
		}
	}
	return t, fmt.Errorf("cannot push receipts to %s: %w", r.Name, refusal)
}

// next makes the commit that should follow a tip, or none if that would change nothing.
func (r Remote) next(at tip, o Offer, t *Transfer) (string, error) {
	listed, err := compare(r.Repo, "", at.commit)
	if err != nil {
		return "", err
	}
	if t.Junk > 0 || at.commit != "" && r.chainIsSpent(at.commit, o.Now) {
		return r.startAnew(listed.added, o, t)
	}
	added, err := r.outgoing(listed.added, o, t)
	if err != nil || len(added) == 0 {
		return "", err
	}
	return draft{parent: at.commit, added: added}.commit(r.Repo, o.Now)
}

func (r Remote) chainIsSpent(commit string, now time.Time) bool {
	out, _ := r.Repo.Run("rev-list", "--timestamp", "--max-count="+strconv.Itoa(maxChainLength), commit, "--")
	chain := strings.Split(out, "\n")
	seconds, _, _ := strings.Cut(chain[len(chain)-1], " ")
	started, _ := strconv.ParseInt(seconds, 10, 64)
	return len(chain) == maxChainLength || now.Sub(time.Unix(started, 0)) > maxChainAge
}

// startAnew makes a commit with no parent, no junk and no expired content.
func (r Remote) startAnew(held []entry, o Offer, t *Transfer) (string, error) {
	var sound []entry
	newest := ages{}
	_, err := read(r.Repo, held, func(f file) error {
		sound = append(sound, f.entry)
		newest.note(f.key(), f.record)
		return nil
	})
	if err != nil {
		return "", err
	}
	var d draft
	d.added, err = r.outgoing(sound, o, t)
	if err != nil {
		return "", err
	}
	for _, f := range d.added {
		newest.note(f.key(), f.record)
	}
	for _, e := range sound {
		if r.staysShared(e.key(), newest, o) {
			d.kept = append(d.kept, e)
		} else if isRecord(e.path) {
			t.Expired++
		}
	}
	return d.commit(r.Repo, o.Now)
}
