package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
)

// StopEvent is what an agent tells the hook that runs when it is about to stop.
type StopEvent struct {
	// Dir is where the agent stands. Cursor gives none, and runs the hook in the project.
	Dir string `json:"cwd"`
	// Continuing is true if the hook has already kept the agent going.
	Continuing bool `json:"stop_hook_active"`
	// FollowUps counts how often it has, and Status says why the turn ended. Only Cursor gives these.
	FollowUps int    `json:"loop_count"`
	Status    string `json:"status"`
}

// ReadStop parses a Stop hook's input.
func ReadStop(input io.Reader) (StopEvent, error) {
	var event StopEvent
	raw, err := io.ReadAll(input)
	text, textErr := contracts.Text(raw)
	if err := cmp.Or(err, textErr, json.Unmarshal([]byte(text), &event)); err != nil {
		return event, fmt.Errorf("this is not a Stop hook's input: %w", err)
	}
	event.Dir = cmp.Or(event.Dir, ".")
	return event, nil
}

// WasInterrupted is true if the agent did not stop of its own accord.
func (e StopEvent) WasInterrupted() bool { return cmp.Or(e.Status, "completed") != "completed" }

// Project gives the folder to judge for an agent that stands in dir, which may be a submodule, another clone or no
// repository at all. It is the project that the agent was started in or, if it has gone into one, a linked work tree
// of that. If the agent names no project that has contracts, it is the nearest at or above dir that has some.
func (a Agent) Project(dir string) string {
	around := repositoriesAround(dir)
	if started := os.Getenv(a.projectVariable); started != "" {
		if named := repositoriesAround(started); len(named) > 0 && hasContracts(named[0]) {
			for _, repo := range around {
				if repo.CommonDir == named[0].CommonDir {
					return repo.WorkTree
				}
			}
			return named[0].WorkTree
		}
	}
	for _, repo := range around {
		if hasContracts(repo) {
			return repo.WorkTree
		}
	}
	return dir
}

// repositoriesAround lists the work trees that hold a folder, innermost first.
func repositoriesAround(dir string) (repos []*git.Repo) {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		if disk.Has(filepath.Join(dir, ".git")) {
			if repo, err := git.OpenOther(dir); err == nil {
				_ = repo.Close()
				repos = append(repos, repo)
			}
		}
		if dir == filepath.Dir(dir) {
			return repos
		}
	}
}

// hasContracts goes by the last commit too, so that deleting them does not let an agent go.
func hasContracts(repo *git.Repo) bool {
	names := []string{contracts.EvidenceFile, packet.Folder}
	if len(present(repo, names)) > 0 {
		return true
	}
	committed, _ := repo.Ask(append([]string{"ls-tree", "HEAD", "--"}, names...)...)
	return committed != ""
}

// Stop judges the work tree for an agent that wants to stop. What only a person
// or CI can give does not hold the agent back, and nor does work that it has not touched.
func Stop(ctx context.Context, p *check.Project) (gate.Decision, error) {
	subject, err := p.Subject("", "")
	if err != nil {
		return gate.Decision{}, err
	}
	if subject.BaseTree != nil && subject.BaseTree.ID() == subject.Tree.ID() {
		return gate.Decision{Allowed: true}, nil
	}
	c, err := p.Examine(subject, check.Question{})
	if err != nil {
		return gate.Decision{}, err
	}
	return c.Decide(ctx, gate.Mode{BareEnvironment: true, AllowPending: true, NeedsOwnRun: true})
}

// KeepGoing is the answer that sends the agent back to work, with the reason.
func (a Agent) KeepGoing(reason string) []byte {
	if a.flat {
		return receipt.Encode(map[string]string{"followup_message": reason})
	}
	return receipt.Encode(map[string]string{"decision": "block", "reason": reason})
}
