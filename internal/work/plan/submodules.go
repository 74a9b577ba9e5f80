package plan

import (
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/contracts"
)

// readSubmodules goes by .gitmodules, so as not to walk the tree: one that is
// not there, or not readable there, cannot be cloned.
func (p *Plan) readSubmodules() []string {
	text, err := p.Tree.ReadFile(".gitmodules")
	if err != nil {
		return nil
	}
	var paths []string
	for _, path := range contracts.Submodules(string(text)) {
		paths = append(paths, path)
	}
	return paths
}

// submodules lists those among a job's inputs.
func (p *Plan) submodules(job *Job) []string {
	var paths []string
	for _, path := range p.declaredSubmodules() {
		if entry, _, _ := job.Inputs.Lookup(path); entry.Mode == filemode.Submodule {
			paths = append(paths, path)
		}
	}
	return paths
}
