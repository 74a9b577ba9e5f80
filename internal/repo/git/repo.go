// Package git runs the git command, the authority on a repository. It remembers
// git's answers for as long as the files behind them are unchanged, so that a
// warm run starts no process and still gets only what git would say.
package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"claude-foundation/internal/files/disk"
)

// ErrNotRepository means that a folder belongs to no git repository.
var ErrNotRepository = errors.New("not a git repository")

// Repo is one repository, seen from one folder. Its paths are absolute, and it
// is safe for concurrent use.
type Repo struct {
	WorkTree     string // "" if bare
	GitDir       string
	CommonDir    string // shared by linked worktrees
	Prefix       string // the opened folder from the root, in slash form: "" or "a/b"
	ObjectFormat string // "sha1" or "sha256"

	env      []string
	memoPath string // "" if answers are not to be saved

	mu   sync.Mutex
	memo memo
	// steady counts the callers of Steady, and checked is true once the memo has been checked for them.
	steady  int
	checked bool
}

// Open finds the repository of dir as git does, heeding a hook's variables.
func Open(dir string) (*Repo, error) { return open(dir, os.Environ()) }

// OpenOther is Open for a repository other than the one a hook runs in, such as a submodule.
func OpenOther(dir string) (*Repo, error) { return open(dir, WithoutLocation(os.Environ())) }

// OpenGitFolder opens a git folder as if it were bare, whatever work tree it names.
func OpenGitFolder(dir string) (*Repo, error) {
	// Git insists on entering a work tree, so it is given a folder that exists.
	r, err := open(dir, append(WithoutLocation(os.Environ()), "GIT_DIR="+dir, "GIT_WORK_TREE="+filepath.Dir(dir)))
	if err != nil {
		return nil, err
	}
	r.WorkTree, r.Prefix = "", ""
	return r, nil
}

func open(dir string, env []string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	r := &Repo{env: env}
	gitDir := guessGitDir(dir, getenv(env, "GIT_DIR"))
	if gitDir != "" && getenv(env, "GIT_QUARANTINE_PATH") == "" {
		r.memoPath = memoPath(gitDir, dir, env)
		r.memo = loadMemo(r.memoPath)
	}
	if !r.memo.config.current() || r.locate(dir, r.memo.location) != nil {
		r.memo = memo{}
		r.memo.location, err = r.discover(dir)
		if err != nil {
			return nil, err
		}
		if err := r.locate(dir, r.memo.location); err != nil {
			return nil, err
		}
		if !sameFile(gitDir, r.GitDir) {
			r.memoPath = ""
		}
	}
	r.env = withTrueHistory(pinLocation(env, dir, r), r.GitDir)
	if r.memo.config.digest == "" {
		err = r.refreshConfig()
	}
	return r, err
}

func (r *Repo) discover(dir string) (string, error) {
	cmd := r.Command("rev-parse", "--show-object-format",
		"--path-format=absolute", "--git-dir", "--git-common-dir", "--show-cdup")
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	out, err := Output(cmd)
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Stderr, "not a git repository") {
		return "", fmt.Errorf("%s: %w", dir, ErrNotRepository)
	}
	return string(out), err
}

// locate fills in the paths from the output of discover.
func (r *Repo) locate(dir, location string) error {
	lines := strings.Split(strings.TrimSuffix(location, "\n"), "\n")
	if len(lines) < 3 || len(lines) > 4 || !filepath.IsAbs(lines[1]) {
		return fmt.Errorf("cannot locate the repository of %q: "+
			"git 2.31 or later is needed, and a path with no line break", dir)
	}
	r.ObjectFormat, r.GitDir, r.CommonDir = lines[0], filepath.Clean(lines[1]), filepath.Clean(lines[2])
	// In a receive hook, git takes the git folder itself for the work tree.
	if len(lines) == 4 && resolve(dir, lines[3]) != r.GitDir {
		r.WorkTree = resolve(dir, lines[3])
		if prefix, err := filepath.Rel(r.WorkTree, dir); err == nil && prefix != "." && filepath.IsLocal(prefix) {
			r.Prefix = filepath.ToSlash(prefix)
		}
	}
	return nil
}

// guessGitDir says where to look for the memo of dir. The guess is never the
// answer: a memo is saved there only after git has agreed with it.
func guessGitDir(dir, named string) string {
	if named != "" {
		return followGitFile(resolve(dir, named))
	}
	for ; ; dir = filepath.Dir(dir) {
		if dotGit := filepath.Join(dir, ".git"); disk.Has(dotGit) {
			return followGitFile(dotGit)
		}
		if disk.Has(filepath.Join(dir, "HEAD")) && disk.Has(filepath.Join(dir, "objects")) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func followGitFile(path string) string {
	text, _ := os.ReadFile(path)
	if target, ok := strings.CutPrefix(string(text), "gitdir: "); ok {
		return resolve(filepath.Dir(path), strings.TrimRight(target, "\r\n"))
	}
	return path
}

// Home is the folder for the tool's own files, shared by linked worktrees.
func (r *Repo) Home() string { return filepath.Join(r.CommonDir, homeName) }

// CacheDir is the folder for this worktree's files that only save time.
func (r *Repo) CacheDir() string { return cacheDir(r.GitDir) }

// IndexFile is the path of git's index.
func (r *Repo) IndexFile() string {
	if path := getenv(r.env, "GIT_INDEX_FILE"); path != "" {
		return path
	}
	return filepath.Join(r.GitDir, "index")
}

const homeName = "claude-foundation"

func cacheDir(gitDir string) string { return filepath.Join(gitDir, homeName, "cache") }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
