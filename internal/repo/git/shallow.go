package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (r *Repo) shallowFile() string {
	return resolve(r.root(), cmp.Or(getenv(r.env, "GIT_SHALLOW_FILE"), filepath.Join(r.CommonDir, "shallow")))
}

// shallowCommits are those whose parents a shallow clone lacks.
func (r *Repo) shallowCommits() []string {
	content, _ := os.ReadFile(r.shallowFile()) // git, too, takes an unreadable one as empty
	return strings.Fields(string(content))
}

// IsShallow reports whether the clone lacks some of its history.
func (r *Repo) IsShallow() bool { return len(r.shallowCommits()) > 0 }

// IsShallowAt reports whether a commit was fetched without its parents.
func (r *Repo) IsShallowAt(commit string) bool { return slices.Contains(r.shallowCommits(), commit) }

// IsCut reports whether a shallow clone lacks some of a range of commits, given as for git rev-list.
func (r *Repo) IsCut(revisions ...string) (bool, error) {
	shallow := r.shallowCommits()
	if len(shallow) == 0 {
		return false, nil
	}
	oldest, err := r.Ask(slices.Concat([]string{"rev-list", "--max-parents=0"}, revisions, []string{"--"})...)
	if err != nil {
		return false, err
	}
	for commit := range strings.FieldsSeq(oldest) {
		if !slices.Contains(shallow, commit) {
			continue
		}
		// A clone that is exactly as deep as the history lists the first commit too.
		object, err := r.Ask("cat-file", "commit", commit)
		header, _, _ := strings.Cut(object, "\n\n")
		if err != nil || strings.Contains(header, "\nparent ") {
			return true, err
		}
	}
	return false, nil
}
