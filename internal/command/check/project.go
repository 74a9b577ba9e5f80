// Package check gathers the facts about a [Subject] and asks the gate. It runs
// no provider and writes no receipt. The commands, the hooks and land differ
// only in the subject that they build and the mode that they ask in.
package check

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// Project is an open repository.
type Project struct {
	Repo  *git.Repo
	Trees *tree.Loader
	Store *store.Store
	Host  *environment.Host
	Memo  *trust.Memo
	// Derived remembers what follows from runs: the states of their footprints, and verdicts on large ones.
	Derived *cachefile.Table
	// Records is where receipts are looked up. A server points it at the shared ref.
	Records store.Records

	mu     sync.Mutex
	others map[string]*Project
}

// Open opens the repository that holds a folder.
func Open(dir string) (*Project, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	return newProject(repo), nil
}

func newProject(repo *git.Repo) *Project {
	local := store.At(repo.Home())
	cache := filepath.Join(repo.Home(), "cache")
	return &Project{
		Repo:    repo,
		Trees:   tree.NewLoader(repo),
		Store:   local,
		Records: local.Records(),
		Host:    environment.NewHost(os.Environ(), repo.WorkTree, cache),
		Memo:    trust.NewMemo(filepath.Join(cache, "signatures")),
		Derived: cachefile.NewTable(filepath.Join(cache, "derived")),
		others:  map[string]*Project{},
	}
}

// Close saves what was learnt for the next run. A cache that cannot be saved costs only time.
func (p *Project) Close() {
	for _, other := range p.others {
		other.Close()
	}
	p.Memo.Close()
	p.Derived.Close()
	_ = errors.Join(p.Host.Close(), p.Trees.Close(), p.Repo.Close())
}

// OtherRepository reads the work tree of another checkout, by its path from this one.
func (p *Project) OtherRepository(path string) (*tree.Tree, error) {
	if p.Repo.WorkTree == "" {
		return nil, errors.New("a bare repository has no checkouts beside it")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.others[path] == nil {
		repo, err := git.OpenOther(filepath.Join(p.Repo.WorkTree, path))
		if err != nil {
			return nil, err
		}
		if repo.Prefix != "" {
			return nil, fmt.Errorf("%s is not the root of a repository", path)
		}
		p.others[path] = newProject(repo)
	}
	snapshot, err := p.others[path].Trees.Work()
	if err != nil {
		return nil, err
	}
	return snapshot.Tree, nil
}

// User is who git says the user is, as "Name <address>".
func User(repo *git.Repo) string {
	name, address := repo.Config("user.name"), repo.Config("user.email")
	if name == "" || address == "" {
		return name + address
	}
	return name + " <" + address + ">"
}
