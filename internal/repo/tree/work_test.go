package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
)

func TestWorkTreeHasTheIdentityOfItsCommit(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a.txt", "a/b", "a-b/c", "a/d/e")
	agrees(t, r)
	r.Write("a/b", "edited\r\n")
	r.Write("new/file", "new")
	r.Write(".gitattributes", "* text=auto\n")
	snapshot := agrees(t, r)
	require.Equal(t, []string{".gitattributes", "new/file"}, snapshot.Untracked)
	commit := must(forestOf(t, r).Commit(r.Commit("edit")))(t)
	require.Equal(t, commit.Hash(), snapshot.Tree.Hash())
	require.Equal(t, pathsOf(t, commit), pathsOf(t, snapshot.Tree))
	require.Empty(t, agrees(t, r).Untracked)
}

// disguisedEdit changes a file's first byte, and keeps its size, inode and modification time.
func disguisedEdit(t require.TestingT, path string) {
	info, content := must(os.Stat(path))(t), must(os.ReadFile(path))(t)
	content[0] ^= 1
	require.NoError(t, os.WriteFile(path, content, 0o644))
	require.NoError(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func TestEditsThatGitStatusMisses(t *testing.T) {
	t.Parallel()
	for _, warm := range []bool{false, true} {
		r := withFiles(t, "assumed", "ignored", "plain", "skipped", "untouched")
		r.Git("update-index", "--assume-unchanged", "assumed")
		r.Git("update-index", "--skip-worktree", "skipped")
		r.Write(".git/info/exclude", "ignored\n")
		if warm {
			agrees(t, r)
		}
		edited := []string{"assumed", "ignored", "plain", "skipped"}
		for _, path := range edited {
			disguisedEdit(t, r.Path(path))
		}
		now := agrees(t, r)
		require.Len(t, must(Diff(must(forestOf(t, r).Commit(r.Git("rev-parse", "HEAD")))(t), now.Tree))(t), len(edited))
		require.Empty(t, now.Absent)
	}
}

func TestAYoungFileIsNeverTrusted(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "file")
	f := forestOf(t, r)
	for i := range 20 {
		content := []byte{byte('a' + i)}
		r.Write("file", string(content))
		entry, _, _ := must(f.Work())(t).Tree.Lookup("file")
		require.Equal(t, f.hash("blob", content), entry.ID)
	}
}

func TestCostOfASnapshot(t *testing.T) {
	r := withFiles(t, ".gitignore", "a/one", "a/two", "b/three")
	r.Write(".gitignore", "deps\n")
	r.Write("deps/x/y", "ignored")
	r.Write("untracked", "x")
	agrees(t, r)
	started := func() []string {
		gittest.WaitOneTick()
		return gittest.Started(t, func() { work(t, r.Dir) })
	}
	cache := r.Path(".git/claude-foundation/cache/work")
	before := must(os.Stat(cache))(t)
	r.Write("deps/x/z", "ignored")
	require.Empty(t, started())
	require.True(t, os.SameFile(before, must(os.Stat(cache))(t)), "the cache was rewritten")

	r.Write("a/one", "edited")
	require.Subset(t, []string{"check-attr"}, started())
	r.Write("a/one.tmp", "saved as editors do")
	require.NoError(t, os.Rename(r.Path("a/one.tmp"), r.Path("a/one")))
	require.Empty(t, started())
	r.Commit("all")
	require.ElementsMatch(t, []string{"ls-files", "check-ignore"}, started())

	clone := r.Clone()
	gittest.WaitOneTick()
	clone.Git("update-index", "--force-write-index")
	require.NotContains(t, gittest.Started(t, func() { work(t, clone.Dir) }), "check-attr", "a fresh clone was hashed")
}

func TestGitsOwnFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a.txt")
	r.Git("config", "core.autocrlf", "true")
	r.Git("config", "core.splitIndex", "true")
	r.Write("a.txt", "dos\r\n")
	r.Write("new", "file")
	contents := func() map[string]string {
		files := map[string]string{}
		require.NoError(t, filepath.WalkDir(r.Path(".git"), func(path string, entry fs.DirEntry, err error) error {
			if entry.Name() == "claude-foundation" {
				return fs.SkipDir
			}
			content, _ := os.ReadFile(path)
			files[path] = string(content)
			return err
		}))
		return files
	}
	before := contents()
	work(t, r.Dir)
	require.Equal(t, before, contents())
}

func TestTouchedSince(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a/put-back", "a/untouched")
	before := agrees(t, r)
	disguisedEdit(t, r.Path("a/put-back"))
	disguisedEdit(t, r.Path("a/put-back"))
	r.Write("a/temporary", "x")
	r.Remove("a/temporary")
	after := work(t, r.Dir)
	require.Equal(t, before.Tree.ID(), after.Tree.ID())
	require.Equal(t, []string{"a/put-back"}, after.TouchedSince(before))
}

func TestDamagedOrUnwritableCachesOnlyCostTime(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a/b", "c")
	commit := r.Git("rev-parse", "HEAD")
	check := func() {
		run(t, r.Dir, func(f *Loader) {
			committed := must(f.Commit(commit))(t)
			require.Equal(t, committed.Hash(), must(f.Work())(t).Tree.Hash())
			require.Equal(t, "content of a/b\n", string(must(committed.ReadFile("a/b"))(t)))
		})
	}
	gittest.WaitOneTick()
	for _, damage := range []func([]byte) []byte{
		func(b []byte) []byte { return b[:len(b)/2] },
		func([]byte) []byte { return nil },
		func(b []byte) []byte {
			for i := 40; i < len(b); i += 7 {
				b[i] ^= 0x55
			}
			return b
		},
	} {
		check()
		require.NoError(t, filepath.WalkDir(r.Path(".git/claude-foundation"), func(path string, entry fs.DirEntry, err error) error {
			require.Zero(t, must(entry.Info())(t).Mode()&0o077, "%s is not private", path)
			if entry.IsDir() {
				return err
			}
			return os.WriteFile(path, damage(must(os.ReadFile(path))(t)), 0o600)
		}))
	}
	check()
	r.Remove(".git/claude-foundation")
	r.Write(".git/claude-foundation", "in the way")
	check()
}

func TestForbiddenFolders(t *testing.T) {
	t.Parallel()
	if os.Geteuid() <= 0 {
		t.Skip("permissions do not bind this user")
	}
	r := withFiles(t, "tracked/file")
	r.Write("data/file", "x")
	forbid := func(path string) {
		require.NoError(t, os.Chmod(r.Path(path), 0))
		t.Cleanup(func() { require.NoError(t, os.Chmod(r.Path(path), 0o755)) })
	}
	forbid("data")
	require.Empty(t, agrees(t, r).Untracked)
	forbid("tracked")
	_, err := forestOf(t, r).Work()
	require.ErrorIs(t, err, fs.ErrPermission)
}
