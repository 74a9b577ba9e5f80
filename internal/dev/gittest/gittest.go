// Package gittest makes real repositories for tests, cut off from the
// configuration of whoever runs them.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/repo/git"
)

// Repo is a repository in a temporary folder. Its methods fail the test on any error.
type Repo struct {
	Dir string
	t   testing.TB
}

// isolate sets variables for the whole process, so that tests can run in parallel.
// The format of refs stays, since `make test-git` chooses it.
var isolate = sync.OnceFunc(func() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") && name != "GIT_DEFAULT_REF_FORMAT" {
			os.Unsetenv(name)
		}
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		os.Setenv("GIT_"+role+"_NAME", "author")
		os.Setenv("GIT_"+role+"_EMAIL", "author@example.com")
	}
})

// New makes an empty repository on the branch main, passing flags to git init.
func New(t testing.TB, flags ...string) *Repo {
	t.Helper()
	r := At(t, t.TempDir())
	r.Git(append([]string{"init", "--quiet", "--initial-branch=main"}, flags...)...)
	return r
}

// At returns the repository in an existing folder, such as a linked worktree.
func At(t testing.TB, dir string) *Repo {
	t.Helper()
	isolate()
	dir, err := filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	return &Repo{Dir: dir, t: t}
}

// Clone clones the repository as if over a network, passing flags to git clone.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := At(r.t, r.t.TempDir())
	clone.Git(append(append([]string{"clone", "--quiet", "--no-local"}, flags...), r.Dir, ".")...)
	return clone
}

// Git runs git and returns its output, less the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	out, err := git.Output(cmd)
	require.NoError(r.t, err)
	return strings.TrimSuffix(string(out), "\n")
}

// Path returns the place on disk of a slash-separated path.
func (r *Repo) Path(path string) string { return filepath.Join(r.Dir, filepath.FromSlash(path)) }

// Write writes a file, making its folders.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(path)), 0o755))
	require.NoError(r.t, os.WriteFile(r.Path(path), []byte(content), 0o644))
}

// Remove deletes a file or a folder.
func (r *Repo) Remove(path string) {
	r.t.Helper()
	require.NoError(r.t, os.RemoveAll(r.Path(path)))
}

// Commit commits the whole work tree and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Open opens the repository until the test ends.
func (r *Repo) Open() *git.Repo {
	r.t.Helper()
	repo, err := git.Open(r.Dir)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, repo.Close()) })
	return repo
}

// Started returns the git commands that do ran. The test cannot be a parallel one.
func Started(t testing.TB, do func()) []string {
	t.Helper()
	trace := filepath.Join(t.TempDir(), "trace")
	t.Setenv("GIT_TRACE", trace)
	do()
	t.Setenv("GIT_TRACE", "0")
	text, _ := os.ReadFile(trace) // absent if git never ran
	var commands []string
	for line := range strings.Lines(string(text)) {
		if _, command, ok := strings.Cut(line, "built-in: git "); ok {
			commands = append(commands, strings.Fields(command)[0])
		}
	}
	return commands
}

// WaitOneTick waits until caches will trust the files that have just been written.
func WaitOneTick() { time.Sleep(25 * time.Millisecond) }
