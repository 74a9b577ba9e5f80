package tree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/repo/git"
)

func forestOf(t testing.TB, r *gittest.Repo) *Loader {
	f := NewLoader(r.Open())
	t.Cleanup(func() { f.Close() })
	return f
}

// run stands for one run of the program: nothing but the disk outlives it.
func run(t require.TestingT, dir string, use func(*Loader)) {
	repo, err := git.Open(dir)
	require.NoError(t, err)
	defer repo.Close()
	f := NewLoader(repo)
	defer f.Close()
	use(f)
}

func work(t require.TestingT, dir string) (snapshot *Snapshot) {
	run(t, dir, func(f *Loader) { snapshot = must(f.Work())(t) })
	return snapshot
}

func must[T any](value T, err error) func(require.TestingT) T {
	return func(t require.TestingT) T {
		require.NoError(t, err)
		return value
	}
}

// wouldCommit asks git, through a copy of the index that has no stat data or flags to mislead it.
func wouldCommit(t require.TestingT, dir string) string {
	repo := must(git.Open(dir))(t)
	scratch := filepath.Join(repo.GitDir, "oracle")
	defer os.Remove(scratch)
	var out []byte
	staged := must(repo.Run("ls-files", "-z", "--stage"))(t)
	for _, args := range [][]string{{"update-index", "-z", "--index-info"}, {"add", "--all"}, {"write-tree"}} {
		cmd := repo.Command(args...)
		cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_INDEX_FILE="+scratch), strings.NewReader(staged)
		out = must(git.Output(cmd))(t)
	}
	return strings.TrimSpace(string(out))
}

// agrees holds the work tree against git, then leaves a warm cache behind.
func agrees(t *testing.T, r *gittest.Repo) *Snapshot {
	t.Helper()
	first := work(t, r.Dir)
	want := wouldCommit(t, r.Dir)
	require.Equal(t, want, first.Tree.ID().String())
	gittest.WaitOneTick()
	warm := work(t, r.Dir)
	require.Equal(t, want, warm.Tree.ID().String())
	return warm
}

func withFiles(t testing.TB, paths ...string) *gittest.Repo {
	r := gittest.New(t)
	for _, path := range paths {
		r.Write(path, "content of "+path+"\n")
	}
	r.Commit("start")
	return r
}

func pathsOf(t require.TestingT, tree *Tree) []string {
	var paths []string
	for _, change := range must(Diff(tree.loader.Empty(), tree))(t) {
		paths = append(paths, change.Path)
	}
	return paths
}
