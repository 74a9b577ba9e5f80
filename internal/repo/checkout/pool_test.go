package checkout

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
)

func acquire(t testing.TB, r *gittest.Repo) *Checkout {
	t.Helper()
	c, err := Acquire(t.Context(), r.Open(), "subject", workTree(t, r), r.Git("rev-parse", "HEAD"), func() {
		t.Error("waited while a folder was free")
	})
	require.NoError(t, err)
	return c
}

func TestWorkTreesShareAPoolAndKeepTheirOwnFolder(t *testing.T) {
	r := project(t)
	linked := gittest.At(t, t.TempDir())
	r.Git("worktree", "add", "--detach", linked.Dir)
	first, second := acquire(t, r), acquire(t, linked)
	require.NotEqual(t, first.Dir, second.Dir)
	require.Equal(t, filepath.Base(r.Dir), filepath.Base(second.Dir))
	require.NoError(t, first.Release())
	require.NoError(t, second.Release())

	again := acquire(t, linked)
	require.Equal(t, second.Dir, again.Dir)
	require.NoError(t, again.Release())

	require.NoError(t, Trim(r.Open(), time.Time{}, 1<<30))
	require.DirExists(t, first.Dir)
	require.NoError(t, os.Chtimes(first.place.dir+userSuffix, time.Time{}, time.Now().Add(-time.Minute)))
	require.NoError(t, Trim(r.Open(), time.Time{}, 0))
	require.NoDirExists(t, first.Dir)
	require.DirExists(t, second.Dir)
}

func TestAFullPoolWaits(t *testing.T) {
	r := project(t)
	want, commit := head(t, r)
	var last *Checkout
	for range poolSize() {
		c := acquire(t, r)
		t.Cleanup(func() { require.NoError(t, c.Release()) })
		last = c
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Acquire(ctx, r.Open(), "subject", want, commit, cancel)
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, Remove(r.Open()))
	require.FileExists(t, filepath.Join(last.Dir, "README"))

	next, err := Acquire(t.Context(), r.Open(), "subject", want, commit, func() { require.NoError(t, last.Release()) })
	require.NoError(t, err)
	require.NoError(t, next.Release())
	require.NoError(t, Remove(r.Open()))
	require.NoDirExists(t, next.Dir)
}

func TestNoSearchUpwardsFindsAnotherProject(t *testing.T) {
	r := gittest.New(t)
	home, temporary := gittest.At(t, t.TempDir()), gittest.At(t, t.TempDir())
	if !isAwayFromProjects(temporary.Dir) {
		t.Skip("temporary files lie inside a project here")
	}
	placeWith := func(home string) string {
		for name, value := range map[string]string{"XDG_CACHE_HOME": home, "HOME": home, "LocalAppData": home, "TMPDIR": temporary.Dir, "TMP": temporary.Dir} {
			t.Setenv(name, value)
		}
		dir, err := homeOf(r.Open())
		require.NoError(t, err)
		return dir
	}
	require.True(t, isInside(home.Dir, placeWith(home.Dir)))
	home.Write("node_modules/pad/index.js", "")
	require.True(t, isInside(temporary.Dir, placeWith(home.Dir)))
	require.True(t, isInside(temporary.Dir, placeWith(r.Dir)))
}
