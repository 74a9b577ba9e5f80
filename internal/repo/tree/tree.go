// Package tree gives the work tree, commits and any selection from them one
// immutable type and one identity: a work tree has the id of the commit it would
// become. Its caches never hide an edit, and it writes nothing to git's object
// store or index.
package tree

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Entry is a file, symbolic link, submodule or folder, by its name within its folder.
type Entry struct {
	Name string
	Mode filemode.FileMode
	ID   ID
}

// Tree is an immutable tree of files. It is an fs.FS, and safe for concurrent use.
type Tree struct {
	loader *Loader
	root   *node
}

// node is a folder. Its children are in git's order, and are loaded on first use.
type node struct {
	id       ID
	children func() ([]child, error)
}

type child struct {
	Entry
	node     *node     // set for a folder
	onDisk   *diskFile // set for a file of a work tree, whose blob git may lack
	inMemory *string   // set for a file that [Tree.WithContent] made
}

func lazyNode(id ID, load func() ([]child, error)) *node {
	return &node{id, sync.OnceValues(load)}
}

// newNode makes a folder of children that are in git's order, or nil of none.
func (l *Loader) newNode(children []child) *node {
	if len(children) == 0 {
		return nil
	}
	return &node{l.hash("tree", encode(children)), func() ([]child, error) { return children, nil }}
}

func folderChild(name string, n *node) child {
	return child{Entry: Entry{name, filemode.Dir, n.id}, node: n}
}

// derive returns the tree with the given root, where nil stands for the empty one.
func (t *Tree) derive(root *node) *Tree {
	if root == nil {
		return t.loader.Empty()
	}
	return &Tree{t.loader, root}
}

// Loader returns the loader that made the tree.
func (t *Tree) Loader() *Loader { return t.loader }

// ID returns the id that git gives this tree.
func (t *Tree) ID() ID { return t.root.id }

// Hash returns the tree's identity as "sha256:<hex>". Folders enter it by their git ids.
func (t *Tree) Hash() string {
	children, _ := t.root.children() // a Tree is only ever made with its root loaded
	sum := sha256.Sum256(append([]byte("workspace/1\n"), encode(children)...))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Lookup returns the entry at a slash-separated path, following no symbolic link.
func (t *Tree) Lookup(path string) (Entry, bool, error) {
	c, ok, err := t.lookup(path)
	return c.Entry, ok, err
}

func (t *Tree) lookup(path string) (child, bool, error) {
	at := folderChild(".", t.root)
	if path == "." {
		return at, true, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		next, ok, err := at.node.find(name)
		if !ok {
			return child{}, false, err
		}
		at = next
	}
	return at, true, nil
}

// list is children for a node that may be nil.
func (n *node) list() ([]child, error) {
	if n == nil {
		return nil, nil
	}
	return n.children()
}

func (n *node) find(name string) (child, bool, error) {
	children, err := n.list()
	for _, mode := range [...]filemode.FileMode{filemode.Regular, filemode.Dir} {
		if i, ok := slices.BinarySearchFunc(children, child{Entry: Entry{Name: name, Mode: mode}}, gitOrder); ok {
			return children[i], true, nil
		}
	}
	return child{}, false, err
}

func gitOrder(a, b child) int {
	return compareNames(a.Name, a.Mode == filemode.Dir, b.Name, b.Mode == filemode.Dir)
}

// compareNames orders names as git does: a folder's as if it ended in a slash.
func compareNames(a string, aIsFolder bool, b string, bIsFolder bool) int {
	shared := min(len(a), len(b))
	next := func(name string, isFolder bool) byte {
		switch {
		case len(name) > shared:
			return name[shared]
		case isFolder:
			return '/'
		}
		return 0
	}
	return cmp.Or(strings.Compare(a[:shared], b[:shared]), cmp.Compare(next(a, aIsFolder), next(b, bIsFolder)))
}

// encode writes git's tree format. go-git's encoder is fixed to one hash function at build time.
func encode(children []child) []byte {
	data := make([]byte, 0, 64*len(children))
	for i := range children {
		data = appendEntry(data, &children[i].Entry)
	}
	return data
}

func appendEntry(data []byte, e *Entry) []byte {
	data = append(strconv.AppendUint(data, uint64(e.Mode), 8), ' ')
	return append(append(append(data, e.Name...), 0), e.ID.raw()...)
}

func decode(data []byte, idSize int) ([]Entry, error) {
	var entries []Entry
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(head), " ")
		mode, err := filemode.New(octal)
		if err != nil || len(rest) < idSize || name == "" || name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("malformed entry %q", head)
		}
		if mode == filemode.Deprecated {
			mode = filemode.Regular
		}
		entries = append(entries, Entry{name, mode, idOf(rest[:idSize])})
		data = rest[idSize:]
	}
	return entries, nil
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}
