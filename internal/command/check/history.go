package check

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/repo/tree"
)

// commitLines lists the distinct lines that a format gives for the subject's
// own commits: those since the base or, with no base, the last one.
func (p *Project) commitLines(s Subject, format string, options ...string) ([]string, error) {
	if s.Head == "" || s.Head == s.Base {
		return nil, nil
	}
	span := []string{"--max-count=1", s.Head}
	if s.Base != "" {
		span = []string{s.Head, "^" + s.Base}
	}
	out, err := p.Repo.Ask(slices.Concat([]string{"rev-list", "--no-commit-header", "--format=" + format}, options, span, []string{"--"})...)
	lines := strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
	slices.Sort(lines)
	return slices.Compact(lines), err
}

// Trailers lists the changes that the subject's commits name with "Change:".
func (p *Project) Trailers(s Subject) ([]string, error) {
	return p.commitLines(s, "%(trailers:key=Change,valueonly,unfold)")
}

// Authors lists who made the change. Merging it or waiving something makes
// nobody an author; having other uncommitted edits does.
func (p *Project) Authors(s Subject) ([]string, error) {
	waiving, err := p.waivingCommits(s)
	if err != nil {
		return nil, err
	}
	const format = "%H%x00%an <%ae>%x00%aN <%aE>%x00%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x00)"
	commits, err := p.commitLines(s, format, "--no-merges")
	if err != nil {
		return nil, err
	}
	var authors []string
	for _, commit := range commits {
		fields := strings.FieldsFunc(commit, func(r rune) bool { return r == 0 })
		if !waiving[fields[0]] {
			authors = append(authors, fields[1:]...)
		}
	}
	slices.Sort(authors)
	authors = slices.Compact(authors)
	if s.Work == nil {
		return authors, nil
	}
	committed, err := p.treeOf(s.Head)
	if err == nil && (committed == nil || !differInWaiversAtMost(committed, s.Tree)) {
		authors = append(authors, p.User())
	}
	return authors, err
}

// waivingCommits are those since the base that edit waivers, and nothing else.
func (p *Project) waivingCommits(s Subject) (map[string]bool, error) {
	if s.Base == "" || s.Head == "" || s.Head == s.Base {
		return nil, nil
	}
	out, err := p.Repo.Ask("rev-list", "--no-commit-header", "--format=%H %P", "--min-parents=1", "--no-merges",
		"--full-history", s.Head, "^"+s.Base, "--", "*"+contracts.EvidenceFile)
	if err != nil {
		return nil, err
	}
	waiving := map[string]bool{}
	for line := range strings.Lines(out) {
		commit, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
		before, errBefore := p.treeOf(parent)
		after, errAfter := p.treeOf(commit)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		waiving[commit] = differInWaiversAtMost(before, after)
	}
	return waiving, nil
}

func differInWaiversAtMost(before, after *tree.Tree) bool {
	changes, err := tree.Diff(before, after)
	return err == nil && !slices.ContainsFunc(changes, func(change tree.Change) bool {
		isContract := change.Path == contracts.EvidenceFile ||
			strings.HasPrefix(change.Path, packet.Folder+"/") && path.Base(change.Path) == contracts.EvidenceFile
		if !isContract {
			return true
		}
		was, errBefore := withoutWaivers(before, change.Path)
		is, errAfter := withoutWaivers(after, change.Path)
		return errBefore != nil || errAfter != nil || !bytes.Equal(was, is)
	})
}

func withoutWaivers(t *tree.Tree, name string) ([]byte, error) {
	file, err := fs.ReadFile(t, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return contracts.SetWaivers(file, nil)
}

// historySince is the part of the base's history that could hold a waiver, as a range for git. A waiver
// has the start of the id of the commit that it was given on, so it is in none of that commit's history.
func (c *Case) historySince(givenOn string) (span []string, err error) {
	const shortID = 12
	span = []string{c.Subject.Base}
	if len(givenOn) >= shortID {
		commit := c.Subject.Base
		if !strings.HasPrefix(commit, givenOn) {
			commit, _ = c.Repo.Resolve(givenOn) // without it, the whole history is searched
		}
		if strings.HasPrefix(commit, givenOn) {
			span = append(span, "^"+commit)
		}
	}
	cut, err := c.Repo.IsCut(span...)
	if cut {
		return nil, problem.Errorf("this shallow clone lacks the history that shows whether a waiver has served before").
			WithNext("%s", target.Unshallow(c.Repo, ""))
	}
	return span, err
}
