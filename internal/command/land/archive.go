package land

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/files/atomicfile"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
)

// Archived is the decision on a change, and where its packet went if that allowed it.
type Archived struct {
	gate.Decision
	Dir    string `json:"dir,omitempty"`
	Record string `json:"record,omitempty"`
	// Kept are the claims that became standing claims.
	Kept []contracts.ClaimID `json:"kept,omitempty"`
	// Notes say what archiving left out, and which evidence it has made due.
	Notes contracts.Findings `json:"notes,omitempty"`
}

// Archive gates the change that a case of the work tree names, and then has
// OpenSpec archive it. It commits nothing.
func Archive(ctx context.Context, c *check.Case, keepClaims bool) (a Archived, err error) {
	if c.Scope.Change == "" {
		return a, errors.New("name the change to archive")
	}
	active := named(c)
	if active.Archived {
		return a, fmt.Errorf("%s is archived already, in %s", active.ID, active.Dir)
	}
	c.RequireTasks()
	a.Decision, err = c.Decide(ctx, gate.Mode{})
	if err != nil || !a.Allowed {
		return a, err
	}
	if keepClaims {
		// A claim that cannot be kept is reported before anything has moved.
		if _, err := promote(c); err != nil {
			return a, err
		}
	}
	if err := runOpenSpec(c.Project.Repo, active); err != nil {
		return a, err
	}
	after, err := c.Again()
	if err == nil {
		err = a.finish(ctx, c, after, keepClaims)
	}
	if err != nil {
		return a, fmt.Errorf("after OpenSpec archived %s: %w", active.ID, err)
	}
	return a, nil
}

// named is the packet that a case asks about.
func named(c *check.Case) *packet.Packet {
	return c.Packets[slices.IndexFunc(c.Packets, func(p *packet.Packet) bool { return p.ID == c.Scope.Change })]
}

func (a *Archived) finish(ctx context.Context, before, after *check.Case, keepClaims bool) (err error) {
	a.Dir = named(after).Dir
	a.Record = path.Join(a.Dir, packet.RecordFile)
	if err := atomicfile.Rewrite(filepath.Join(after.Project.Repo.WorkTree, a.Record), record(a.Decision)); err != nil {
		return err
	}
	if keepClaims {
		if err := a.keepClaims(after); err != nil {
			return err
		}
	}
	after, err = after.Again()
	if err != nil {
		return err
	}
	return a.noteWhatIsDue(ctx, before, after)
}

// keepClaims reads and writes the standing contract under one lock, so that it undoes no other command's edit.
func (a *Archived) keepClaims(c *check.Case) error {
	root := c.Project.Repo.WorkTree
	return atomicfile.Update(filepath.Join(root, contracts.EvidenceFile), 0o644, func([]byte) ([]byte, error) {
		current, err := c.Again()
		if err != nil {
			return nil, err
		}
		kept, err := promote(current)
		if err != nil {
			return nil, err
		}
		a.Kept, a.Notes = kept.ids, kept.notes
		// The claims are written last, so that none is ever without its provider.
		if len(kept.execution) > 0 {
			err = atomicfile.Rewrite(filepath.Join(root, contracts.ExecutionFile), kept.execution)
		}
		return kept.evidence, err
	})
}

func (a *Archived) noteWhatIsDue(ctx context.Context, before, after *check.Case) error {
	changes, err := tree.Diff(before.Plan.Workspace, after.Plan.Workspace)
	if err != nil {
		return err
	}
	var moved []string
	for _, change := range changes {
		if name, inPacket := strings.CutPrefix(change.Path, a.Dir+"/"); inPacket {
			moved = append(moved, name)
		}
	}
	if len(moved) > 0 {
		message := "the packet holds more than documents, and what binds these files sees them move: " + gate.Few(moved, 5)
		a.Notes = append(a.Notes, notice("files-moved", message, ""))
	}
	now, err := after.Decide(ctx, gate.Mode{})
	for _, state := range now.Providers {
		if state.Blocks() {
			message := fmt.Sprintf("%s is now %s: %s", state.Label(), state.Status, state.Reason)
			a.Notes = append(a.Notes, notice("evidence-due", message, state.Next))
		}
	}
	a.Notes = append(a.Notes, now.Findings.At(contracts.Error)...)
	return err
}

// runOpenSpec prefers the version that the project has installed.
func runOpenSpec(repo *git.Repo, p *packet.Packet) error {
	program, err := exec.LookPath(filepath.Join(repo.WorkTree, "node_modules", ".bin", "openspec"))
	if err != nil {
		program, err = exec.LookPath("openspec")
	}
	if err != nil {
		return problem.Errorf("archiving needs the openspec command").WithNext("npm install --global @fission-ai/openspec")
	}
	cmd := exec.Command(program, "archive", "--yes")
	if len(p.Specs) == 0 {
		cmd.Args = append(cmd.Args, "--skip-specs")
	}
	cmd.Args = append(cmd.Args, "--", p.ID)
	cmd.Dir = repo.WorkTree
	cmd.Env = append(cmd.Environ(), "OPENSPEC_TELEMETRY=0", "OPENSPEC_NO_UPDATE_CHECK=1", "NO_COLOR=1")
	out, err := cmd.CombinedOutput()
	// OpenSpec can exit 0 without having moved the folder.
	if err != nil || disk.Resolves(filepath.Join(repo.WorkTree, p.Dir)) {
		return problem.Errorf("openspec did not archive %s:\n%s", p.ID, strings.TrimSpace(string(out))).
			WithNext("%s", gate.Invocation("change", "validate", p.ID))
	}
	return nil
}
