package contracts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// failAt reports a mistake in something already read.
func (fs *Findings) failAt(place Place, code, message, next string) {
	*fs = append(*fs, Finding{Level: Error, Code: code, Message: message, Next: next, Place: place})
}

// claimIndex finds a contract's claims by id.
type claimIndex struct {
	byID map[ClaimID]*Claim
	ids  []string
}

func indexClaims(claims []Claim, findings *Findings) claimIndex {
	index := claimIndex{byID: make(map[ClaimID]*Claim, len(claims)), ids: make([]string, 0, len(claims))}
	for i := range claims {
		claim := &claims[i]
		if first := index.byID[claim.ID]; first != nil {
			message := fmt.Sprintf("claim %s is already on line %d", quote(string(claim.ID)), first.Place.Line)
			findings.failAt(claim.Place, "duplicate-claim", message, "give one of them another id")
		} else if claim.ID != "" {
			index.byID[claim.ID] = claim
			index.ids = append(index.ids, string(claim.ID))
		}
	}
	return index
}

// checkClaims reports the claims that a provider names and could never show.
func (d *draft) checkClaims(index claimIndex) {
	level, next := Warning, "remove it, unless it is a claim of a change packet"
	if d.Contract.isPacket() {
		level, next = Error, "add the claim to "+EvidenceFile+", or remove it here"
	}
	policy := cmp.Or(d.Contract.Root, d.Contract).Policy
	served := toSet(d.Claims)
	check := func(at *yaml.Node, id ClaimID) {
		report := func(level Level, code, problem, next string) {
			message := fmt.Sprintf("provider %s names claim %s, %s", quote(d.Name), quote(string(id)), problem)
			d.file.report(level, at, code, message, next)
		}
		switch claim := index.byID[id]; {
		case len(served) > 0 && !served[id]:
			report(Error, "unserved-claim", `which its "claims" leaves out`, `add it to "claims"`)
		case claim == nil:
			report(level, "unknown-claim", "which this contract lacks", d.file.suggest(string(id), index.ids, next))
		case d.Capability != "" && !slices.ContainsFunc(policy.Needs(*claim), d.answers):
			report(Warning, "unserved-claim", "which does not ask for "+string(d.Capability),
				"add that capability to the claim, or remove the claim here")
		}
	}
	for _, id := range d.Claims {
		check(keyOr(d.node, "claims"), id)
	}
	_, cases := lookup(d.node, "cases")
	for key := range pairs(cases) {
		check(key, ClaimID(strings.TrimSpace(key.Value)))
	}
	for _, budget := range d.Budgets {
		for _, id := range budget.Claims {
			check(keyOr(d.node, "budgets"), id)
		}
	}
}

// checkReports refuses a report that two commands write, since either could be
// judged by the other's.
func checkReports(drafts []*draft) {
	type file struct{ repository, path string }
	writers := map[file]*draft{}
	for _, d := range drafts {
		if d.Report == "" || strings.HasPrefix(d.Report, scratchPrefix) {
			continue
		}
		report := file{d.Repository, d.Report}
		if first := writers[report]; first == nil {
			writers[report] = d
		} else if first.Command.String() != d.Command.String() {
			d.fail("report", "shared-report", "has the same report as "+quote(first.Name)+", with another command",
				"give each its own report, as in "+scratchPrefix+"report.xml")
		}
	}
}

func checkServices(c *Contract, drafts []*draft, r *reader) {
	names := slices.Sorted(maps.Keys(c.Services))
	known := names
	if c.Root != nil {
		known = slices.Concat(names, slices.Sorted(maps.Keys(c.Root.Services)))
	}
	check := func(place Place, who string, needs []string) {
		for _, name := range needs {
			if c.Service(name) == nil {
				message := who + " needs the service " + quote(name) + ", which is not defined"
				next := r.suggest(name, known, `add it under "services" in `+ExecutionFile)
				r.findings.failAt(place, "unknown-service", message, next)
			}
		}
	}
	for _, d := range drafts {
		check(d.Place, "provider "+quote(d.Name), d.Services)
	}
	for _, name := range names {
		check(c.Services[name].Place, "service "+quote(name), c.Services[name].DependsOn)
	}
	loop := cycle(names, func(name string) []string {
		if s := c.Service(name); s != nil {
			return s.DependsOn
		}
		return nil
	})
	if loop != nil {
		r.findings.failAt(c.Service(loop[0]).Place, "dependency-cycle",
			"services wait for each other: "+strings.Join(loop, " -> "), "remove one of these dependencies")
	}
}
