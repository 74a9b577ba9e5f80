package target_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/target"
)

// project is a remote whose default branch has three commits, and whose topic adds two to the second.
type project struct {
	*gittest.Repo
	fork, tip string
}

func newProject(t *testing.T, defaultBranch string) project {
	p := project{Repo: gittest.New(t, "--initial-branch="+defaultBranch)}
	p.Commit("first")
	p.fork = p.Commit("second")
	p.Git("switch", "--quiet", "--create", "topic")
	p.Commit("work")
	p.Commit("more work")
	p.Git("switch", "--quiet", defaultBranch)
	p.tip = p.Commit("third")
	return p
}

func baselineOf(r *gittest.Repo, given string) (target.Baseline, error) {
	repo := r.Open()
	onto, err := target.Find(repo, given)
	if err != nil {
		return target.Baseline{}, err
	}
	return onto.ForWorkTree(repo, r.Git("rev-parse", "HEAD"))
}

func shell(t *testing.T, r *gittest.Repo, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.Dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, out)
}

func TestACloneThatCannotCompareNamesAFetchThatWorks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ defaultBranch, checkout, given string }{
		"one commit, by its id":      {"main", "git fetch -q --depth 1 origin $(git ls-remote origin topic | cut -f1); git checkout -q FETCH_HEAD", ""},
		"a pull request's ref":       {"trunk", "git fetch -q origin topic:refs/remotes/pull/1/head --refmap=; git checkout -q pull/1/head", ""},
		"a single branch":            {"release", "git remote set-branches origin topic; git fetch -q; git switch -q topic", ""},
		"a single branch named main": {"main", "git fetch -q origin topic; git checkout -qB main FETCH_HEAD", ""},
		"no merge base":              {"main", "git fetch -q --depth 1; git switch -q topic", ""},
		"a base that is not fetched": {"main", "git fetch -q --depth 1 origin topic; git switch -q topic", "origin/main"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, clone := newProject(t, c.defaultBranch), gittest.New(t)
			clone.Git("remote", "add", "origin", "file://"+p.Dir)
			shell(t, clone, c.checkout)

			_, err := baselineOf(clone, c.given)
			require.Error(t, err)
			require.False(t, problem.IsRefusal(err))
			shell(t, clone, problem.Next(err))

			baseline, err := baselineOf(clone, c.given)
			require.NoError(t, err)
			require.Equal(t, target.Baseline{Target: c.defaultBranch, Tip: p.tip, Base: p.fork}, baseline)
		})
	}
}

func TestAnUnreachableRemoteIsNotAMissingTarget(t *testing.T) {
	t.Parallel()
	p := newProject(t, "trunk")
	clone := p.Clone("--single-branch", "--branch=topic")
	clone.Git("remote", "set-url", "origin", p.Path("gone"))
	_, err := baselineOf(clone, "")
	require.Error(t, err)

	clone.Git("remote", "set-url", "origin", p.Dir)
	shell(t, clone, problem.Next(err))
	baseline, err := baselineOf(clone, "")
	require.NoError(t, err)
	require.Equal(t, p.fork, baseline.Base)
}

func TestAShallowCloneNeedsTheWorkButNoMore(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main")
	clone := p.Clone("--depth=1")
	clone.Git("switch", "--quiet", "--create", "local")
	clone.Commit("work")
	baseline, err := baselineOf(clone, "")
	require.NoError(t, err)
	require.Equal(t, p.tip, baseline.Base)

	// A merge with both its parents has a base, but not all of the work's commits.
	p.Git("switch", "--quiet", "--create", "merged")
	p.Git("merge", "--quiet", "--no-edit", "topic")
	p.Git("switch", "--quiet", "main")
	clone.Git("fetch", "--quiet", "--depth=2", "origin", "merged")
	clone.Git("checkout", "--quiet", "FETCH_HEAD")
	_, err = baselineOf(clone, "")
	require.ErrorContains(t, err, "shallow")
}

func TestANewProjectHasNothingToFetch(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, "--initial-branch=trunk")
	r.Commit("first")
	r.Git("remote", "add", "origin", r.Path("not-made-yet"))
	baseline, err := baselineOf(r, "")
	require.NoError(t, err)
	require.Zero(t, baseline)
}

func TestTheWorkTreesOfABareCloneGoByItsBranches(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"main", "stable"} {
		p := newProject(t, name)
		linked := gittest.At(t, t.TempDir())
		p.Clone("--bare").Git("worktree", "add", "--quiet", linked.Dir, "topic")
		linked.Git("fetch", "--quiet")
		baseline, err := baselineOf(linked, "")
		require.NoError(t, err)
		require.Equal(t, target.Baseline{Target: name, Tip: p.tip, Base: p.fork}, baseline)
	}
}

