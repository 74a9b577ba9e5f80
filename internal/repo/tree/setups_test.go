package tree

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
)

func TestAgreesWithGitHoweverItIsSetUp(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*testing.T, *gittest.Repo){
		"split index": func(_ *testing.T, r *gittest.Repo) { r.Git("update-index", "--split-index", "--index-version=4") },
		"odd names": func(_ *testing.T, r *gittest.Repo) {
			for _, name := range []string{"a b", " lead", "new\nline", "[*]?", "-dash", ":(top)magic", "\xff\xfe/é", `back\slash`, "tab\there"} {
				r.Write(name, name)
			}
		},
		"autocrlf": func(_ *testing.T, r *gittest.Repo) {
			r.Git("config", "core.autocrlf", "true")
			r.Write("a/b", "text\r\n")
			r.Write("binary", "\x00\r\n")
		},
		"committed with CRLF": func(_ *testing.T, r *gittest.Repo) {
			r.Write("dos", "one\r\n")
			r.Commit("dos")
			r.Write(".gitattributes", "* text=auto\n")
			r.Write("dos", "one\r\ntwo\r\n")
		},
		"filter, ident and encoding": func(_ *testing.T, r *gittest.Repo) {
			r.Git("config", "filter.shout.clean", "tr a-z A-Z")
			r.Write(".git/info/attributes", "*.up filter=shout\n*.c ident\n*.txt working-tree-encoding=UTF-16LE\n")
			r.Write("x.up", "quiet")
			r.Write("x.c", "$Id: old $")
			r.Write("x.txt", "h\x00i\x00")
		},
		"LFS": func(t *testing.T, r *gittest.Repo) {
			if _, err := exec.LookPath("git-lfs"); err != nil {
				t.Skip("git-lfs is not installed")
			}
			r.Git("lfs", "install", "--local")
			r.Git("lfs", "track", "*.bin")
			r.Write("model.bin", "weights")
		},
		"no file modes or links": func(t *testing.T, r *gittest.Repo) {
			require.NoError(t, os.Symlink("top", r.Path("link")))
			r.Git("config", "core.fileMode", "false")
			r.Git("update-index", "--chmod=+x", "a/b")
			r.Commit("modes")
			r.Git("config", "core.symlinks", "false")
			r.Remove("link")
			r.Write("link", "a/b")
			require.NoError(t, os.Chmod(r.Path("top"), 0o755))
		},
		"global excludes": func(t *testing.T, r *gittest.Repo) {
			r.Git("config", "core.excludesFile", r.Path(".git/mine"))
			r.Write("notes", "x")
			agrees(t, r)
			r.Write(".git/mine", "notes\n")
		},
		"an ignore file that ignores itself": func(t *testing.T, r *gittest.Repo) {
			r.Write("env/.gitignore", "*\n")
			r.Write("env/lib/x", "x")
			agrees(t, r)
			r.Write("env/.gitignore", ".gitignore\n")
		},
		"merge in progress": func(t *testing.T, r *gittest.Repo) {
			r.Git("switch", "--create", "other")
			r.Write("top", "theirs")
			r.Commit("theirs")
			r.Git("switch", "main")
			r.Write("top", "ours")
			r.Commit("ours")
			_, err := r.Open().Run("merge", "other")
			require.Error(t, err)
		},
		"conflict over a CRLF file that we deleted": func(t *testing.T, r *gittest.Repo) {
			r.Write("dos", "one\r\n")
			r.Commit("dos")
			r.Write(".git/info/attributes", "* text=auto\n")
			r.Git("switch", "--create", "other")
			r.Write("dos", "theirs\r\n")
			r.Commit("edit")
			r.Git("switch", "main")
			r.Remove("dos")
			r.Commit("delete")
			_, err := r.Open().Run("merge", "other")
			require.Error(t, err)
		},
		"intent to add": func(_ *testing.T, r *gittest.Repo) {
			r.Write("soon", "content")
			r.Git("add", "--intent-to-add", "soon")
		},
		"nested repository": func(t *testing.T, r *gittest.Repo) {
			r.Write("nested/file", "x")
			r.Write("nested/.git/not-yet", "")
			agrees(t, r)
			r.Git("init", "nested")
			gittest.At(t, r.Path("nested")).Commit("start")
		},
		"repository inside a tracked folder": func(_ *testing.T, r *gittest.Repo) { r.Git("init", "a") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := withFiles(t, "a/b", "top")
			agrees(t, r)
			change(t, r)
			agrees(t, r)
		})
	}
}

func TestOtherCopiesHaveTheSameHash(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a/b", "top")
	r.Git("config", "uploadpack.allowFilter", "true")
	linked := gittest.At(t, t.TempDir())
	r.Git("worktree", "add", "--detach", linked.Dir)
	want := work(t, r.Dir).Tree.Hash()
	for _, dir := range []string{r.Path("a"), linked.Dir, r.Clone("--depth=1").Dir, r.Clone("--filter=blob:none").Dir} {
		require.Equal(t, want, work(t, dir).Tree.Hash())
	}
	_, err := forestOf(t, r.Clone("--bare")).Work()
	require.ErrorIs(t, err, ErrNoWorkTree)
}

func TestSparseCheckout(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "in/a", "out/b", "out/deep/c", "top")
	whole := agrees(t, r).Tree.ID()
	r.Git("sparse-checkout", "set", "--sparse-index", "in")
	for range 2 {
		gittest.WaitOneTick()
		sparse := work(t, r.Dir)
		require.Equal(t, []string{"out/b", "out/deep/c"}, sparse.Absent)
		require.Equal(t, []string{"in/a", "top"}, pathsOf(t, sparse.Tree))
	}
	r.Git("sparse-checkout", "disable")
	require.Equal(t, whole, work(t, r.Dir).Tree.ID())
	require.Empty(t, work(t, r.Dir).Absent)
}

func TestSubmodule(t *testing.T) {
	r := withFiles(t, "lib.txt")
	r.Git("submodule", "add", withFiles(t, "src/code").Dir, "lib")
	r.Commit("add a submodule")
	clean := agrees(t, r)
	require.Empty(t, gittest.Started(t, func() { work(t, r.Dir) }))
	require.Equal(t, clean.Tree.ID(), work(t, r.Clone().Dir).Tree.ID(), "uninitialised")
	require.Equal(t, []string{"lib"}, pathsOf(t, must(clean.Tree.Select(Selection{Include: []string{"lib/src/*"}, Exclude: []string{"lib/docs"}}))(t)))
	require.True(t, must(clean.Tree.Matches("lib/src"))(t))

	seen := map[ID]bool{clean.Tree.ID(): true}
	for _, content := range []string{"one", "two"} {
		r.Write("lib/src/code", content)
		seen[work(t, r.Dir).Tree.ID()] = true
	}
	require.Len(t, seen, 3)
	inner := gittest.At(t, r.Path("lib"))
	inner.Git("restore", ".")
	restored := work(t, r.Dir)
	require.Equal(t, clean.Tree.ID(), restored.Tree.ID())
	require.Equal(t, []string{"lib"}, restored.TouchedSince(clean))
	inner.Commit("move")
	require.NotEqual(t, clean.Tree.ID(), agrees(t, r).Tree.ID())
}
