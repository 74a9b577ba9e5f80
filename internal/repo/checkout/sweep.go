package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

var errPreparedLost = errors.New("files that setup made are gone")

// pathSet holds slash-separated paths. A folder's ends in a slash.
type pathSet map[string]bool

// add adds a path with the folders above it.
func (s pathSet) add(name string) {
	for ; name != "" && !s[name]; name, _ = path.Split(strings.TrimSuffix(name, "/")) {
		s[name] = true
	}
}

// layout is what a checkout's index holds.
type layout struct {
	paths      pathSet
	submodules []string
}

func readLayout(repo *git.Repo) (layout, error) {
	out, err := repo.Run("ls-files", "-z", "--stage")
	l := layout{paths: pathSet{}}
	for entry := range strings.SplitSeq(out, "\x00") {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000 ") {
			l.submodules = append(l.submodules, name)
			name += "/"
		}
		l.paths.add(name)
	}
	return l, err
}

// eachStray visits what lies on disk but is not in the layout, outside submodules.
func (l layout) eachStray(root string, visit func(name string) error) error {
	skipped := pathSet{".git/": true}
	for _, name := range l.submodules {
		skipped[name+"/"] = true
	}
	return filepath.WalkDir(root, func(onDisk string, entry fs.DirEntry, err error) error {
		if err != nil || onDisk == root {
			return err
		}
		name := filepath.ToSlash(onDisk[len(root)+1:])
		if entry.IsDir() {
			name += "/"
		}
		switch {
		case skipped[name]:
			return fs.SkipDir
		case l.paths[name]:
			return nil
		}
		return visit(name)
	})
}

// sweep removes what earlier runs left, and keeps what setup made.
func sweep(repo *git.Repo, staged layout) error {
	prepared, err := readPrepared(repo)
	if err != nil {
		return err
	}
	err = staged.eachStray(repo.WorkTree, func(name string) error {
		if prepared[name] {
			delete(prepared, name)
			return nil
		}
		err := removeAll(filepath.Join(repo.WorkTree, name))
		if err == nil && strings.HasSuffix(name, "/") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return err
	}
	for name := range prepared {
		if !staged.paths[name] {
			return fmt.Errorf("%w: %s", errPreparedLost, name)
		}
	}
	return nil
}

// requirePrepared fails if the tree has displaced a file that setup made, by tracking it or ceasing to ignore it.
func requirePrepared(repo *git.Repo, replaced map[string]bool) error {
	if len(replaced) == 0 {
		return nil
	}
	prepared, err := readPrepared(repo)
	for name := range replaced {
		if prepared[name] {
			return fmt.Errorf("%w: %s", errPreparedLost, name)
		}
	}
	return err
}

func preparedFile(repo *git.Repo) string { return filepath.Join(repo.GitDir, "prepared-files") }

func readPrepared(repo *git.Repo) (pathSet, error) {
	list := cachefile.Read(preparedFile(repo))
	if _, err := os.Lstat(preparedFile(repo)); list == nil && err == nil {
		return nil, errPreparedLost
	}
	prepared := pathSet{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		prepared.add(name)
	}
	return prepared, nil
}

func markPrepared(repo *git.Repo) error {
	staged, err := readLayout(repo)
	if err != nil {
		return err
	}
	trees := tree.NewLoader(repo)
	defer trees.Close()
	now, err := trees.Work()
	if err != nil {
		return err
	}
	var list strings.Builder
	err = staged.eachStray(repo.WorkTree, func(name string) error {
		_, unignored, err := now.Tree.Lookup(strings.TrimSuffix(name, "/"))
		if !unignored {
			list.WriteString(name + "\x00")
		}
		return err
	})
	if err != nil {
		return err
	}
	if !cachefile.Write(preparedFile(repo), func(w cachefile.Writer) { w.Text(list.String()) }) {
		return fmt.Errorf("cannot write %s", preparedFile(repo))
	}
	for _, name := range staged.submodules {
		inner, err := tree.OpenNested(filepath.Join(repo.WorkTree, name))
		if inner != nil && err == nil {
			err = errors.Join(markPrepared(inner), inner.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
