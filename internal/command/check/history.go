package check

import (
	"slices"
	"strings"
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

// Authors lists who made the change. Merging it makes nobody an author; having
// uncommitted edits does.
func (p *Project) Authors(s Subject) ([]string, error) {
	authors, err := p.commitLines(s, "%an <%ae>%n%aN <%aE>%n%(trailers:key=Co-authored-by,valueonly,unfold)", "--no-merges")
	if err != nil || s.Work == nil {
		return authors, err
	}
	committed, err := p.treeOf(s.Head)
	if err == nil && (committed == nil || committed.ID() != s.Tree.ID()) {
		authors = append(authors, p.User())
	}
	return authors, err
}
