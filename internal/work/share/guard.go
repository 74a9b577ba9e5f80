package share

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/git"
)

// clockSlack lets a machine whose clock is ahead age receipts out.
const clockSlack = day

// Objection says why a server should not let the ref move from where it is to an
// object, or is empty. An update may add only receipts and their artifacts, and
// drop only junk and whole contents that have expired.
func Objection(repo *git.Repo, to string, now time.Time) (string, error) {
	from := commitAt(repo, Ref)
	if commitAt(repo, to) != to {
		return "it must stay, and name a commit", nil
	}
	changed, err := compare(repo, from, to)
	if errors.Is(err, errUnreadable) {
		return err.Error(), nil
	}
	if err != nil {
		return "", err
	}
	junk, err := read(repo, changed.added, func(file) error { return nil })
	if err != nil || junk > 0 {
		return "it adds files that are not whole receipts or artifacts", err
	}
	if from == "" {
		return "", nil
	}
	// A second folder of one name would hide the first.
	if twice, err := anyExists(repo, from, changed.newFolders); err != nil || twice {
		return "its tree names a folder twice", err
	}
	return objectionToLoss(repo, to, changed.removed, now)
}

func objectionToLoss(repo *git.Repo, to string, removed []entry, now time.Time) (string, error) {
	newest, folders := ages{}, map[receipt.Key]string{}
	_, err := read(repo, removed, func(f file) error {
		newest.note(f.key(), f.record)
		if f.record != nil {
			folders[f.key()] = store.Folder(f.key())
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	for key := range folders {
		if newest.live(key, now.Add(clockSlack-Retention), nil) {
			return fmt.Sprintf("it drops receipts that are less than %d days old", Retention/day), nil
		}
	}
	if partly, err := anyExists(repo, to, slices.Collect(maps.Values(folders))); err != nil || partly {
		return "it drops some of the results for one content, and keeps others", err
	}
	return "", nil
}

func anyExists(repo *git.Repo, commit string, paths []string) (exists bool, err error) {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = commit + ":" + path
	}
	err = catFile(repo, "--batch-check", names, func(object, io.Reader) error {
		exists = true
		return nil
	})
	return exists, err
}
