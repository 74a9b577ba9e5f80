package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"claude-foundation/internal/dev/gittest"
)

func TestSelectAgreesWithDoublestar(t *testing.T) {
	t.Parallel()
	files := []string{"a.go", "a/a.go", "a/b.md", "a/b/a.go", "a/b/b/c.md", "b/a/b.md", "b/c.md", "c.md"}
	r := withFiles(t, files...)
	f := forestOf(t, r)
	trees := []*Tree{must(f.Work())(t).Tree, must(f.Commit(r.Git("rev-parse", "HEAD")))(t)}
	pattern := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "*", "**", "*.md", "{a/b,b}", "[ac].*"}), 1, 3),
		func(names []string) string { return strings.Join(names, "/") }).Filter(func(p string) bool { return !strings.HasSuffix(p, "**/**") })
	patterns := rapid.SliceOfN(pattern, 0, 2)
	matches := func(file string, patterns ...string) bool {
		for ; file != "."; file = path.Dir(file) {
			if slices.ContainsFunc(patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, file) }) {
				return true
			}
		}
		return false
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			s := Selection{patterns.Draw(t, "include"), patterns.Draw(t, "exclude"), patterns.Draw(t, "always")}
			var in, out []string
			for _, file := range files {
				if (s.Include == nil || matches(file, s.Include...)) && !matches(file, s.Exclude...) || matches(file, s.Always...) {
					in = append(in, file)
				} else {
					out = append(out, file)
				}
			}
			selects := s.Matcher()
			require.ElementsMatch(t, out, slices.DeleteFunc(slices.Clone(files), selects))
			p := pattern.Draw(t, "pattern")
			for _, tree := range trees {
				selected := must(tree.Select(s))(t)
				require.Equal(t, in, pathsOf(t, selected))
				require.Equal(t, must(tree.Without(out))(t).ID(), selected.ID())
				require.Equal(t, slices.ContainsFunc(files, func(file string) bool { return matches(file, p) }), must(tree.Matches(p))(t))
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"a/b", "[*]?{x,y}", `back\slash`, "\xff/**", "!a", "{a,{b/c,d}}/", "{[}],a}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		Match(name, "a/b")
		if name != "." && fs.ValidPath(strings.ToValidUTF8(name, "?")) {
			require.True(t, Match(Literal(name), name+"/below"))
			require.False(t, Match(Literal(name), name+"x"))
		}
	})
}

func FuzzParsers(f *testing.F) {
	f.Add("100644 a\x00" + strings.Repeat("x", 20))
	f.Add("H 100644 " + strings.Repeat("a", 40) + " 0\ta\x00  ctime: 1:2\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := decode([]byte(text), 20)
		for _, entry := range entries {
			require.NotContains(t, entry.Name, "/")
		}
		x, _ := parseIndex(strings.NewReader(text), nil)
		for _, entry := range x {
			require.NotEmpty(t, entry.path, "%v %v", entry.mode(), entry.id())
		}
	})
}

func TestMalformedPatternsAreRefused(t *testing.T) {
	t.Parallel()
	empty := forestOf(t, gittest.New(t)).Empty()
	for _, pattern := range []string{"", "[a", "{a", strings.Repeat("{a,b}", 40)} {
		_, err := empty.Select(Selection{Exclude: []string{pattern}})
		require.Error(t, err, pattern)
	}
}

func TestWithAndDiff(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "becomes-file/x", "becomes-folder", "edited", "gone/x", "mode")
	f := forestOf(t, r)
	before := must(f.Commit(r.Git("rev-parse", "HEAD")))(t)
	for _, path := range []string{"becomes-file", "becomes-folder", "gone"} {
		r.Remove(path)
	}
	for _, path := range []string{"becomes-file", "becomes-folder/y", "edited"} {
		r.Write(path, "new")
	}
	require.NoError(t, os.Chmod(r.Path("mode"), 0o755))
	after := must(f.Work())(t).Tree

	var paths, described []string
	for _, c := range must(Diff(before, after))(t) {
		paths, described = append(paths, c.Path), append(described, string(c.Kind)+" "+c.Path)
	}
	require.Equal(t, []string{
		"added becomes-file", "deleted becomes-file/x", "deleted becomes-folder", "added becomes-folder/y",
		"edited edited", "deleted gone/x", "mode mode",
	}, described)
	require.Equal(t, after.ID(), must(before.With(after, paths))(t).ID())
	require.Equal(t, before.ID(), must(after.With(before, paths))(t).ID())
	require.Equal(t, "new", string(must(must(before.With(after, []string{"edited"}))(t).ReadFile("edited"))(t)))
}

