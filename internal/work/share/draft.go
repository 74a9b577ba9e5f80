package share

import (
	"fmt"
	"strings"
	"time"

	"claude-foundation/internal/repo/git"
)

// draft is the ref's next commit: its parent's files, if it has a parent, and these.
type draft struct {
	parent string
	kept   []entry
	added  []file
}

// commit writes the draft to git's objects, with one process however many files it has.
func (d draft) commit(repo *git.Repo, now time.Time) (string, error) {
	const scratch, message = "refs/claude-foundation/draft", "Share receipts\n"
	var script strings.Builder
	fmt.Fprintf(&script, "commit %s\nmark :1\n", scratch)
	fmt.Fprintf(&script, "committer claude-foundation <receipts@claude-foundation.invalid> %d +0000\n", now.Unix())
	fmt.Fprintf(&script, "data %d\n%s", len(message), message)
	if d.parent != "" {
		fmt.Fprintf(&script, "from %s\n", d.parent)
	}
	for _, e := range d.kept {
		fmt.Fprintf(&script, "M 100644 %s %s\n", e.blob, e.path)
	}
	for _, f := range d.added {
		fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", f.path, len(f.data), f.data)
	}
	// The reset leaves no ref behind.
	fmt.Fprintf(&script, "\nget-mark :1\nreset %s\n\n", scratch)

	commit, err := repo.Feed(script.String(), "fast-import", "--quiet")
	return strings.TrimSpace(commit), err
}
