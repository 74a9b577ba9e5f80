package checkout

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNamesThatDifferInCaseAreBothWrittenOrRefused(t *testing.T) {
	r := project(t)
	r.Git("update-index", "--add", "--cacheinfo", "100644,"+r.Git("rev-parse", "HEAD:src/main.txt")+",readme")
	r.Git("commit", "--quiet", "--message", "two spellings")
	want, commit := head(t, r)
	if _, err := os.Stat(r.Path("ReadMe")); err != nil {
		visit(t, r, want, commit)
		return
	}
	_, err := Acquire(t.Context(), r.Open(), "subject", want, commit, nil)
	require.ErrorContains(t, err, "for one file")
}

func TestTwoSpellingsOfOneNameAreRefused(t *testing.T) {
	require.NoError(t, requireDistinct([]string{"Docs/a", "README", "docs/b"}))
	for _, names := range [][]string{{"README", "Readme"}, {"café", "cafe\u0301"}, {"LINK", "link/file"}} {
		require.ErrorIs(t, requireDistinct(names), ErrUnavailable, names)
	}
}

func TestALinkDoesNotHideThatTheCacheIsInTheWorkTree(t *testing.T) {
	r := project(t)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(r.Path("src"), link); err != nil || !isSameFile(r.Path("src/main.txt"), filepath.Join(link, "main.txt")) {
		t.Skip("this system makes no symbolic links")
	}
	require.True(t, isInside(r.Dir, filepath.Join(link, "not", "yet", "made")))
	require.False(t, isInside(r.Dir, filepath.Dir(link)))
}