func TestAKnownTargetTakesNoProcess(t *testing.T) {
	p := newProject(t, "master")
	p.Git("branch", "main")
	for _, clone := range []*gittest.Repo{p.Clone(), p.Clone("--depth=1")} {
		find := func() {
			gittest.WaitOneTick()
			repo := clone.Open()
			onto, err := target.Find(repo, "")
			require.NoError(t, err)
			_, err = onto.ForCommit(repo, p.tip)
			require.NoError(t, err)
			require.NoError(t, repo.Close())
		}
		find()
		require.Empty(t, gittest.Started(t, find))
	}
}

func TestTheDefaultBranchIsFollowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ onRemote, inClone, want string }{
		"renamed to main":          {"git branch -m main", "git fetch -q", "main"},
		"renamed, and pruned":      {"git branch -m stable", "git fetch -q --prune", "stable"},
		"renamed, and left":        {"git branch -m stable", "git fetch -q", "stable"},
		"one branch fetched since": {"git branch -m stable", "git fetch -q; git fetch -q origin topic", "stable"},
		"main is only a branch":    {"git branch main", "git fetch -q", "master"},
		"never recorded":           {"git branch main topic", "git fetch -q; git remote set-head origin --delete", "master"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "master")
			clone := p.Clone("--branch=topic")
			shell(t, p.Repo, c.onRemote)
			shell(t, clone, c.inClone)
			baseline, err := baselineOf(clone, "")
			require.NoError(t, err)
			require.Equal(t, target.Baseline{Target: c.want, Tip: p.tip, Base: p.fork}, baseline)
			require.Equal(t, "refs/remotes/origin/"+c.want, clone.Git("symbolic-ref", "refs/remotes/origin/HEAD"))
		})
	}
}

func TestANameMeansWhatItMeansToGit(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main")
	p.Git("branch", "origin/main", "topic")
	p.Git("branch", "v1", "topic")
	p.Git("tag", "v1", p.fork)
	clone := p.Clone()
	clone.Commit("not pushed")
	clone.Git("switch", "--quiet", "--create", "work")
	for _, given := range []string{"origin/main", "refs/remotes/origin/main", "origin", "origin/HEAD", "main", "v1", "origin/main~"} {
		baseline, err := baselineOf(clone, given)
		require.NoError(t, err)
		require.Equal(t, clone.Git("rev-parse", given), baseline.Tip, given)
	}

	clone.Git("tag", "origin/main", "HEAD")
	_, err := baselineOf(clone, "origin/main")
	require.ErrorContains(t, err, "ambiguous")
	clone.Git("config", target.Setting, "origin/main")
	baseline, err := baselineOf(clone, "")
	require.NoError(t, err)
	require.Equal(t, p.tip, baseline.Tip)
}

func TestAForkFollowsUpstreamUntilItHasCommitsOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newProject(t, "main")
	clone := p.Clone("--bare").Clone()
	p.Git("branch", "--move", "stable")
	later := p.Commit("later")
	clone.Git("remote", "add", "--fetch", "--master=stable", "upstream", p.Dir)
	clone.Git("switch", "--quiet", "--create", "work", "upstream/stable")
	clone.Commit("work")
	baseline, err := baselineOf(clone, "")
	require.NoError(t, err)
	require.Equal(t, target.Baseline{Target: "main", Tip: later, Base: later}, baseline)

	clone.Git("switch", "--quiet", "main")
	own := clone.Commit("the fork's own")
	clone.Git("push", "--quiet")
	clone.Git("merge", "--quiet", "--no-edit", "upstream/stable")
	baseline, err = baselineOf(clone, "")
	require.NoError(t, err)
	require.Equal(t, target.Baseline{Target: "main", Tip: own, Base: own}, baseline)
}

func TestReplacedHistoryIsIgnored(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"replace ref": "git config core.useReplaceRefs true; git replace --graft main topic",
		"graft":       "echo $(git rev-parse main topic) >.git/info/grafts",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "main")
			p.Git("switch", "--quiet", "topic")
			shell(t, p.Repo, script)
			require.NotEqual(t, p.fork, p.Git("merge-base", "main", "topic"))
			baseline, err := baselineOf(p.Repo, "")
			require.NoError(t, err)
			require.Equal(t, p.fork, baseline.Base)
		})
	}
}

func TestDestinationOf(t *testing.T) {
	for ref, want := range map[string]target.Destination{
		"refs/heads/a/b%submit":         {Branch: "a/b%submit", Moves: true},
		"refs/tags/v1":                  {},
		"refs/for/main":                 {Branch: "main"},
		"refs/for/refs/heads/main":      {Branch: "main"},
		"refs/drafts/main%topic=submit": {Branch: "main"},
		"refs/for/main%wip,submit":      {Branch: "main", Moves: true},
	} {
		got, deliversWork := target.DestinationOf(ref)
		require.True(t, deliversWork, ref)
		require.Equal(t, want, got, ref)
	}
	for _, ref := range []string{"refs/notes/commits", "refs/replace/abc", "refs/meta/config", "refs/for/refs/meta/config"} {
		_, deliversWork := target.DestinationOf(ref)
		require.False(t, deliversWork, ref)
	}
}
