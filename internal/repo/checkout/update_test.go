package checkout

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
)

// releaseWithWrites releases a folder so that the next Acquire trusts its log, however few files there are.
func releaseWithWrites(t testing.TB, c *Checkout, written ...string) {
	c.ReportWrites(written)
	c.refreshed = time.Now().Add(time.Hour)
	require.NoError(t, c.Release())
}

// contents describes every file and folder outside .git.
func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == ".git" {
			return fs.SkipDir
		}
		info, _ := entry.Info()
		content, _ := os.ReadFile(filepath.Join(dir, name))
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			content = []byte(target)
		}
		all[name] = fmt.Sprint(info.Mode()&(fs.ModeType|0o100), string(content))
		return nil
	}))
	return all
}

// scribble changes one random path, and returns the topmost one that it wrote.
func scribble(t *testing.T, random *rand.Rand, r *gittest.Repo) string {
	parts := make([]string, 1+random.IntN(3))
	for i := range parts {
		parts[i] = []string{"a", "a.b", "a0"}[random.IntN(3)]
	}
	name := strings.Join(parts, "/")
	written := name
	for i := len(parts) - 1; i > 0; i-- {
		if info, err := os.Lstat(r.Path(strings.Join(parts[:i], "/"))); err != nil || !info.IsDir() {
			written = strings.Join(parts[:i], "/")
		}
	}
	r.Remove(written)
	r.Write(name, strconv.Itoa(random.IntN(3)))
	switch random.IntN(5) {
	case 0:
		require.NoError(t, os.Chmod(r.Path(name), 0o755))
	case 1:
		r.Remove(name)
		_ = os.Symlink("nowhere", r.Path(name)) // Windows may refuse.
	case 2:
		r.Remove(name)
	}
	return written
}

func TestEqualsWhatGitChecksOutAfterRandomEditsAndRuns(t *testing.T) {
	r := project(t)
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 25 {
		for range random.IntN(4) {
			scribble(t, random, r)
		}
		c := acquire(t, r)
		folder := gittest.At(t, c.Dir)
		expected := t.TempDir()
		folder.Git("checkout-index", "--all", "--prefix="+filepath.ToSlash(expected)+"/")
		require.Equal(t, c.Tree().ID().String(), folder.Git("write-tree"), round)
		require.Equal(t, contents(t, expected), contents(t, c.Dir), round)

		var written []string
		for range random.IntN(4) {
			written = append(written, scribble(t, random, folder))
		}
		if random.IntN(4) == 0 {
			require.NoError(t, c.Release())
		} else {
			releaseWithWrites(t, c, written...)
		}
	}
}

func TestOneEditStartsNoProcessAndWalksNothing(t *testing.T) {
	r := gittest.New(t)
	r.Write(".gitattributes", "* text=auto\n")
	r.Write("src/main.txt", "one\n")
	r.Write("other", "")
	commit := r.Commit("start")
	gittest.WaitOneTick()
	repo, trees := r.Open(), loaderOf(t, r)
	for round, content := range []string{"one\n", "two\n"} {
		r.Write("src/main.txt", content)
		snapshot, err := trees.Work()
		require.NoError(t, err)
		var c *Checkout
		started := gittest.Started(t, func() { c, err = Acquire(t.Context(), repo, "subject", snapshot.Tree, commit, nil) })
		require.NoError(t, err)
		folder := gittest.At(t, c.Dir)
		if round == 0 {
			folder.Write("unseen", "")
		} else {
			require.Empty(t, started)
			require.FileExists(t, folder.Path("unseen"))
			require.Contains(t, folder.Git("diff", "HEAD"), "-one\n+two")
		}
		releaseWithWrites(t, c)
	}
}

func TestAWriteLogIsTrustedOnlyWhereAWalkCosts(t *testing.T) {
	v := writeLog{Repositories: map[string]repositoryState{}, Written: [][]byte{[]byte("out")}, RunsTook: 20 * time.Millisecond}
	require.Equal(t, []string{"out"}, v.suspects(20_000))
	require.Equal(t, []string{"."}, v.suspects(200))
	v.RunsTook = time.Minute
	require.Equal(t, []string{"."}, v.suspects(20_000))
	require.Equal(t, []string{"."}, writeLog{}.suspects(20_000))
}

