package tree

import (
	"crypto/sha256"
	"errors"
	"slices"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// worthRemembering is the number of entries that a selection must look at
// within a folder for its outcome to be saved for later runs.
const worthRemembering = 64

// Selection picks files by doublestar patterns. A pattern that matches a folder
// takes all of it, and one that reaches into a submodule takes the submodule.
type Selection struct {
	Include []string // nil means everything
	Exclude []string // wins over Include
	Always  []string // taken whatever Include and Exclude say
}

// Matcher returns a test of whether a file, if a tree had it, would be selected.
func (s Selection) Matcher() func(file string) bool {
	include, exclude, always := NewPatterns(s.Include...), NewPatterns(s.Exclude...), NewPatterns(s.Always...)
	return func(file string) bool {
		return (s.Include == nil || include.Match(file)) && !exclude.Match(file) || always.Match(file)
	}
}

// Select returns the tree of the selected files, without folders left empty.
func (t *Tree) Select(s Selection) (*Tree, error) {
	include, errInclude := compile(s.Include)
	exclude, errExclude := compile(s.Exclude)
	always, errAlways := compile(s.Always)
	if err := errors.Join(errInclude, errExclude, errAlways); err != nil {
		return nil, err
	}
	include.all = include.all || s.Include == nil
	walk := selector{loader: t.loader}
	children, err := walk.children(t.root, filter{include, exclude, always})
	if err != nil {
		return nil, err
	}
	return t.derive(t.loader.newNode(children)), nil
}

// filter is what is left of a Selection on entering a folder.
type filter struct{ include, exclude, always matcher }

func (f filter) enter(name string) filter {
	inner := filter{f.include.enter(name), f.exclude.enter(name), f.always.enter(name)}
	if inner.exclude.all || inner.include.none() {
		inner.include, inner.exclude = matcher{}, matcher{}
	}
	return inner
}

func (f filter) all() bool  { return f.always.all || f.include.all && f.exclude.none() }
func (f filter) none() bool { return f.always.none() && f.include.none() }

func (f filter) takes(name string) bool {
	return f.include.takes(name) && !f.exclude.takes(name) || f.always.takes(name)
}

// key names the outcome of the filter on a folder.
func (f filter) key(folder ID) cacheKey {
	text := append([]byte("select/1"), folder.raw()...)
	for _, m := range [...]matcher{f.include, f.exclude, f.always} {
		text = strconv.AppendBool(text, m.all)
		for _, s := range m.steps {
			text = append(append(strconv.AppendInt(text, int64(len(s.rest)), 10), ':'), s.rest...)
		}
	}
	return sha256.Sum256(text)
}

// unbounded reports whether the filter may look at everything below a folder.
func (f filter) unbounded() bool {
	return slices.ContainsFunc(f.include.steps, (*step).isGlobstar) ||
		slices.ContainsFunc(f.exclude.steps, (*step).isGlobstar) ||
		slices.ContainsFunc(f.always.steps, (*step).isGlobstar)
}

type selector struct {
	loader *Loader
	looked int
}

func (s *selector) children(n *node, f filter) ([]child, error) {
	children, err := n.within(f.include, f.always)
	if err != nil {
		return nil, err
	}
	s.looked += len(children)
	var selected []child
	for _, c := range children {
		switch {
		case c.node != nil:
			inner, err := s.folder(c.node, f.enter(c.Name))
			if err != nil {
				return nil, err
			}
			if inner != nil {
				selected = append(selected, folderChild(c.Name, inner))
			}
		case c.Mode == filemode.Submodule && !f.enter(c.Name).none(), f.takes(c.Name):
			selected = append(selected, c)
		}
	}
	return selected, nil
}

// folder returns what a filter selects of n, or nil. Only the id of an outcome
// is remembered, since an equal folder may have its files elsewhere.
func (s *selector) folder(n *node, f filter) (*node, error) {
	switch {
	case f.all():
		return n, nil
	case f.none():
		return nil, nil
	case !f.unbounded():
		children, err := s.children(n, f)
		return s.loader.newNode(children), err
	}
	key := f.key(n.id)
	if id, ok := s.loader.recallSelection(key); ok {
		if id.IsZero() {
			return nil, nil
		}
		return lazyNode(id, func() ([]child, error) { return (&selector{loader: s.loader}).children(n, f) }), nil
	}
	before := s.looked
	children, err := s.children(n, f)
	if err != nil {
		return nil, err
	}
	var id ID
	selected := s.loader.newNode(children)
	if selected != nil {
		id = selected.id
	}
	s.loader.selections.Store(key, id)
	if s.looked-before >= worthRemembering {
		s.loader.cached.put(key, id.raw())
	}
	return selected, nil
}

func (l *Loader) recallSelection(key cacheKey) (ID, bool) {
	if id, ok := l.selections.Load(key); ok {
		return id.(ID), true
	}
	raw, ok := l.cached.get(key)
	if ok {
		l.selections.Store(key, idOf(raw))
	}
	return idOf(raw), ok
}

// Matches reports whether a pattern selects anything.
func (t *Tree) Matches(pattern string) (bool, error) {
	m, err := compile([]string{pattern})
	if err != nil {
		return false, err
	}
	return t.root.matches(m)
}

func (n *node) matches(m matcher) (bool, error) {
	children, err := n.within(m)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(children, func(c child) bool { return m.takes(c.Name) }) {
		return true, nil
	}
	for _, c := range children {
		if c.Mode.IsFile() {
			continue
		}
		inner := m.enter(c.Name)
		if inner.none() {
			continue
		}
		if c.Mode == filemode.Submodule {
			return true, nil
		}
		if found, err := c.node.matches(inner); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// within returns at least the children that the matchers can reach. Where they
// spell out their names, the rest of a wide folder is not looked at.
func (n *node) within(matchers ...matcher) ([]child, error) {
	var named []child
	for _, m := range matchers {
		if m.all || slices.ContainsFunc(m.steps, func(s *step) bool { return !s.literal }) {
			return n.children()
		}
		for _, s := range m.steps {
			c, found, err := n.find(s.text)
			if err != nil {
				return nil, err
			}
			if found {
				named = append(named, c)
			}
		}
	}
	slices.SortFunc(named, gitOrder)
	return slices.Compact(named), nil
}
