package run

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/internal/work/plan"
)

// runVariables are what every command of a proof is told, under Change Loop's names.
func (r *runner) runVariables(dir *workdir, repository string) map[string]string {
	return map[string]string{
		"FOUNDATION_CONTROL_ROOT":  dir.path,
		"FOUNDATION_REPOSITORY_ID": cmp.Or(repository, contracts.RootRepository),
		"FOUNDATION_PROOF_RUN_ID":  r.id,
	}
}

// stepVariables are what one command of a provider is told.
func (r *runner) stepVariables(dir *workdir, job *plan.Job, scratch string) (map[string]string, error) {
	p := job.Provider
	variables := merged(r.runVariables(dir, p.Repository), map[string]string{
		contracts.ScratchVariable:         scratch,
		"FOUNDATION_COMMAND_EXECUTION_ID": filepath.Base(scratch),
		"FOUNDATION_EXECUTION_ID":         filepath.Base(scratch),
	})
	if p.Adapter == contracts.MutateAdapter {
		own, err := mutate.Prepare(job.MutationRequest(dir.path, scratch))
		if err != nil {
			return nil, err
		}
		variables = merged(variables, own)
	}
	if job.Content.Change == "" && len(p.Contract.Repositories) == 0 {
		return variables, nil
	}
	file := scratch + ".repositories.json"
	variables[plan.ChangeVariable] = p.Contract.Change
	variables[plan.RepositoriesVariable] = file
	return variables, os.WriteFile(file, receipt.Encode(r.repositoriesFile(dir, p)), 0o600)
}

type repositoriesFile struct {
	Version      int                        `json:"version"`
	ChangeID     string                     `json:"changeId"`
	Provider     string                     `json:"provider"`
	ProofRunID   string                     `json:"proofRunId"`
	Repositories map[string]repositoryEntry `json:"repositories"`
}

type repositoryEntry struct {
	Path     string `json:"path"`
	Access   string `json:"access"`
	BaseHead string `json:"baseHead,omitempty"`
}

func (r *runner) repositoriesFile(dir *workdir, p *contracts.Provider) repositoriesFile {
	entries := map[string]repositoryEntry{contracts.RootRepository: {dir.path, "write", r.Base}}
	for _, id := range plan.OtherRepositories(p) {
		entry := repositoryEntry{Path: r.folderOf(dir, id), Access: "write"}
		if p.Contract.Repositories[id].ReadOnly {
			entry.Access = "read"
		}
		entries[id] = entry
	}
	return repositoriesFile{1, p.Contract.Change, p.Name, r.id, entries}
}

func merged(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// repositoryPath finds a repository by id in any contract of the plan.
func (r *runner) repositoryPath(id string) string {
	if id == "" {
		return "."
	}
	for _, job := range r.Plan.Jobs {
		if repository, listed := job.Provider.Contract.Repositories[id]; listed {
			return filepath.FromSlash(repository.Path)
		}
	}
	return "."
}

func expandAll(values, variables map[string]string) map[string]string {
	expanded := make(map[string]string, len(values))
	for name, value := range values {
		expanded[name] = shell.Expand(value, variables)
	}
	return expanded
}
