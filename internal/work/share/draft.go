package share

import (
	"bytes"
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
	var script bytes.Buffer
	fmt.Fprintf(&script, "commit %s\nmark :1\ncommitter claude-foundation <receipts@claude-foundation.invalid> %d +0000\ndata %d\n%s",
		scratch, now.Unix(), len(message), message)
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

	cmd := repo.Command("fast-import", "--quiet")
	cmd.Stdin = &script
	out, err := git.Output(cmd)
	return strings.TrimSpace(string(out)), err
}
