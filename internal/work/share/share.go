// Package share carries receipts through a ref on a git remote. Pushes from many
// machines merge without loss, and nothing read from the ref is believed: a file
// counts only under the name that its own bytes give it. Whose signatures count
// is for the gate to say.
package share

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"time"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/git"
)

// Ref holds the shared receipts. Its tree is a [store.Records].
const Ref = "refs/claude-foundation/receipts"

const (
	day = 24 * time.Hour
	// Retention is how long a content stays shared after its newest result.
	Retention = 60 * day
)

// Remote is the receipts of one git remote, as this clone sees them.
type Remote struct {
	Repo  *git.Repo
	Store *store.Store
	// Name is a remote's name or address.
	Name string
}

// Transfer is what a push or a fetch did.
type Transfer struct {
	Remote string `json:"remote"`
	// Shared is false if the remote has no receipts ref.
	Shared   bool `json:"shared"`
	Received int  `json:"received"`
	Sent     int  `json:"sent"`
	// Artifacts counts the logs and other files that were sent.
	Artifacts int `json:"artifacts"`
	// Expired counts the receipts that aged out of the ref.
	Expired int `json:"expired"`
	// Junk counts what the ref held that is no receipt or artifact. A push removes it.
	Junk int `json:"junk"`
	// Unshared names the providers in use that run in the work tree.
	Unshared []string `json:"unshared,omitempty"`
	// TooLarge names what was left out for its size.
	TooLarge []string `json:"tooLarge,omitempty"`
}

// id is safe in a ref's or a file's name, whatever the remote is called.
func (r Remote) id() string { return receipt.Sum("remote", r.Name).Short() }

// mirror is this clone's copy of the remote's ref.
func (r Remote) mirror() string { return "refs/claude-foundation/remotes/" + r.id() + "/receipts" }

// bookmarks holds, for each remote, the last commit whose files are all in the store.
func bookmarks(repo *git.Repo) string { return filepath.Join(repo.Home(), "fetched") }

func (r Remote) lock(ctx context.Context) (release func(), err error) {
	return r.Store.Acquire(ctx, nil, store.Writing, store.Lock{Name: "share"})
}

// Pause waits a random time, so that those who lost a race for a ref do not all try again at once.
func Pause(ctx context.Context, attempt int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(20*time.Millisecond + rand.N(time.Duration(attempt)*100*time.Millisecond)):
		return nil
	}
}
