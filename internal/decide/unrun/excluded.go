package unrun

import (
	"fmt"
	"path"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/ecosystem"
	"claude-foundation/internal/repo/tree"
)

// CodeExcluded marks a provider whose inputs exclude a package that it depends on.
const CodeExcluded = "dependency-excluded"

// Excluded is for a provider whose run was not observed. Nothing then shows that it read
// a package which its inputs exclude, so an edit there would leave its pass fresh.
func Excluded(p *contracts.Provider, w ecosystem.Workspace) (findings contracts.Findings) {
	dir := path.Clean(p.Dir)
	for _, needed := range w.Needed(dir) {
		if exclusion := "!" + tree.Literal(needed) + "/**"; slices.Contains(p.Inputs, exclusion) {
			findings = append(findings, contracts.Finding{
				Level: contracts.Error, Code: CodeExcluded, Place: p.Place,
				Message: fmt.Sprintf("provider %q excludes %s, which %s depends on", p.Name, needed, dir),
				Next:    "remove " + flow(exclusion) + " from its inputs",
			})
		}
	}
	return findings
}