func TestFileSystem(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a.b", "a/b/c", "top")
	f := forestOf(t, r)
	require.NoError(t, fstest.TestFS(must(f.Work())(t).Tree, "a.b", "a/b/c", "top"))
	for link, target := range map[string]string{"a/up": "../top", "folder": "a/b", "out": "../x", "absolute": "/top", "loop": "loop"} {
		require.NoError(t, os.Symlink(target, r.Path(link)))
	}
	onDisk := must(f.Work())(t).Tree
	for _, tree := range []*Tree{onDisk, must(f.Commit(r.Commit("links")))(t)} {
		require.Equal(t, "content of top\n", string(must(tree.ReadFile("a/up"))(t)))
		require.Equal(t, "content of a/b/c\n", string(must(tree.ReadFile("folder/c"))(t)))
		for name, want := range map[string]error{"out": errLinkOut, "absolute": errLinkOut, "loop": errLinkLoop, "top/x": fs.ErrNotExist, "a": errIsFolder} {
			_, err := tree.ReadFile(name)
			require.ErrorIs(t, err, want)
		}
	}
	disguisedEdit(t, r.Path("top"))
	r.Remove("a.b")
	for _, name := range []string{"top", "a.b"} {
		_, err := onDisk.ReadFile(name)
		require.ErrorIs(t, err, ErrChanged)
	}
}

func TestACommitIsReadFromGitOnce(t *testing.T) {
	files := []string{"evidence.yaml"}
	for i := range 40 {
		files = append(files, fmt.Sprintf("openspec/archive/%d/tasks.md", i))
	}
	r := withFiles(t, files...)
	commit := r.Git("rev-parse", "HEAD")
	check := func() {
		run(t, r.Dir, func(f *Loader) {
			tree := must(f.Commit(commit))(t)
			must(tree.ReadFile("evidence.yaml"))(t)
			require.Equal(t, files[:1], pathsOf(t, must(tree.Select(Selection{Exclude: []string{"openspec/**/*.md"}}))(t)))
		})
	}
	require.Contains(t, gittest.Started(t, check), "cat-file")
	require.Empty(t, gittest.Started(t, check))
}

func TestKeepRecallAndPrune(t *testing.T) {
	t.Parallel()
	r := withFiles(t, "a/b/c", "a/d", "e/f")
	var ids []string
	for i := range 20 {
		r.Write("a/b/c", fmt.Sprint(i))
		run(t, r.Dir, func(f *Loader) {
			selected := must(must(f.Work())(t).Tree.Without([]string{"a/d"}))(t)
			require.NoError(t, f.Keep(selected, r.Git("rev-parse", "HEAD")))
			ids = append(ids, selected.ID().String())
		})
	}
	require.LessOrEqual(t, len(must(os.ReadDir(r.Path(".git/claude-foundation/trees")))(t)), 5)
	run(t, r.Dir, func(f *Loader) { require.NoError(t, f.Prune(time.Now().Add(-time.Hour))) })
	run(t, r.Dir, func(f *Loader) {
		for _, id := range ids {
			require.Equal(t, []string{"a/b/c", "e/f"}, pathsOf(t, must(f.Recall(id))(t)))
		}
		require.NoError(t, f.Prune(time.Now()))
	})
	_, err := forestOf(t, r).Recall(ids[0])
	require.ErrorIs(t, err, errMissing)
}
