package tree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"claude-foundation/internal/repo/git"
)

// OpenNested opens the repository whose work tree is exactly dir, or returns nil if there is none.
func OpenNested(dir string) (*git.Repo, error) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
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
	sub.id, sub.inner, sub.sealed, sub.untracked = sub.pinned, nil, true, sub.pinned.IsZero()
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
	snapshot, err := loader.Work()
	if err != nil {
		return ID{}, nil, err
	}
	head, err := repo.ResolveIfAny("HEAD")
	if err != nil {
		return ID{}, nil, err
	}
	if head != "" {
		committed, err := loader.Commit(head)
		if err != nil {
			return ID{}, nil, err
		}
		if committed.Hash() == snapshot.Tree.Hash() {
			id, err := parseID(head)
			return id, snapshot, err
		}
	}
	return s.loader.hash("edited-submodule", []byte(head+" "+snapshot.Tree.Hash())), snapshot, nil
}
