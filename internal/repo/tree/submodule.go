package tree

import (
	"errors"
	"fmt"
	"path/filepath"

	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/git"
)

// OpenNested opens the repository whose work tree is exactly dir, or returns nil if there is none.
func OpenNested(dir string) (*git.Repo, error) {
	if !disk.Has(filepath.Join(dir, ".git")) {
		return nil, nil
	}
	repo, err := git.OpenOther(dir)
	if errors.Is(err, git.ErrNotRepository) || err == nil && (repo.Prefix != "" || repo.WorkTree == "") {
		return nil, nil
	}
	return repo, err
}

// isRepository counts one that git refuses to open, so that the refusal is reported.
func (s *scan) isRepository(path string) bool {
	repo, err := OpenNested(s.loader.diskPath(path))
	if repo != nil {
		defer repo.Close()
	}
	return repo != nil || err != nil
}

// submodule returns a submodule or nested repository with its present id.
func (s *scan) submodule(path string, listed *folder) (*folder, error) {
	sub := *listed
	sub.id, sub.hasID = sub.pinned, true
	sub.inner = nil
	sub.untracked = sub.pinned.IsZero()
	repo, err := OpenNested(s.loader.diskPath(path))
	switch {
	case repo != nil && err == nil:
		sub.id, sub.inner, err = s.identify(repo)
	case err == nil && sub.untracked:
		err = errReplaced // it has stopped being a repository
	}
	if err != nil {
		return nil, fmt.Errorf("submodule %s: %w", path, err)
	}
	return &sub, nil
}

// identify returns a repository's commit or, if its files differ from that, an id made from both.
func (s *scan) identify(repo *git.Repo) (ID, *Snapshot, error) {
	defer repo.Close()
	loader := NewLoader(repo)
	defer loader.Close()
	sub, err := loader.AsSubmodule()
	if err != nil {
		return ID{}, nil, err
	}
	if sub.isEdited {
		return sub.editedID(s.loader), sub.Snapshot, nil
	}
	id, err := parseID(sub.Head)
	return id, sub.Snapshot, err
}

// Submodule is a work tree as the repository around it sees it.
type Submodule struct {
	Snapshot *Snapshot
	Head     string // empty before the first commit

	isEdited bool
}

// AsSubmodule takes a snapshot of the work tree of a submodule.
func (l *Loader) AsSubmodule() (Submodule, error) {
	snapshot, err := l.Work()
	if err != nil {
		return Submodule{}, err
	}
	head, err := l.repo.ResolveIfAny("HEAD")
	if err != nil || head == "" {
		return Submodule{Snapshot: snapshot, isEdited: true}, err
	}
	committed, err := l.Commit(head)
	if err != nil {
		return Submodule{}, err
	}
	return Submodule{snapshot, head, committed.Hash() != snapshot.Tree.Hash()}, nil
}

// IsEditedAs reports whether id is what a snapshot of the outer repository gives the submodule with its present edits.
func (s Submodule) IsEditedAs(id ID) bool { return s.editedID(s.Snapshot.Tree.loader) == id }

func (s Submodule) editedID(l *Loader) ID {
	return l.hash("edited-submodule", []byte(s.Head+" "+s.Snapshot.Tree.Hash()))
}
