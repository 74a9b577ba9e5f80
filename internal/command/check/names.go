package check

import (
	"fmt"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/work/plan"
)

// Unknown is the error for a mistyped name.
func Unknown(kind, name string, known []string) error {
	if near, found := contracts.Nearest(name, known); found {
		return problem.Errorf("there is no %s %q", kind, name).WithNext("did you mean %q?", near)
	}
	if len(known) == 0 {
		return fmt.Errorf("there is no %s %q, nor any other", kind, name)
	}
	return problem.Errorf("there is no %s %q", kind, name).WithNext("name one of %s", gate.Few(known, 8))
}

// namedProviders resolves each "name" or "change/name". A bare name means every provider so named.
func namedProviders(inForce []*contracts.Contract, names []string) ([]*contracts.Provider, error) {
	var found []*contracts.Provider
	for _, name := range names {
		var known []string
		before := len(found)
		for _, contract := range inForce {
			for _, p := range contract.Providers {
				label := receipt.Label(contract.Change, p.Name)
				known = append(known, label)
				if name == label || name == p.Name {
					found = append(found, p)
				}
			}
		}
		// A review or an acceptance that no contract wires goes by its capability.
		if unwired := contracts.Capability(name); len(found) == before && unwired.Entry().Rule == contracts.RuleAttested {
			found = append(found, plan.Person(inForce[0], unwired))
		}
		if len(found) == before {
			return nil, Unknown("provider", name, known)
		}
	}
	return found, nil
}

// Job finds the job of one provider: the named change's own, else the only one so named.
func (c *Case) Job(name string) (*plan.Job, error) {
	var known []string
	var named []*plan.Job
	for _, job := range c.Plan.Jobs {
		if job.Label() == receipt.Label(c.Scope.Change, name) {
			return job, nil
		}
		known = append(known, job.Label())
		if job.Provider.Name == name || job.Label() == name {
			named = append(named, job)
		}
	}
	switch {
	case len(named) == 0:
		return nil, Unknown("provider that a claim needs, named", name, known)
	case slices.ContainsFunc(named, func(job *plan.Job) bool { return job.Key != named[0].Key }):
		return nil, problem.Errorf("several changes have a provider %q", name).WithNext("name the change too")
	}
	return named[0], nil
}
