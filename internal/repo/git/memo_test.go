package git_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/repo/git"
)

func TestNoAnswerOutlivesWhatGitReadForIt(t *testing.T) {
	const mapping = "other <author@example.com>\n"
	authors := []string{"rev-list", "--format=%aN", "HEAD"}
	for name, c := range map[string]struct {
		question      []string
		prepare, edit func(*gittest.Repo)
	}{
		"mailmap": {authors, func(*gittest.Repo) {}, func(r *gittest.Repo) { r.Write(".mailmap", mapping) }},
		"mailmap.file": {
			authors,
			func(r *gittest.Repo) { r.Git("config", "mailmap.file", "names") },
			func(r *gittest.Repo) { r.Write("names", mapping) },
		},
		"shallow file": {authors, func(*gittest.Repo) {}, func(r *gittest.Repo) { r.Write(".git/shallow", r.Git("rev-parse", "HEAD")+"\n") }},
		"a ref in git's own folder": {
			[]string{"rev-parse", "MARK^{commit}"},
			func(r *gittest.Repo) { r.Git("update-ref", "MARK", "HEAD") },
			func(r *gittest.Repo) { r.Git("update-ref", "MARK", "HEAD~") },
		},
		"one of many refs, overwritten in place": {
			[]string{"rev-parse", "tag/99"},
			func(r *gittest.Repo) {
				var commands strings.Builder
				for n := range 100 {
					fmt.Fprintf(&commands, "create refs/tags/tag/%d HEAD\n", n)
				}
				_, err := r.Open().Feed(commands.String(), "update-ref", "--stdin")
				require.NoError(t, err)
			},
			func(r *gittest.Repo) { r.Write(".git/refs/tags/tag/99", r.Git("rev-parse", "HEAD~")+"\n") },
		},
		"an include, past a linked folder": {
			[]string{"config", "--default=none", "section.key"},
			func(r *gittest.Repo) {
				r.Write("dotfiles/git/config", "[include]\npath = ../more\n")
				require.NoError(t, os.Symlink(r.Path("dotfiles/git"), r.Path(".git/linked")))
				r.Git("config", "include.path", "linked/config")
			},
			func(r *gittest.Repo) { r.Write("dotfiles/more", "[section]\nkey = value\n") },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			if strings.Contains(name, "in place") && r.Open().Config("extensions.refStorage") == "reftable" {
				t.Skip("refs are not files")
			}
			r.Commit("first")
			r.Commit("second")
			ask := func() (answer string) {
				gittest.WaitOneTick()
				run(t, r.Dir, func(repo *git.Repo) { answer, _ = repo.Ask(c.question...) })
				require.Equal(t, r.Git(c.question...), answer)
				return answer
			}
			c.prepare(r)
			before := ask()
			c.edit(r)
			require.NotEqual(t, before, ask())
		})
	}
}
