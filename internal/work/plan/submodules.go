package plan

import (
	"bytes"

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

// fetchesSubmodules reports whether a checkout is sure to fill those that the user has not cloned.
func (p *Plan) fetchesSubmodules() bool {
	text, _ := p.Tree.ReadFile(".gitmodules") // readSubmodules has read it
	isSkipped := bytes.Contains(text, []byte("none")) || p.request.SkipsSubmodules != nil && p.request.SkipsSubmodules()
	return !isSkipped && bytes.Count(text, []byte("url")) >= len(p.declaredSubmodules())
}

// submodules lists those among a job's inputs that stay empty unless the user has cloned them.
func (p *Plan) submodules(job *Job) []string {
	if len(p.declaredSubmodules()) == 0 || !job.InWorkTree && p.fetchesSubmodules() {
		return nil
	}
	var paths []string
	for _, path := range p.declaredSubmodules() {
		if entry, _, _ := job.Inputs.Lookup(path); entry.Mode == filemode.Submodule {
			paths = append(paths, path)
		}
	}
	return paths
}
