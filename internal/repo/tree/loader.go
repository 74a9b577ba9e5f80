package tree

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/repo/git"
)

// maxCachedObject is the size above which an object is read from git every time.
const maxCachedObject = 1 << 20

// Loader reads and makes the trees of one repository. It is safe for concurrent use.
type Loader struct {
	repo    *git.Repo
	catFile *git.Batch
	cached  *packCache // objects read from git, and the outcomes of costly selections
	kept    *packCache // folders that git lacks

	commits    sync.Map // full id → *Tree
	nodes      sync.Map // ID → *node, as stored
	selections sync.Map // cacheKey → ID, zero if nothing was selected

	workMu sync.Mutex
	work   *workState
}

// NewLoader returns the loader of a repository. It touches nothing until it is used.
func NewLoader(repo *git.Repo) *Loader {
	return &Loader{
		repo:    repo,
		catFile: repo.Batch(nil, "cat-file", "--batch"),
		cached:  &packCache{dir: filepath.Join(repo.Home(), "cache", "objects")},
		kept:    &packCache{dir: filepath.Join(repo.Home(), "trees")},
	}
}

// Close saves what was kept and cached, as far as the disk allows, and ends git's processes.
func (l *Loader) Close() error {
	l.catFile.Close()
	l.cached.close()
	l.kept.close()
	return nil
}

// Empty returns the tree with no files.
func (l *Loader) Empty() *Tree {
	return &Tree{l, &node{l.hash("tree", nil), func() ([]child, error) { return nil, nil }}}
}

// Commit returns the tree of a commit, tag or tree, given its full id. Folders are read as they are needed.
func (l *Loader) Commit(commitOrTreeID string) (*Tree, error) {
	if t, known := l.commits.Load(commitOrTreeID); known {
		return t.(*Tree), nil
	}
	t, err := l.readCommit(commitOrTreeID)
	if err == nil {
		l.commits.Store(commitOrTreeID, t)
	}
	return t, err
}

func (l *Loader) readCommit(commitOrTreeID string) (*Tree, error) {
	id, err := parseID(commitOrTreeID)
	if err != nil {
		return nil, err
	}
	kind, content, err := l.object(id)
	if err != nil {
		return nil, err
	}
	if kind == "commit" || kind == "tag" { // each names what it holds on its first line
		line, _, _ := strings.Cut(string(content), "\n")
		_, inner, _ := strings.Cut(line, " ")
		return l.Commit(inner)
	}
	return l.storedTree(id)
}

func (l *Loader) storedTree(id ID) (*Tree, error) {
	root := l.storedNode(id)
	if _, err := root.children(); err != nil {
		l.nodes.Delete(id) // it may yet be kept or fetched
		return nil, err
	}
	return &Tree{l, root}, nil
}

func (l *Loader) storedNode(id ID) *node {
	n, ok := l.nodes.Load(id)
	if !ok {
		n, _ = l.nodes.LoadOrStore(id, lazyNode(id, func() ([]child, error) { return l.readFolder(id) }))
	}
	return n.(*node)
}

func (l *Loader) readFolder(id ID) ([]child, error) {
	kind, content, err := l.object(id)
	if err != nil {
		return nil, err
	}
	if kind != "tree" {
		return nil, fmt.Errorf("object %s is a %s, not a tree", id, kind)
	}
	entries, err := decode(content, int(id.size))
	if err != nil {
		return nil, fmt.Errorf("tree %s: %w", id, err)
	}
	children := make([]child, len(entries))
	for i, entry := range entries {
		children[i].Entry = entry
		if entry.Mode == filemode.Dir {
			children[i].node = l.storedNode(entry.ID)
		}
	}
	return children, nil
}

// object returns an object's kind and content, which the caller may not change.
func (l *Loader) object(id ID) (kind string, content []byte, err error) {
	if value, ok := l.cached.get(id.sum); ok {
		kind, content = splitObject(value)
		return kind, content, nil
	}
	if content, ok := l.kept.get(id.sum); ok || id == l.Empty().ID() {
		return "tree", content, nil
	}
	var value []byte
	err = l.catFile.Exchange(id.String()+"\n", func(r *bufio.Reader) (err error) {
		value, err = readObject(r)
		return err
	})
	if err != nil {
		return "", nil, fmt.Errorf("cannot read object %s: %w", id, err)
	}
	if len(value) <= maxCachedObject {
		l.cached.put(id.sum, value)
	}
	kind, content = splitObject(value)
	return kind, content, nil
}

// readObject reads one reply of cat-file --batch as the kind, a space and the content.
func readObject(r *bufio.Reader) ([]byte, error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil, errMissing
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return nil, err
	}
	if size > maxFileSize && fields[1] != "tree" {
		return nil, errTooLarge
	}
	value := make([]byte, len(fields[1])+1+size+1)
	_, err = io.ReadFull(r, value[copy(value, fields[1]+" "):])
	return value[:len(value)-1], err
}

func splitObject(value []byte) (kind string, content []byte) {
	kind, _, _ = strings.Cut(string(value[:min(len(value), len("commit "))]), " ")
	return kind, value[min(len(value), len(kind)+1):]
}
