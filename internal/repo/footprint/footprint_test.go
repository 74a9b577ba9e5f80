package footprint

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// treesOf makes a tree of each layout. That lists paths, each of which may end
// in "=" and a digit for its content, and then "*" (executable), "@" (link) or "#" (submodule).
func treesOf(t *testing.T, layouts ...string) []*tree.Tree {
	var stream strings.Builder
	for i, layout := range layouts {
		fmt.Fprintf(&stream, "commit refs/trees/%d\nmark :%d\ncommitter t <t@example.com> 0 +0000\ndata 0\n", i, i+1)
		for word := range strings.FieldsSeq(layout) {
			name, content, _ := strings.Cut(strings.TrimRight(word, "*@#"), "=")
			switch word[len(word)-1] {
			case '#':
				fmt.Fprintf(&stream, "M 160000 1%039s %s\n", content, name)
			case '@':
				fmt.Fprintf(&stream, "M 120000 inline %s\ndata 2\nx%1s\n", name, content)
			case '*':
				fmt.Fprintf(&stream, "M 100755 inline %s\ndata 2\nx%1s\n", name, content)
			default:
				fmt.Fprintf(&stream, "M 100644 inline %s\ndata 2\nx%1s\n", name, content)
			}
		}
		fmt.Fprintf(&stream, "\nget-mark :%d\n", i+1)
	}
	dir := gittest.New(t).Dir
	importer := exec.Command("git", "-C", dir, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(stream.String())
	commits, err := importer.Output()
	require.NoError(t, err)
	repo, err := git.Open(dir)
	require.NoError(t, err)
	loader := tree.NewLoader(repo)
	t.Cleanup(func() { loader.Close() })
	var trees []*tree.Tree
	for commit := range strings.FieldsSeq(string(commits)) {
		made, err := loader.Commit(commit)
		require.NoError(t, err)
		trees = append(trees, made)
	}
	return trees
}

func paths(list string) []string { return strings.Fields(list) }

func TestOf(t *testing.T) {
	in := treesOf(t, "a dir/b dir/c link@ module#")[0]
	for name, c := range map[string]struct {
		trace observe.Trace
		want  Footprint
	}{
		"nothing": {},
		"any use binds a file": {
			observe.Trace{Read: paths("a"), Asked: paths("dir/b"), Written: paths("dir/c")},
			Footprint{Files: paths("a dir/b dir/c")},
		},
		"a read outweighs a name": {
			observe.Trace{Read: paths("a"), Named: paths("a dir/b")},
			Footprint{Files: paths("a"), Names: paths("dir/b")},
		},
		"an absent folder stands for all in it": {
			observe.Trace{Read: paths("built/x/y"), Named: paths("built/z"), Listed: paths("built/x")},
			Footprint{Files: paths("built")},
		},
		"an absent path binds its folder": {
			observe.Trace{Asked: paths("dir/absent")},
			Footprint{Files: paths("dir/absent"), Names: paths("dir")},
		},
		"a submodule stands for its files": {
			observe.Trace{Named: paths("module/x"), Listed: paths("module")},
			Footprint{Files: paths("module")},
		},
		"listings":     {observe.Trace{Listed: paths(". dir")}, Footprint{Folders: paths(". dir")}},
		"a blind spot": {observe.Trace{Incomplete: "why"}, Footprint{Whole: "why"}},
		"a server":     {observe.Trace{Server: "[::1]:80"}, Footprint{Whole: "it talked to a local server at [::1]:80"}},
		"a name that JSON would alter": {
			observe.Trace{Read: []string{"caf\xe9"}},
			Footprint{Files: []string{"caf\xe9"}, Whole: `the name "caf\xe9" is not UTF-8, and cannot be stored`},
		},
	} {
		got, err := Of(c.trace, in)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, name)
		again, err := got.In(in)
		require.NoError(t, err)
		assert.Equal(t, got, again, name)
	}
}

func TestUnion(t *testing.T) {
	assert.Zero(t, Union())
	assert.Equal(t,
		Footprint{Files: paths("a b"), Names: paths("c"), Folders: paths("d"), Whole: "first"},
		Union(
			Footprint{Files: paths("b"), Names: paths("a c"), Folders: paths("d")},
			Footprint{Files: paths("a b"), Folders: paths("d"), Whole: "first"},
			Footprint{Whole: "second"},
		))
}

// compare reports whether a footprint's state differs between two trees, and whether it notices a change.
func compare(t *testing.T, f Footprint, before, after *tree.Tree) (differs, notices bool) {
	was, err := f.State(before)
	require.NoError(t, err)
	is, err := f.State(after)
	require.NoError(t, err)
	changes, err := tree.Diff(before, after)
	require.NoError(t, err)
	return was != is, slices.ContainsFunc(changes, f.Notices)
}

func TestWhatChangesAState(t *testing.T) {
	read := func(name string) observe.Trace { return observe.Trace{Read: paths(name)} }
	named, listed := observe.Trace{Named: paths("a")}, observe.Trace{Listed: paths("d")}
	cases := []struct {
		trace         observe.Trace
		before, after string
		differs       bool
	}{
		{read("a"), "a b", "a b=1 c", false},
		{read("a"), "a", "a=1", true},
		{read("a"), "a", "a*", true},
		{read("a"), "a", "a@", true},
		{read("a"), "b", "a/x b", true},
		{read("d"), "d/a", "d/a=1", false},
		{read("m/x"), "m#", "m=1#", true},
		{read("d/absent"), "d/a e/absent", "d@ e/absent", true},
		{observe.Trace{Written: paths("d/new")}, "d/a b", "b", true},
		{named, "a", "a=1*", false},
		{named, "a", "a@", true},
		{named, "a b", "b", true},
		{listed, "d/a d/e/f", "d/a=1* d/e/f=1 g", false},
		{listed, "d/a", "d/a d/e/f", true},
		{listed, "d/a", "d/a/x", true},
	}
	var layouts []string
	for _, c := range cases {
		layouts = append(layouts, c.before, c.after)
	}
	trees := treesOf(t, layouts...)
	for i, c := range cases {
		f, err := Of(c.trace, trees[2*i])
		require.NoError(t, err)
		differs, notices := compare(t, f, trees[2*i], trees[2*i+1])
		assert.Equal(t, c.differs, differs, "state of %+v", c)
		assert.Equal(t, c.differs, notices, "notices of %+v", c)
	}
}

func TestWhatGoesUnnoticedLeavesTheStateAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	somePath := func() string { return pick("", "", "a/", "b/", "a/a/", "a/b/") + pick("a", "b", "c") }
	someFile := func() string { return " " + somePath() + pick("", "=1") + pick("", "", "", "*", "@", "#") }
	// A later path replaces what is in its way, so one more is an edit of any kind.
	var layouts []string
	for range 60 {
		layout := someFile() + someFile() + someFile() + someFile()
		layouts = append(layouts, layout, layout+someFile())
	}
	trees := treesOf(t, layouts...)
	unnoticed := 0
	for range 5000 {
		i := random.IntN(len(trees))
		trace := observe.Trace{Read: paths(somePath()), Named: paths(somePath()), Listed: paths(pick("", ".", somePath()))}
		f, err := Of(trace, trees[i])
		require.NoError(t, err)
		differs, notices := compare(t, f, trees[i], trees[i^1])
		require.False(t, differs && !notices, "%+v from%s to%s", f, layouts[i], layouts[i^1])
		if !notices {
			unnoticed++
		}
	}
	assert.Greater(t, unnoticed, 500)
}
