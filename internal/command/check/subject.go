package check

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/repo/tree"
)

// Subject is what is judged: the work tree or a commit, and what it is a change from.
type Subject struct {
	Tree *tree.Tree
	// Work is set for the work tree, and Commit for a commit.
	Work   *tree.Snapshot
	Commit string
	// Head is the commit whose history the work has; empty before the first commit.
	Head string
	target.Baseline
	// BaseTree is the base's files, or nil if there is no base.
	BaseTree *tree.Tree
	// TestsBase holds the tests that the work must keep. It is BaseTree or, for a work tree with no base, HEAD's files.
	TestsBase *tree.Tree
	// GivenBase is the --base that the user gave, if any.
	GivenBase string
}

// Subject builds the commit that rev names or, if rev is empty, the work tree.
// base, if set, overrides the target branch.
func (p *Project) Subject(rev, base string) (Subject, error) {
	defer p.Repo.Steady()()
	if rev == "" {
		return p.workSubject(base)
	}
	onto, err := target.Find(p.Repo, base)
	if err != nil {
		return Subject{}, err
	}
	commit, err := p.Repo.Resolve(rev)
	if err != nil {
		return Subject{}, err
	}
	baseline, err := onto.ForCommit(p.Repo, commit)
	if err != nil {
		return Subject{}, err
	}
	s, err := p.CommitSubject(commit, baseline)
	s.GivenBase = base
	return s, err
}

// CommitSubject builds a commit as a subject, on a baseline of the caller's choice.
func (p *Project) CommitSubject(commit string, baseline target.Baseline) (Subject, error) {
	t, err := p.Trees.Commit(commit)
	if err != nil {
		return Subject{}, err
	}
	base, err := treeOf(p.Trees, baseline.Base)
	return Subject{Tree: t, Commit: commit, Head: commit, Baseline: baseline, BaseTree: base, TestsBase: base}, err
}

func (p *Project) workSubject(base string) (Subject, error) {
	if p.Repo.WorkTree == "" {
		return Subject{}, problem.Errorf("a bare repository has no work tree").WithNext("name a commit with --commit REV")
	}
	// The files are read while git is asked about the branches.
	var s Subject
	var reading errgroup.Group
	reading.Go(func() (err error) {
		s, err = p.Refresh(Subject{GivenBase: base})
		return err
	})
	head, baseline, err := workBaseline(p.Repo, base)
	testsBase, baseErr := treeOf(p.Trees, cmp.Or(baseline.Base, head))
	err = cmp.Or(reading.Wait(), err, baseErr)
	s.Head = head
	s.Baseline = baseline
	s.TestsBase = testsBase
	if baseline.Base != "" {
		s.BaseTree = testsBase
	}
	return s, err
}

func workBaseline(repo *git.Repo, base string) (head string, baseline target.Baseline, err error) {
	onto, err := target.Find(repo, base)
	if err != nil {
		return "", baseline, err
	}
	head, err = repo.ResolveIfAny("HEAD") // There is none before the first commit.
	if err != nil {
		return "", baseline, err
	}
	baseline, err = onto.ForWorkTree(repo, head)
	return head, baseline, err
}

// Refresh reads the work tree again, on the same baseline.
func (p *Project) Refresh(s Subject) (_ Subject, err error) {
	s.Work, err = p.Trees.Work()
	if err == nil {
		s.Tree = s.Work.Tree
	}
	return s, err
}

// treeOf is a commit's tree, or nil for no commit.
func treeOf(trees *tree.Loader, commit string) (*tree.Tree, error) {
	if commit == "" {
		return nil, nil
	}
	return trees.Commit(commit)
}
