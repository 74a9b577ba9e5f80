package contracts

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Load reads the contract in dir: "." with no root for the standing contract,
// or a packet's folder with its id and the standing contract.
//
// The contract is never nil. The findings hold every mistake, in the order of
// the files; if any is an [Error], the contract must not be judged by. A folder
// with no evidence.yaml is no mistake: its contract's Exists is false.
func Load(fsys fs.FS, dir, change string, root *Contract) (*Contract, Findings) {
	c := &Contract{Change: change, Dir: path.Clean(dir), Root: root}
	var findings Findings

	r, text, exists := open(fsys, c.Dir, EvidenceFile, &findings)
	c.Exists = exists
	if !exists && c.isPacket() {
		return c, findings
	}
	top := r.document(text)
	claimsKnown := exists && !findings.Has(Error)
	evidence := evidenceKeys().read(r, top)
	c.Claims = evidence.claims
	c.Invariants = evidence.invariants
	c.Waivers = evidence.waivers
	if key, _ := lookup(top, "policy"); key != nil && c.isPacket() {
		r.fail(key, "misplaced-key", "a change cannot set the policy that judges it",
			`move "policy" to the `+EvidenceFile+" at the repository's root")
	} else {
		c.Policy = evidence.policy
	}

	r, text, _ = open(fsys, c.Dir, ExecutionFile, &findings)
	top = r.document(text)
	execution := executionKeys().read(r, top)
	if key, _ := lookup(top, "untested"); key != nil && c.isPacket() {
		r.fail(key, "misplaced-key", "a change cannot leave out tests",
			`move "untested" to the `+ExecutionFile+" at the repository's root")
	} else {
		c.Untested = execution.untested
	}
	c.Setup = execution.setup
	c.Services = execution.services
	c.Caches = execution.caches

	drafts := wire(c, evidence.providers, execution.providers)
	c.index = indexServing(c.Providers)
	index := indexClaims(c.Claims, &findings)
	if claimsKnown {
		for _, d := range drafts {
			d.checkClaims(index)
		}
	}
	checkReports(drafts)
	checkServices(c, drafts, r)
	loadRepositories(fsys, c, &findings)
	return c, inOrder(findings, change)
}

func (c *Contract) isPacket() bool { return c.Root != nil || c.Change != "" }

// open reads one of the two files. If it is absent and one of nearly that name
// is there, it says so, or the user would wonder why their file is not heeded.
func open(fsys fs.FS, dir, name string, findings *Findings) (r *reader, text string, exists bool) {
	r = &reader{path: path.Join(dir, name), findings: findings}
	text, exists = r.text(fsys)
	if exists {
		return r, text, true
	}
	entries, _ := fs.ReadDir(fsys, dir) // a folder that cannot be listed has no such file to point out
	spellings := []string{name, name + ".txt", strings.TrimSuffix(name, ".yaml") + ".yml"}
	for _, entry := range entries {
		if slices.Contains(spellings, strings.ToLower(entry.Name())) {
			findings.failAt(Place{Path: path.Join(dir, entry.Name())}, "misnamed-file",
				"this file is not read, because its name is not exactly "+name, "rename it to "+name)
		}
	}
	return r, "", false
}

// inOrder sorts findings by place, and drops the repeats that aliases cause.
func inOrder(findings Findings, change string) Findings {
	order := func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), strings.Compare(a.Message, b.Message))
	}
	for i := range findings {
		findings[i].Change = change
	}
	slices.SortFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return order(a, b) == 0 })
}
