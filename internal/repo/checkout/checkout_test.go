package checkout

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/tree"
)

func TestMain(m *testing.M) {
	if os.Getenv("SWITCH_IN") != "" { // shares its parent's cache folder
		m.Run()
		return
	}
	home, err := os.MkdirTemp("", "checkout-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		os.Setenv(name, home)
	}
	m.Run()
}

func project(t *testing.T, flags ...string) *gittest.Repo {
	t.Parallel()
	r := gittest.New(t, flags...)
	r.Write(".gitignore", "deps/\n*.log\n")
	r.Write("src/main.txt", "one\n")
	r.Write("README", "read me\n")
	r.Commit("start")
	return r
}

func loaderOf(t testing.TB, r *gittest.Repo) *tree.Loader {
	trees := tree.NewLoader(r.Open())
	t.Cleanup(func() { trees.Close() })
	return trees
}

func workTree(t testing.TB, r *gittest.Repo) *tree.Tree {
	snapshot, err := loaderOf(t, r).Work()
	require.NoError(t, err)
	return snapshot.Tree
}

func head(t *testing.T, r *gittest.Repo) (*tree.Tree, string) {
	commit := r.Git("rev-parse", "HEAD")
	want, err := loaderOf(t, r).Commit(commit)
	require.NoError(t, err)
	return want, commit
}

// visit acquires a checkout, holds it against the tree, and releases it after use.
func visit(t *testing.T, r *gittest.Repo, want *tree.Tree, commit string, use ...func(*Checkout, *gittest.Repo)) *gittest.Repo {
	t.Helper()
	c, err := Acquire(t.Context(), r.Open(), "subject", want, commit, nil)
	require.NoError(t, err)
	folder := gittest.At(t, c.Dir)
	require.Equal(t, want.ID().String(), folder.Git("write-tree", "--missing-ok"))
	require.Empty(t, folder.Git("diff", "--name-only", "--ignore-submodules"))
	require.Empty(t, folder.Git("ls-files", "--others", "--exclude-standard"))
	for _, f := range use {
		f(c, folder)
	}
	require.NoError(t, c.Release())
	return folder
}

func visitHead(t *testing.T, r *gittest.Repo, use ...func(*Checkout, *gittest.Repo)) *gittest.Repo {
	t.Helper()
	want, commit := head(t, r)
	return visit(t, r, want, commit, use...)
}

func read(t *testing.T, r *gittest.Repo, path string) string {
	content, err := os.ReadFile(r.Path(path))
	require.NoError(t, err)
	return string(content)
}

func prepare(t *testing.T) func(*Checkout, *gittest.Repo) {
	return func(c *Checkout, folder *gittest.Repo) {
		folder.Write("deps/lib/index", "installed")
		require.NoError(t, c.MarkInstalled())
	}
}

func TestFollowsCommitsInPlace(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			r := project(t, "--object-format="+format)
			r.Git("tag", "v1")
			folder := visitHead(t, r)
			before, _ := os.Stat(folder.Path(".gitignore"))
			r.Remove("src")
			r.Write("src", "now a file")
			r.Remove("README")
			r.Write("README/now a\nfolder", "x")
			commit := r.Commit("swap")
			visitHead(t, r)

			after, _ := os.Stat(folder.Path(".gitignore"))
			require.Equal(t, before.ModTime(), after.ModTime())
			require.Equal(t, commit, folder.Git("rev-parse", "HEAD"))
			require.Empty(t, folder.Git("status", "--porcelain"))
			require.Equal(t, "v1", folder.Git("describe", "--tags", "--abbrev=0"))
			require.NotContains(t, r.Git("worktree", "list"), folder.Dir)
		})
	}
}

func TestUndoesWhatARunLeft(t *testing.T) {
	r := project(t)
	folder := visitHead(t, r, prepare(t))
	info, _ := os.Stat(folder.Path("src/main.txt"))
	folder.Write("src/main.txt", "two\n")
	require.NoError(t, os.Chtimes(folder.Path("src/main.txt"), info.ModTime(), info.ModTime()))
	left := []string{"run.log", "stray/file", "deps/lib/cache", "src/.gitignore"}
	for _, path := range left {
		folder.Write(path, "*")
	}
	folder.Git("add", "stray")

	visitHead(t, r)
	require.Equal(t, "one\n", read(t, folder, "src/main.txt"))
	for _, path := range left {
		require.NoFileExists(t, folder.Path(path))
	}
	require.NoDirExists(t, folder.Path("stray"))
	require.FileExists(t, folder.Path("deps/lib/index"))
}

