package plan

import (
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
)

// IsAboutPatch is true of what a person says of a change, as against the workspace.
func IsAboutPatch(capability contracts.Capability) bool {
	return capability == contracts.Review || capability == contracts.Acceptance
}

func (j *Job) bindsPatch() bool {
	return j.Provider.CI == nil && IsAboutPatch(j.Provider.Capability)
}

// bindPatch binds a person's statement to the before and after of the files that the
// change touches, and to no wiring, so that it survives a rebase.
func (p *Plan) bindPatch(job *Job) error {
	changed, err := p.Changed()
	if err != nil {
		return err
	}
	if p.Base == nil || len(changed) == 0 {
		// One empty patch is like any other, so the statement is bound to the whole workspace.
		job.Inputs = p.Workspace
		return nil
	}
	nothing := p.Tree.Loader().Empty()
	before, err := nothing.With(p.Base, changed)
	if err != nil {
		return err
	}
	job.Content.Base = before.Hash()
	job.Inputs, err = nothing.With(p.Workspace, changed)
	return err
}

// Documents digests the before and after of each contract and document that the
// change touches. A review is bound to these as well as to its content.
//
// Ticking a task and archiving a packet come after a review, and alter no digest.
func (p *Plan) Documents() (map[string]receipt.Digest, error) {
	base := p.baseOrEmpty()
	changes, err := tree.Diff(base, p.Tree)
	if err != nil {
		return nil, err
	}
	isDocument := tree.NewPatterns(documents...).Match
	archives := slices.ContainsFunc(changes, func(c tree.Change) bool { return tree.Match(packet.ArchiveFolder, c.Path) })
	before, after := map[string]string{}, map[string]string{}
	for _, change := range changes {
		// OpenSpec merges the deltas of an archived packet, which are bound, into the specs.
		mergedSpec := archives && tree.Match(specsFolder+"/specs", change.Path)
		if !isDocument(change.Path) || mergedSpec || isArchiveRecord(change.Path) {
			continue
		}
		name := whileActive(change.Path)
		before[name] += wording(base, change.Path, change.Before)
		after[name] += wording(p.Tree, change.Path, change.After)
	}
	digests := map[string]receipt.Digest{}
	for name := range before {
		if before[name] != after[name] {
			digests[name] = receipt.Sum("document/1", before[name], after[name])
		}
	}
	return digests, nil
}

func isArchiveRecord(file string) bool {
	return path.Base(file) == packet.RecordFile && path.Dir(path.Dir(file)) == packet.ArchiveFolder
}

// whileActive is the name that a file of an archived packet had before.
func whileActive(file string) string {
	inArchive, archived := strings.CutPrefix(file, packet.ArchiveFolder+"/")
	folder, rest, _ := strings.Cut(inArchive, "/")
	if !archived {
		return file
	}
	return path.Join(packet.Folder, packet.RefOf(path.Join(packet.ArchiveFolder, folder)).ID, rest)
}

// wording identifies a document's content, whichever tasks are ticked. It is empty for an absent one.
func wording(t *tree.Tree, file string, entry tree.Entry) string {
	if entry.ID.IsZero() {
		return ""
	}
	if path.Base(file) == packet.TasksFile {
		if text, err := t.ReadFile(file); err == nil {
			return strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]").Replace(string(text))
		}
	}
	return entry.ID.String()
}

// Wiring is a digest of the providers that a packet brings for a claim, or empty if
// it brings none. Reviews that have no Documents are bound to it.
func (c *Claim) Wiring() receipt.Digest {
	var wiring []receipt.Digest
	for _, need := range c.Needs {
		if need.Job == nil {
			continue
		}
		for _, job := range append(need.Job.Ancestors(), need.Job) {
			if job.Provider.Contract.Change != "" && !job.bindsPatch() {
				wiring = append(wiring, receipt.Sum("provider", job.Provider, job.Content.Setup, job.Content.Services))
			}
		}
	}
	if len(wiring) == 0 {
		return ""
	}
	slices.Sort(wiring)
	return receipt.Sum("wiring/1", slices.Compact(wiring))
}
