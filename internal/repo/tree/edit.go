package tree

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Without returns the tree less the files or folders at exactly these paths.
func (t *Tree) Without(paths []string) (*Tree, error) { return t.With(t.loader.Empty(), paths) }

// With returns the tree with each path as it is in from, or removed if it is absent there.
func (t *Tree) With(from *Tree, paths []string) (*Tree, error) {
	if len(paths) == 0 {
		return t, nil
	}
	root, err := t.loader.copyPaths(t.root, from.root, paths)
	if err != nil {
		return nil, err
	}
	return t.derive(root), nil
}

// WithContent returns the tree with these regular files in it. They are kept in memory, and git may lack their blobs.
func (t *Tree) WithContent(files map[string][]byte) (_ *Tree, err error) {
	for path, content := range files {
		names := strings.Split(path, "/")
		file := Entry{names[len(names)-1], filemode.Regular, t.loader.BlobID(content)}
		alone := t.loader.newNode([]child{{Entry: file, inMemory: new(string(content))}})
		for _, folder := range slices.Backward(names[:len(names)-1]) {
			alone = t.loader.newNode([]child{folderChild(folder, alone)})
		}
		t, err = t.With(t.derive(alone), []string{path})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// InMemory reports whether [Tree.WithContent] made a file.
func (t *Tree) InMemory(path string) bool {
	c, _, _ := t.lookup(path)
	return c.inMemory != nil
}

// copyPaths is With for one folder. Either node may be nil, and so may the result.
func (l *Loader) copyPaths(onto, from *node, paths []string) (*node, error) {
	whole, below := map[string]bool{}, map[string][]string{}
	for _, path := range paths {
		name, rest, _ := strings.Cut(path, "/")
		whole[name] = whole[name] || rest == ""
		below[name] = append(below[name], rest)
	}
	children, err := onto.list()
	if err != nil {
		return nil, err
	}
	children = slices.DeleteFunc(slices.Clone(children), func(c child) bool { return below[c.Name] != nil })
	for name, rest := range below {
		source, found, err := from.find(name)
		if err != nil {
			return nil, err
		}
		if whole[name] {
			if found {
				children = append(children, source)
			}
			continue
		}
		old, had, _ := onto.find(name)
		inner, err := l.copyPaths(old.node, source.node, rest)
		switch {
		case err != nil:
			return nil, err
		case inner != nil:
			children = append(children, folderChild(name, inner))
		case had && old.node == nil: // nothing was put in the file's place
			children = append(children, old)
		}
	}
	slices.SortFunc(children, gitOrder)
	return l.newNode(children), nil
}
