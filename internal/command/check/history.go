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
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/target"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

// History answers what git's history says of a subject.
type History struct {
	repo    *git.Repo
	trees   *tree.Loader
	subject Subject
}

// History opens the history of a subject.
func (p *Project) History(s Subject) History { return History{p.Repo, p.Trees, s} }

// commitLines lists the distinct lines that a format gives for the subject's
// own commits: those since the base or, with no base, the last one.
func (h History) commitLines(format string, options ...string) ([]string, error) {
	if h.subject.Head == "" || h.subject.Head == h.subject.Base {
		return nil, nil
	}
	span := []string{"--max-count=1", h.subject.Head}
	if h.subject.Base != "" {
		span = []string{h.subject.Head, "^" + h.subject.Base}
	}
	list := []string{"rev-list", "--no-commit-header", "--format=" + format}
	out, err := h.repo.Ask(slices.Concat(list, options, span, []string{"--"})...)
	return sorted.Set(strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })), err
}

// trailers lists the changes that the subject's commits name with "Change:".
func (h History) trailers() ([]string, error) {
	return h.commitLines("%(trailers:key=Change,valueonly,unfold)")
}

// Authors lists who made the change. Merging it or waiving something makes
// nobody an author; having other uncommitted edits does.
func (h History) Authors() ([]string, error) {
	waiving, err := h.waivingCommits()
	if err != nil {
		return nil, err
	}
	const format = "%H%x00%an <%ae>%x00%aN <%aE>%x00%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x00)"
	commits, err := h.commitLines(format, "--no-merges")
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
	authors = sorted.Set(authors)
	if h.subject.Work == nil {
		return authors, nil
	}
	committed, err := treeOf(h.trees, h.subject.Head)
	if err == nil && (committed == nil || !differInWaiversAtMost(committed, h.subject.Tree)) {
		authors = append(authors, User(h.repo))
	}
	return authors, err
}

// waivingCommits are those since the base that edit waivers, and nothing else.
func (h History) waivingCommits() (map[string]bool, error) {
	if h.subject.Base == "" || h.subject.Head == "" || h.subject.Head == h.subject.Base {
		return nil, nil
	}
	out, err := h.repo.Ask("rev-list", "--no-commit-header", "--format=%H %P", "--min-parents=1", "--no-merges",
		"--full-history", h.subject.Head, "^"+h.subject.Base, "--", "*"+contracts.EvidenceFile)
	if err != nil {
		return nil, err
	}
	waiving := map[string]bool{}
	for line := range strings.Lines(out) {
		commit, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
		before, errBefore := treeOf(h.trees, parent)
		after, errAfter := treeOf(h.trees, commit)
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

// since is the part of the base's history that could hold a waiver, as a range for git. A waiver
// has the start of the id of the commit that it was given on, so it is in none of that commit's history.
func (h History) since(givenOn string) (span []string, err error) {
	const shortID = 12
	span = []string{h.subject.Base}
	if len(givenOn) >= shortID {
		commit := h.subject.Base
		if !strings.HasPrefix(commit, givenOn) {
			commit, _ = h.repo.Resolve(givenOn) // without it, the whole history is searched
		}
		if strings.HasPrefix(commit, givenOn) {
			span = append(span, "^"+commit)
		}
	}
	cut, err := h.repo.IsCut(span...)
	if cut {
		return nil, problem.Errorf("this shallow clone lacks the history that shows whether a waiver has served before").
			WithNext("%s", target.Unshallow(h.repo, ""))
	}
	return span, err
}
