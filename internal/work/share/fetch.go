package share

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
)

// maxWriters is how many families are stored at once. Storing a failure waits for the disk.
const maxWriters = 16

// tip is the remote's ref at one moment.
type tip struct {
	// id is empty if there is no such ref, and commit also if it names something else.
	id, commit string
}

// Fetch brings the remote's receipts into the store. It reads only what has
// changed since the last time, and restores what is lost or damaged of the contents in use.
func (r Remote) Fetch(ctx context.Context, inUse ...receipt.Key) (Transfer, error) {
	t := Transfer{Remote: r.Name}
	release, err := r.lock(ctx)
	if err != nil {
		return t, err
	}
	defer release()
	at, err := r.fetch(ctx, &t)
	if err != nil || at.commit == "" || len(inUse) == 0 {
		return t, err
	}
	folders := make([]string, len(inUse))
	for i, key := range inUse {
		folders[i] = store.Folder(key)
	}
	held, err := compare(r.Repo, "", at.commit, folders...)
	if err == nil {
		unchecked := slices.DeleteFunc(held.added, func(e entry) bool { return r.canSkip(e, inUse) })
		_, err = r.storeEntries(ctx, unchecked, &t)
	}
	return t, err
}

// canSkip is true of a file that need not be read again: an artifact that the store has, since no verdict
// rests on one, and any other file that the store has for a content that is not in use.
func (r Remote) canSkip(e entry, inUse []receipt.Key) bool {
	if digest, named := strings.CutSuffix(path.Base(e.path), artifactSuffix); named {
		return r.Store.ArtifactFile(receipt.Artifact{SHA256: receipt.Digest(digest)}) != ""
	}
	_, err := fs.Stat(r.Store.Records(), e.path)
	return err == nil && !slices.Contains(inUse, e.key())
}

// Forget makes the next fetch read the whole ref, as it must once the store has lost receipts.
func Forget(repo *git.Repo) error { return os.RemoveAll(bookmarks(repo)) }

func (r Remote) fetch(ctx context.Context, t *Transfer) (at tip, err error) {
	// With a pattern, a remote that has no such ref is no error.
	_, err = r.Repo.Run("fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-filter",
		"--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=",
		"--", r.Name, "+"+Ref+"*:"+r.mirror()+"*")
	if err != nil {
		return at, fmt.Errorf("cannot fetch receipts from %s: %w", r.Name, err)
	}
	at.id, _ = r.Repo.Run("rev-parse", "--verify", "--quiet", r.mirror())
	t.Shared = at.id != ""
	t.Junk = 0
	if !t.Shared {
		return at, nil
	}
	at.commit = commitAt(r.Repo, at.id)
	if at.commit == "" {
		t.Junk = 1
		return at, nil
	}
	err = r.take(ctx, at.commit, t)
	if errors.Is(err, errUnreadable) {
		err = problem.Errorf("%w", err).
			WithNext("delete it with git push %s :%s, and have each clone push its receipts again", r.Name, Ref)
	}
	return at, err
}

// take copies what is new in a commit into the store.
func (r Remote) take(ctx context.Context, commit string, t *Transfer) error {
	bookmark := filepath.Join(bookmarks(r.Repo), r.id())
	last, _ := os.ReadFile(bookmark)
	if string(last) == commit {
		return nil
	}
	changed, err := compare(r.Repo, commitAt(r.Repo, string(last)), commit)
	if err != nil {
		return err
	}
	t.Junk, err = r.storeEntries(ctx, changed.added, t)
	if err != nil || t.Junk > 0 {
		// The bookmark stays, so that the next push finds the junk again and removes it.
		return err
	}
	return atomicfile.Rewrite(bookmark, []byte(commit))
}

// storeEntries stores the entries that the store lacks or has damaged, and counts the junk.
func (r Remote) storeEntries(ctx context.Context, entries []entry, t *Transfer) (junk int, err error) {
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(maxWriters)
	write := func(content []file) { writers.Go(func() error { return r.put(content) }) }
	var content []file
	junk, err = read(r.Repo, entries, func(f file) (err error) {
		stored, _ := fs.ReadFile(r.Store.Records(), f.path)
		switch {
		case isArtifact(f.path):
			_, err = r.Store.Keep(f.path, bytes.NewReader(f.data))
		case bytes.Equal(stored, f.data):
		case f.record == nil:
			// Several families may have this part, so it can come amid another's records.
			err = r.Store.PutPart(f.key(), f.data)
		default:
			if len(content) > 0 && familyOf(content[0].key()) != familyOf(f.key()) {
				write(content)
				content = nil
			}
			content = append(content, f)
			t.Received++
		}
		return errors.Join(err, ctx.Err())
	})
	if err == nil {
		write(content)
	}
	return junk, cmp.Or(writers.Wait(), err)
}

// familyOf is the same for all the keys whose records can overrule one another.
func familyOf(key receipt.Key) string {
	if key.OfRuns() {
		return path.Dir(path.Dir(string(key)))
	}
	return string(key)
}

// put stores one family's failures, and then its passes, so that a fetch that
// is cut short never leaves a pass without the failure that came after it.
func (r Remote) put(family []file) error {
	for _, passed := range []bool{false, true} {
		for _, f := range family {
			if f.record.Passed() != passed {
				continue
			}
			if _, err := r.Store.Put(f.key(), f.data, passed); err != nil {
				return err
			}
		}
	}
	return nil
}
