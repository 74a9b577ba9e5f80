package land

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/repo/target"
)

// squash credits the commit to those who wrote the work, never to whoever lands
// it, and keeps its trailers: the gate reads both from it.
func (l *landing) squash(tree, onto string) (merged, error) {
	commits, trailers, err := l.history(onto)
	if err != nil {
		return merged{}, err
	}
	name, address, message := commits[0].name, commits[0].address, commits[0].message
	if len(commits) > 1 {
		lines := []string{commits[0].subject, ""}
		for _, c := range commits {
			lines = append(lines, "* "+c.subject)
		}
		message = strings.Join(lines, "\n")
	}
	authors, err := l.Authors(check.Subject{Head: l.head, Baseline: target.Baseline{Base: onto}})
	if err != nil {
		return merged{}, err
	}
	for _, author := range authors {
		if author != name+" <"+address+">" {
			trailers = append(trailers, "Co-authored-by: "+author)
		}
	}
	if message, err = l.withTrailers(cmp.Or(l.Message, message), trailers); err != nil {
		return merged{}, err
	}
	commit, err := l.commit(tree, message, []string{"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + address}, onto)
	return merged{commit: commit, strategy: Squash}, err
}

func (l *landing) withTrailers(message string, trailers []string) (string, error) {
	args := []string{"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--if-missing=add"}
	for _, trailer := range trailers {
		args = append(args, "--trailer="+trailer)
	}
	return l.Repo.Feed(strings.TrimSpace(message)+"\n", args...)
}

type written struct{ name, address, subject, message string }

// history lists the work's commits, oldest first, and all their trailers. Merges
// are left out, unless there is nothing else.
func (l *landing) history(onto string) (commits []written, trailers []string, err error) {
	format := []string{"%an", "%ae", "%s", "%B", "%(trailers:only,unfold)", "%P"}
	log, err := l.Repo.Run("rev-list", "--reverse", "--topo-order", "--no-commit-header",
		"--format=%x00"+strings.Join(format, "%x00"), l.head, "^"+onto, "--")
	var merges []written
	for c := range slices.Chunk(strings.Split(log, "\x00")[1:], len(format)) {
		trailers = append(trailers, strings.FieldsFunc(c[4], func(r rune) bool { return r == '\n' })...)
		if commit := (written{c[0], c[1], c[2], c[3]}); len(strings.Fields(c[5])) > 1 {
			merges = append(merges, commit)
		} else {
			commits = append(commits, commit)
		}
	}
	if len(commits) == 0 {
		commits = merges
	}
	return commits, trailers, err
}
