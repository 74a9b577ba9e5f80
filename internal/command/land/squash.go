package land

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/internal/repo/target"
)

// squash credits the commit to those who wrote the work, never to whoever lands
// it, and keeps its trailers: the gate reads both from it.
func (l *landing) squash(tree, onto string) (merged, error) {
	all, err := l.log(l.head, "^"+onto)
	if err != nil {
		return merged{}, err
	}
	added, err := l.added(all, tree, onto)
	if err != nil {
		return merged{}, err
	}
	trailers, err := l.trailersToKeep(all, added, onto)
	if err != nil {
		return merged{}, err
	}
	first := added[0]
	for _, c := range added {
		for _, author := range []string{c.author(), c.mappedAuthor} {
			if author != first.author() {
				trailers = append(trailers, "Co-authored-by: "+author)
			}
		}
	}
	message, err := l.withTrailers(cmp.Or(l.Message, squashMessage(added)), trailers)
	if err != nil {
		return merged{}, err
	}
	author := []string{"GIT_AUTHOR_NAME=" + first.name, "GIT_AUTHOR_EMAIL=" + first.address}
	commit, err := l.commit(tree, message, author, onto)
	return merged{commit: commit, strategy: Squash}, err
}

func squashMessage(commits []logged) string {
	if len(commits) == 1 {
		return commits[0].message
	}
	lines := []string{commits[0].subject, ""}
	for _, c := range commits {
		lines = append(lines, "* "+c.subject)
	}
	return strings.Join(lines, "\n")
}

// added picks, from the branch's commits, those whose work the squash brings. It is never empty.
// The target may have the others under new ids: the lower part of a stack as a squash, or one as a cherry-pick.
func (l *landing) added(all []logged, tree, onto string) ([]logged, error) {
	rest := []string{l.head, "^" + onto}
	for _, c := range slices.Backward(all[:len(all)-1]) {
		if l.hasLanded(c.id, onto) {
			rest = append(rest, "^"+c.id)
			break
		}
	}
	above, err := l.log(rest...)
	if err != nil {
		return nil, err
	}
	picked, err := l.cherryPicked(tree, onto)
	if err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(slices.Clone(above), func(c logged) bool { return c.isMerge || picked[c.id] })
	if len(added) == 0 {
		// A merge can add something of its own.
		return above[len(above)-1:], nil
	}
	return added, nil
}

// hasLanded reports whether the branch up to a commit changes something, and the target has all of that.
func (l *landing) hasLanded(commit, onto string) bool {
	fork := target.MergeBase(l.Repo, onto, commit)
	if fork == onto {
		return false
	}
	merge, err := l.Repo.Run("merge-tree", "--write-tree", "--no-messages", onto, commit)
	return err == nil && merge == l.treeOf(onto) && l.treeOf(commit) != l.treeOf(fork)
}

func (l *landing) treeOf(commit string) string {
	tree, _ := l.Repo.Ask("rev-parse", commit+"^{tree}")
	return tree
}

// cherryPicked finds the commits that the target has a copy of. One whose files the squash
// changes all the same is left out, since the target may have reverted its copy.
func (l *landing) cherryPicked(tree, onto string) (map[string]bool, error) {
	marked, err := l.Repo.Run("rev-list", "--cherry-mark", "--right-only", "--no-merges", onto+"..."+l.head, "--")
	if err != nil || !strings.Contains(marked, "=") {
		return nil, err
	}
	changed, err := l.changedFiles(onto, tree)
	if err != nil {
		return nil, err
	}
	picked := map[string]bool{}
	for line := range strings.FieldsSeq(marked) {
		commit, isCopied := strings.CutPrefix(line, "=")
		if !isCopied {
			continue
		}
		files, err := l.changedFiles(commit)
		if err != nil {
			return nil, err
		}
		picked[commit] = !slices.ContainsFunc(files, func(file string) bool { return slices.Contains(changed, file) })
	}
	return picked, nil
}

// changedFiles compares two trees, or one commit with its parent.
func (l *landing) changedFiles(revisions ...string) ([]string, error) {
	out, err := l.Repo.Run(append([]string{"diff-tree", "-r", "-z", "--name-only", "--no-commit-id"}, revisions...)...)
	return nulFields(out), err
}

// trailersToKeep leaves out a trailer only if its commit has landed, and took it along.
func (l *landing) trailersToKeep(all, added []logged, onto string) (trailers []string, err error) {
	var landed []string
	if len(added) < len(all) {
		messages, err := l.Repo.Run(slices.Concat(
			[]string{"rev-list", "--no-commit-header", "--format=%B", onto, "--not"}, all[0].parents, []string{"--"})...)
		if err != nil {
			return nil, err
		}
		landed = strings.Split(messages, "\n")
	}
	for _, c := range all {
		isNew := c.isMerge || slices.ContainsFunc(added, func(other logged) bool { return other.id == c.id })
		for _, trailer := range c.trailers {
			if isNew || !slices.Contains(landed, trailer) {
				trailers = append(trailers, trailer)
			}
		}
	}
	return trailers, nil
}

func (l *landing) withTrailers(message string, trailers []string) (string, error) {
	args := []string{"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--if-missing=add"}
	for _, trailer := range trailers {
		args = append(args, "--trailer="+trailer)
	}
	return l.Repo.Feed(strings.TrimSpace(message)+"\n", args...)
}

// logged is one commit of the branch.
type logged struct {
	id, name, address string
	// mappedAuthor is the author as the mailmap has them.
	mappedAuthor      string
	subject, message  string
	trailers, parents []string
	isMerge           bool
}

func (c logged) author() string { return c.name + " <" + c.address + ">" }

// log lists a range of commits, oldest first.
func (l *landing) log(revisions ...string) (commits []logged, err error) {
	format := []string{"%H", "%an", "%ae", "%aN <%aE>", "%s", "%B", "%(trailers:only,unfold)", "%P"}
	options := []string{"rev-list", "--reverse", "--topo-order", "--no-commit-header"}
	options = append(options, "--format=%x00"+strings.Join(format, "%x00"))
	out, err := l.Repo.Run(slices.Concat(options, revisions, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	for f := range slices.Chunk(strings.Split(out, "\x00")[1:], len(format)) {
		parents := strings.Fields(f[7])
		commits = append(commits, logged{
			id: f[0], name: f[1], address: f[2], mappedAuthor: f[3], subject: f[4], message: f[5],
			trailers: strings.FieldsFunc(f[6], func(r rune) bool { return r == '\n' }),
			parents:  parents, isMerge: len(parents) > 1,
		})
	}
	return commits, nil
}