func TestRepairsDamage(t *testing.T) {
	for name, path := range map[string]string{
		"stale lock": ".git/index.lock", "torn index": ".git/index", "torn config": ".git/config", "other head": ".git/HEAD",
	} {
		t.Run(name, func(t *testing.T) {
			r := project(t)
			visitHead(t, r, prepare(t)).Write(path, "DIRC")
			require.Empty(t, visitHead(t, r).Git("status", "--porcelain"))
		})
	}
}

func TestWhatSetupInstalledGoesWhole(t *testing.T) {
	for name, damage := range map[string]func(source, folder *gittest.Repo){
		"a file is deleted":   func(_, f *gittest.Repo) { f.Remove("deps/lib/index") },
		"a file is edited":    func(_, f *gittest.Repo) { f.Write("deps/lib/index", "patched!!") },
		"its list is torn":    func(_, f *gittest.Repo) { f.Write("../"+stateFolder+"/"+installedIndex, "DIRC") },
		"the tree moves in":   func(s, _ *gittest.Repo) { s.Remove(".gitignore"); s.Write("deps/own", "") },
		"its folder has gone": func(s, _ *gittest.Repo) { s.Remove("src") },
	} {
		t.Run(name, func(t *testing.T) {
			r := project(t)
			folder := visitHead(t, r, func(_ *Checkout, f *gittest.Repo) { f.Write("src/deps/inner", "") }, prepare(t))
			damage(r, folder)
			r.Commit("next")
			visitHead(t, r, func(c *Checkout, _ *gittest.Repo) {
				_, intact := c.Installed()
				require.False(t, intact)
			})
			require.NoDirExists(t, folder.Path("deps/lib"))
			require.NoDirExists(t, folder.Path("src/deps"))
		})
	}
}

func TestHoldsUncommittedFiles(t *testing.T) {
	r := project(t)
	r.Write("dos.txt", "a\r\n")
	r.Commit("with CRLF")
	r.Git("config", "filter.shout.clean", `tr "a-z" "A-Z"`)
	r.Git("config", "filter.shout.smudge", "tr A-Z a-z")
	r.Write(".gitattributes", "*.txt text=auto\n*.up filter=shout\n")
	r.Write("dos.txt", "a\r\nb\r\n")
	r.Write("odd \"name\"\n.up", "quiet")
	require.NoError(t, os.Symlink("src/main.txt", r.Path("link")))
	objects := r.Git("count-objects")

	for _, commit := range []string{"", r.Git("rev-parse", "HEAD")} {
		folder := visit(t, r, workTree(t, r), commit)
		require.Equal(t, "quiet", read(t, folder, "odd \"name\"\n.up"))
		require.Equal(t, "a\r\nb\r\n", read(t, folder, "dos.txt"))
		require.Equal(t, "one\n", read(t, folder, "link"))
	}
	require.Equal(t, objects, r.Git("count-objects"))

	r.Write("README", "as judged")
	judged := workTree(t, r)
	r.Write("README", "edited since")
	_, err := Acquire(t.Context(), r.Open(), "subject", judged, "", nil)
	require.ErrorIs(t, err, tree.ErrChanged)
}

func TestNewAttributesRewriteFiles(t *testing.T) {
	r := project(t)
	visitHead(t, r)
	r.Write(".gitattributes", "*.txt text eol=crlf\n")
	r.Commit("attributes")
	require.Equal(t, "one\r\n", read(t, visitHead(t, r), "src/main.txt"))
}