func TestChanges(t *testing.T) {
	r := project(t)
	r.Write("gone", "")
	c := acquire(t, r)
	defer func() { require.NoError(t, c.Release()) }()
	folder := gittest.At(t, c.Dir)
	folder.Write("README", "read me\n")
	folder.Write("src/main.txt", "two\n")
	folder.Remove("gone")
	for _, name := range []string{"new/file", "new/run.log", "src/__pycache__/a.pyc"} {
		folder.Write(name, "")
	}
	changes, err := c.Changes()
	require.NoError(t, err)
	require.Equal(t, Changes{[]string{"gone", "src/main.txt"}, []string{"README"}, []string{"new/file"}}, changes)

	changes, err = c.ChangesAt([]string{".", "gone", "src"})
	require.NoError(t, err)
	require.Equal(t, Changes{Edited: []string{"gone"}}, changes)

	require.NoError(t, c.Reset(t.Context()))
	changes, err = c.Changes()
	require.NoError(t, err)
	require.Equal(t, Changes{}, changes)
}

func TestEachWriteGetsALaterTime(t *testing.T) {
	r := project(t)
	var last [2]time.Time
	for _, content := range []string{"1", "2", "1"} {
		names := []string{"lib.c", "lib.py"}
		for _, name := range names {
			r.Write(name, content)
			require.NoError(t, os.Chtimes(r.Path(name), time.Time{}, time.Unix(1e9, 0)))
		}
		c := acquire(t, r)
		for i, name := range names {
			info, err := os.Stat(c.path(name))
			require.NoError(t, err)
			now := info.ModTime().Truncate([]time.Duration{1, time.Second}[i])
			require.True(t, now.After(last[i]), name)
			last[i] = now
		}
		releaseWithWrites(t, c)
	}
}

func TestOnlyCachesThatCannotLieStay(t *testing.T) {
	r := project(t)
	r.Write("CMakeLists.txt", "")
	r.Write("package/a.py", "")
	stay := []string{"target/" + cargoMarker, "out/debug/" + cmakeMarker, "package/__pycache__/a.pyc", ".next/cache/x", "deps/lib/index"}
	leave := []string{
		"out/app", ".next/server/x", ".pytest_cache/lastfailed", ".eslintcache", "tsconfig.tsbuildinfo",
		"deps/.vite/results.json", ".turbo/cache/x", "generated/__pycache__/a.pyc",
	}
	c := acquire(t, r)
	folder := gittest.At(t, c.Dir)
	prepare(t)(c, folder)
	require.NoError(t, c.KeepCaches([]string{".next/cache"}))
	written := slices.Concat(stay[:4], leave)
	for _, name := range written {
		folder.Write(name, "")
	}
	require.Equal(t, []string{".next/cache", "out/debug", "target"}, c.CachesAt(written))
	releaseWithWrites(t, c, written...)

	c = acquire(t, r)
	for _, name := range stay {
		require.FileExists(t, folder.Path(name))
	}
	for _, name := range leave {
		require.NoFileExists(t, folder.Path(name))
	}
	require.NoError(t, c.KeepCaches(nil))
	releaseWithWrites(t, c)

	r.Write("CMakeLists.txt", "option(FAST ON)")
	r.Remove("package")
	require.NoError(t, acquire(t, r).Release())
	for _, name := range []string{".next", "out", "package"} {
		require.NoDirExists(t, folder.Path(name))
	}
	require.DirExists(t, folder.Path("target"))
}

// BenchmarkOneEdit times Acquire and Release alone, and reports the first checkout beside git worktree add.
func BenchmarkOneEdit(b *testing.B) {
	for _, files := range []int{1000, 20_000, 100_000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) {
			r := gittest.New(b)
			var stream strings.Builder
			stream.WriteString("commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n")
			for i := range files {
				fmt.Fprintf(&stream, "M 100644 inline p%d/d%d/file%d.txt\ndata 8\n%07d\n\n", i/1000, i/50, i, i)
			}
			repo := r.Open()
			_, err := repo.Feed(stream.String(), "fast-import", "--quiet")
			require.NoError(b, err)
			r.Git("reset", "--hard")
			commit, trees := r.Git("rev-parse", "HEAD"), loaderOf(b, r)
			visit := func() time.Duration {
				snapshot, err := trees.Work()
				require.NoError(b, err)
				start := time.Now()
				c, err := Acquire(b.Context(), repo, "subject", snapshot.Tree, commit, nil)
				require.NoError(b, err)
				releaseWithWrites(b, c)
				return time.Since(start)
			}
			start := time.Now()
			r.Git("worktree", "add", "--detach", b.TempDir())
			byGit, first := time.Since(start), visit()
			var took []time.Duration
			for b.Loop() {
				r.Write("p0/d0/file0.txt", strconv.Itoa(len(took)))
				took = append(took, visit())
			}
			slices.Sort(took)
			b.ReportMetric(float64(took[len(took)/2]), "ns/op")
			b.ReportMetric(first.Seconds()/byGit.Seconds(), "first/git")
		})
	}
}
