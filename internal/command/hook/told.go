package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/repo/git"
)

// mostTellings bounds how often one turn of an agent is held back, so that it cannot loop.
const mostTellings = 3

// ShouldTell reports whether a reason is to hold the agent back, and remembers it. An agent that has been
// held back in this turn is held again only for a new reason, such as a test that it has since skipped.
func (e StopEvent) ShouldTell(project, reason string) bool {
	repo, err := git.OpenOther(project)
	if err != nil {
		return !e.hasBeenTold()
	}
	defer repo.Close()
	path := filepath.Join(repo.Home(), "cache", "told", string(receipt.Sum("told", repo.WorkTree)))
	digest := string(receipt.Sum("reason", reason))
	var told []string
	if e.hasBeenTold() {
		told = strings.Fields(string(cachefile.Read(path)))
		if len(told) == 0 || len(told) >= mostTellings || slices.Contains(told, digest) {
			return false
		}
	}
	remembered := cachefile.Write(path, func(w cachefile.Writer) { w.Text(strings.Join(append(told, digest), " ")) })
	return remembered || !e.hasBeenTold()
}

func (e StopEvent) hasBeenTold() bool { return e.Continuing || e.FollowUps > 0 }