func TestSubmodules(t *testing.T) {
	r := project(t)
	library := gittest.New(t)
	library.Write("lib.txt", "library")
	library.Commit("start")
	r.Git("submodule", "add", library.Dir, "third/lib")
	r.Commit("add a submodule")
	folder := visitHead(t, r)
	folder.Write("third/lib/lib.txt", "spoilt")
	require.Equal(t, "library", read(t, visitHead(t, r), "third/lib/lib.txt"))

	r.Write("third/lib/lib.txt", "uncommitted")
	require.Equal(t, "uncommitted", read(t, visit(t, r, workTree(t, r), ""), "third/lib/lib.txt"))
	require.Equal(t, "library", read(t, visitHead(t, r), "third/lib/lib.txt"))

	// An address that only the tree gives may not lead to the disk, unless the user allows that.
	clone := r.Clone()
	want, commit := head(t, clone)
	_, err := Acquire(t.Context(), clone.Open(), "subject", want, commit, nil)
	require.ErrorIs(t, err, ErrUnavailable)
	require.Contains(t, problem.Next(err), "git config submodule.third/lib.update none")
	clone.Git("config", "submodule.third/lib.update", "none")
	require.NoFileExists(t, visitHead(t, clone).Path("third/lib/lib.txt"))
	clone.Git("config", "--unset", "submodule.third/lib.update")
	clone.Git("config", "protocol.file.allow", "always")
	require.Equal(t, "library", read(t, visitHead(t, clone), "third/lib/lib.txt"))

	// Git keeps the clone by name, and it still names a work tree that is gone.
	r.Git("-C", "third/lib", "checkout", "lib.txt")
	r.Git("mv", "third/lib", "moved")
	r.Commit("move it")
	library.Remove(".git")
	r.Remove("moved")
	folder = visitHead(t, r)
	require.Equal(t, "library", read(t, folder, "moved/lib.txt"))
	require.NoDirExists(t, folder.Path("third"))
}

func TestResolveURL(t *testing.T) {
	for _, c := range [][3]string{
		{"https://host/team/app.git", "../lib.git", "https://host/team/lib.git"},
		{"git@host:team/app", "../../other/lib", "git@host:other/lib"},
		{"/srv/app/", "./lib", "/srv/app/lib"},
		{"/srv/app", "ssh://host/lib", "ssh://host/lib"},
	} {
		require.Equal(t, c[2], resolveURL(c[0], c[1]))
	}
}

func TestAFilterFindsItsKeyInTheUsersGitFolder(t *testing.T) {
	r := project(t)
	r.Write(".git/key", "a-z A-Z")
	r.Write(".git/unkey", "A-Z a-z")
	r.Git("config", "filter.cipher.clean", `tr $(cat "$(git rev-parse --git-dir)/key")`)
	r.Git("config", "filter.cipher.smudge", `tr $(cat "$(git rev-parse --git-dir)/unkey")`)
	r.Git("config", "filter.cipher.required", "true")
	r.Write(".gitattributes", "secret filter=cipher\n")
	r.Write("secret", "hush")
	r.Commit("a secret")
	visitHead(t, r, func(c *Checkout, folder *gittest.Repo) {
		require.Equal(t, "hush", read(t, folder, "secret"))
		folder.Write("secret", "hush")
		require.Empty(t, folder.Git("status", "--porcelain"))
		changes, err := c.Changes()
		require.NoError(t, err)
		require.Equal(t, Changes{Touched: []string{"secret"}}, changes)
	})
}

func TestATreeCannotWriteToTheGitFolder(t *testing.T) {
	r := project(t)
	repo := r.Open()
	inner, err := repo.Feed("100644 blob "+r.Git("rev-parse", "HEAD:README")+"\tconfig\n", "mktree")
	require.NoError(t, err)
	outer, err := repo.Feed("040000 tree "+strings.TrimSpace(inner)+"\t.git\n", "mktree")
	require.NoError(t, err)
	want, err := loaderOf(t, r).Commit(strings.TrimSpace(outer))
	require.NoError(t, err)
	_, err = Acquire(t.Context(), repo, "subject", want, "", nil)
	require.ErrorIs(t, err, ErrUnavailable)
}

func TestClones(t *testing.T) {
	r := project(t)
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Commit("second")
	for _, flags := range [][]string{{"--bare"}, {"--depth=1"}, {"--sparse", "--filter=blob:none"}, {"--no-checkout", "--filter=tree:0"}} {
		folder := visitHead(t, r.Clone(flags...))
		require.Equal(t, "one\n", read(t, folder, "src/main.txt"), flags)
		require.Contains(t, folder.Git("log", "--oneline"), "second")
	}
}

func TestLFS(t *testing.T) {
	if _, err := exec.LookPath("git-lfs"); err != nil {
		t.Skip("git-lfs is not installed")
	}
	r := project(t)
	r.Git("lfs", "install", "--local")
	r.Git("lfs", "track", "*.bin")
	r.Write("model.bin", "weights")
	r.Commit("large file")
	require.Equal(t, "weights", read(t, visitHead(t, r), "model.bin"))
	r.Write("model.bin", "retrained")
	require.Equal(t, "retrained", read(t, visit(t, r, workTree(t, r), ""), "model.bin"))
	r.Git("lfs", "install", "--local", "--force", "--skip-smudge")
	require.Equal(t, "weights", read(t, visitHead(t, r), "model.bin"))
}
