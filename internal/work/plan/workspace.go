package plan

import (
	"cmp"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/sorted"
)

const specsFolder = "openspec"

// documents say what is promised and planned. Editing one changes no result,
// so they are no part of the workspace.
var documents = []string{
	contracts.EvidenceFile,
	contracts.ExecutionFile,
	specsFolder + "/**/*.md",
	packet.Folder + "/**/{evidence,execution,repositories,grounding,handoffs,.openspec}.yaml",
}

// Workspace is a tree without its documents.
func Workspace(t *tree.Tree) (*tree.Tree, error) {
	return t.Select(tree.Selection{Exclude: documents})
}

func (p *Plan) findWorkspace() (err error) {
	var outputs []string
	for _, contract := range slices.Concat(p.request.Judged, p.request.Unjudged) {
		for _, provider := range contract.Providers {
			outputs = append(outputs, outputsOf(provider)...)
		}
	}
	p.outputs = tree.NewPatterns(sorted.Set(outputs)...)

	var created []string
	for _, file := range p.request.Untracked {
		if p.IsOutput(file) {
			created = append(created, file)
		} else {
			p.Untracked = append(p.Untracked, file)
		}
	}
	p.Tree, err = p.request.Tree.Without(created)
	if err != nil {
		return err
	}
	p.Workspace, err = Workspace(p.Tree)
	return err
}

// IsOutput reports whether a provider says that it writes this file.
func (p *Plan) IsOutput(path string) bool { return p.outputs.Match(path) }

func outputsOf(p *contracts.Provider) []string {
	if elsewhere(p) {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(p.Writes, p.Artifacts, []string{p.Report, p.Archive}), outsideTree)
}

func outsideTree(pattern string) bool {
	return pattern == "" || strings.Contains(pattern, contracts.ScratchVariable)
}

// elsewhere reports whether a provider's paths are in another repository.
func elsewhere(p *contracts.Provider) bool {
	return p.Repository != "" && p.Repository != contracts.RootRepository
}

// Changed lists the files of the workspace that differ from the base's, or all
// of them if there is no base.
func (p *Plan) Changed() ([]string, error) {
	before, err := Workspace(p.baseOrEmpty())
	if err != nil {
		return nil, err
	}
	changes, err := tree.Diff(before, p.Workspace)
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths, err
}

func (p *Plan) baseOrEmpty() *tree.Tree { return cmp.Or(p.Base, p.Tree.Loader().Empty()) }
