package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/repo/git"
)

// run stands for one run of the program.
func run(t *testing.T, dir string, use func(*git.Repo)) {
	t.Helper()
	repo, err := git.Open(dir)
	require.NoError(t, err)
	use(repo)
	require.NoError(t, repo.Close())
}

func TestOpenFindsWhatGitFinds(t *testing.T) {
	r := gittest.New(t)
	r.Write("a/b/file", "x")
	r.Commit("start")
	linked := gittest.At(t, t.TempDir())
	r.Git("worktree", "add", "--detach", linked.Dir)
	bare := r.Clone("--bare")
	gitDir := r.Path(".git")
	linkedGitDir := linked.Git("rev-parse", "--absolute-git-dir")

	for name, c := range map[string]struct {
		dir, gitDirVariable string
		want                [4]string
	}{
		"root":                  {r.Dir, "", [4]string{r.Dir, gitDir, gitDir, ""}},
		"subfolder":             {r.Path("a/b"), "", [4]string{r.Dir, gitDir, gitDir, "a/b"}},
		"linked worktree":       {linked.Path("a"), "", [4]string{linked.Dir, linkedGitDir, gitDir, "a"}},
		"hook in a worktree":    {linked.Dir, linkedGitDir, [4]string{linked.Dir, linkedGitDir, gitDir, ""}},
		"bare":                  {bare.Path("refs"), "", [4]string{"", bare.Dir, bare.Dir, ""}},
		"receive hook":          {bare.Dir, ".", [4]string{"", bare.Dir, bare.Dir, ""}},
		"receive hook, nonbare": {gitDir, ".", [4]string{"", gitDir, gitDir, ""}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.gitDirVariable != "" {
				t.Setenv("GIT_DIR", c.gitDirVariable)
			}
			check := func(repo *git.Repo) {
				require.Equal(t, c.want, [4]string{repo.WorkTree, repo.GitDir, repo.CommonDir, repo.Prefix})
			}
			require.NotEmpty(t, gittest.Started(t, func() { run(t, c.dir, check) }))
			require.Empty(t, gittest.Started(t, func() { run(t, c.dir, check) }))
		})
	}

	r.Git("init", "a")
	run(t, r.Path("a/b"), func(repo *git.Repo) { require.Equal(t, r.Path("a"), repo.WorkTree) })
	_, err := git.Open(t.TempDir())
	require.ErrorIs(t, err, git.ErrNotRepository)
}

func TestAnswersLastUntilRefsChange(t *testing.T) {
	r := gittest.New(t)
	overwrite := func(ref, commit string) {
		if r.Open().Config("extensions.refStorage") == "reftable" {
			r.Git("update-ref", ref, commit)
		} else {
			r.Write(".git/"+ref, commit+"\n")
		}
	}
	first, second := r.Commit("first"), r.Commit("second")
	resolves := func(want string) {
		t.Helper()
		run(t, r.Dir, func(repo *git.Repo) {
			commit, err := repo.Resolve("topic/deep/name")
			require.Equal(t, want, commit)
			require.Equal(t, want == "", err != nil)
		})
	}
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, ""},
		{func() { r.Git("branch", "topic/deep/name", first) }, first},
		{func() { r.Git("branch", "--force", "topic/deep/name", second) }, second},
		{func() { overwrite("refs/heads/topic/deep/name", first) }, first},
		{func() { r.Git("pack-refs", "--all") }, first},
		{func() { r.Git("branch", "-D", "topic/deep/name") }, ""},
	} {
		step.change()
		resolves(step.want)
		gittest.WaitOneTick()
		resolves(step.want)
		require.Empty(t, gittest.Started(t, func() { resolves(step.want) }))
	}
}

func TestAnswersFollowChangesWithinARun(t *testing.T) {
	r := gittest.New(t)
	repo := r.Open()
	for range 3 {
		want := r.Commit("next")
		gittest.WaitOneTick()
		commit, err := repo.Resolve("HEAD")
		require.NoError(t, err)
		require.Equal(t, want, commit)
	}
}

func TestAMissingObjectMayArrive(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start")
	clone := r.Clone()
	later := r.Commit("later")
	gittest.WaitOneTick()
	repo := clone.Open()
	_, err := repo.Resolve(later)
	require.ErrorIs(t, err, git.ErrUnknownRevision)
	clone.Git("fetch", r.Dir, "main")
	_, err = repo.Resolve(later)
	require.NoError(t, err)
}

func TestResolve(t *testing.T) {
	r := gittest.New(t)
	want := r.Commit("the subject")
	r.Git("tag", "--annotate", "--message=v1", "v1")
	repo := r.Open()
	for _, rev := range []string{"HEAD", "v1", want[:10], ":/subject", "main@{0}"} {
		commit, err := repo.Resolve(rev)
		require.NoError(t, err, rev)
		require.Equal(t, want, commit)
	}
	for _, rev := range []string{"", "--all", "^HEAD", "HEAD..HEAD", "HEAD^{tree}", "HEAD~9", "@{upstream}", "a b"} {
		_, err := repo.Resolve(rev)
		require.ErrorIs(t, err, git.ErrUnknownRevision, rev)
	}
}

func TestConfigFollowsIncludedFiles(t *testing.T) {
	r := gittest.New(t)
	r.Git("config", "includeIf.onbranch:topic.path", "extra")
	is := func(want string) {
		t.Helper()
		run(t, r.Dir, func(repo *git.Repo) { require.Equal(t, want, repo.Config("Section.Sub.camelCase")) })
	}
	is("")
	r.Git("switch", "--create", "topic")
	is("")
	r.Write(".git/extra", "[section \"Sub\"]\ncamelCase = one\n")
	is("one")
	r.Write(".git/extra", "[section \"Sub\"]\ncamelCase = two\n")
	is("two")
	r.Git("switch", "--create", "other")
	is("")
}

func TestAGarbledMemoIsAMiss(t *testing.T) {
	r := gittest.New(t)
	run(t, r.Dir, func(*git.Repo) {})
	memos, _ := filepath.Glob(r.Path(".git/claude-foundation/cache/git-*"))
	require.Len(t, memos, 1)
	content, err := os.ReadFile(memos[0])
	require.NoError(t, err)
	content[10] ^= 1
	require.NoError(t, os.WriteFile(memos[0], content, 0o600))
	run(t, r.Dir, func(repo *git.Repo) { require.Equal(t, r.Path(".git"), repo.GitDir) })
}

func TestFailureCarriesGitsWords(t *testing.T) {
	_, err := gittest.New(t).Open().Run("cat-file", "-p", "nothing")
	var failure *git.Error
	require.ErrorAs(t, err, &failure)
	require.Equal(t, 128, failure.Exit)
	require.Contains(t, failure.Stderr, "nothing")
}

func TestWithoutLocation(t *testing.T) {
	kept := git.WithoutLocation([]string{"GIT_DIR=.", "PATH=/bin", "GIT_INDEX_FILE=i", "GIT_SSH=ssh", "GIT_QUARANTINE_PATH=q"})
	require.Equal(t, []string{"PATH=/bin", "GIT_SSH=ssh"}, kept)
}
