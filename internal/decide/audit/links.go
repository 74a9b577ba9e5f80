package audit

import (
	"fmt"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/packet"
)

// mostSuggestions bounds the searches for a near match, each of which reads every claim.
const mostSuggestions = 100

func (r *Report) linkScenarios(p *packet.Packet) {
	var unmatched []int
	for i, matches := range match(p.Scenarios, p.Contract.Claims) {
		written := p.Scenarios[i]
		scenario := Scenario{
			Name: written.Title, Requirement: written.Requirement, Place: written.Place,
			Key: matches.key, ClaimIDs: []contracts.ClaimID{},
		}
		for _, at := range matches.claims {
			scenario.ClaimIDs = append(scenario.ClaimIDs, r.Claims[at].ID)
			r.Claims[at].Scenarios = append(r.Claims[at].Scenarios, written.Title)
		}
		if len(matches.claims) == 0 {
			unmatched = append(unmatched, i)
		}
		r.Scenarios = append(r.Scenarios, scenario)
	}
	if len(unmatched) == 0 {
		return
	}
	paraphrases := indexParaphrases(p.Contract.Claims, r.Scenarios)
	for n, i := range unmatched {
		if n < mostSuggestions {
			r.Scenarios[i].Near = paraphrases.nearest(r.Scenarios[i].Name)
		}
		r.unclaimed(p, r.Scenarios[i])
	}
}

func (r *Report) unclaimed(p *packet.Packet, s Scenario) {
	const code = "scenario-without-claim"
	f := contracts.Finding{
		Level: contracts.Error, Code: code, Place: s.Place, Scenario: s.Name, Digest: r.digest(code, exactForm(s.Name)),
		Message: fmt.Sprintf("scenario %q has no claim", s.Name),
		Next:    gate.Invocation("change", "audit", "--fix", p.ID),
	}
	switch {
	case s.Name == "":
		f.Next = "give the scenario a title"
	case s.Near != "":
		const hint = "if claim %q means the same, add the title to its scenarios list in %s"
		f.Detail = []string{fmt.Sprintf(hint, s.Near, evidenceFile(p.Contract))}
	}
	r.add(f)
}

func (r *Report) linkTasks(p *packet.Packet) {
	position := make(map[contracts.ClaimID]int, len(r.Claims))
	ids := make([]string, len(r.Claims))
	for i, claim := range r.Claims {
		position[claim.ID] = i
		ids[i] = string(claim.ID)
	}
	r.Tasks = append(r.Tasks, p.Tasks...)
	unknown := 0
	for i, task := range p.Tasks {
		linked := false
		for _, id := range task.Claims {
			if at, known := position[id]; known {
				linked = true
				r.Claims[at].Tasks = append(r.Claims[at].Tasks, i)
				r.Claims[at].TaskIDs = append(r.Claims[at].TaskIDs, task.Name())
				continue
			}
			unknown++
			if unknown > mostSuggestions {
				ids = nil
			}
			r.unknownClaim(p, task, id, ids)
		}
		if linked {
			r.Summary.LinkedTasks++
		}
	}
}

func (r *Report) unknownClaim(p *packet.Packet, task packet.Task, id contracts.ClaimID, known []string) {
	const code = "unknown-task-claim"
	next := fmt.Sprintf("add the claim to %s, or take it out of [claims:]", evidenceFile(p.Contract))
	if near, found := contracts.Nearest(string(id), known); found {
		next = fmt.Sprintf("did you mean %q? If not, %s", near, next)
	}
	r.add(contracts.Finding{
		Level: contracts.Error, Code: code, Place: task.Place, TaskID: task.ID, ClaimID: id, Next: next,
		Digest:  r.digest(code, task.Name(), string(id)),
		Message: fmt.Sprintf("task %q names claim %q, which the change does not have", task.Name(), id),
	})
}

// checkUnlinked warns of tasks and claims that nothing joins.
func (r *Report) checkUnlinked(p *packet.Packet) {
	for _, task := range p.Tasks {
		if len(task.Claims) == 0 {
			r.add(contracts.Finding{
				Level: contracts.Warning, Code: "task-without-claim", Place: task.Place, TaskID: task.ID,
				Message: fmt.Sprintf("task %q names no claim", task.Name()),
				Next:    "add [claims:<id>] to the task",
			})
		}
	}
	for _, claim := range r.Claims {
		if len(claim.Tasks) > 0 {
			r.Summary.LinkedClaims++
			continue
		}
		r.add(contracts.Finding{
			Level: contracts.Warning, Code: "claim-without-task", Place: claim.Place, ClaimID: claim.ID,
			Message: fmt.Sprintf("no task names claim %q", claim.ID),
			Next:    fmt.Sprintf("add [claims:%s] to the task in %s that delivers it", claim.ID, packet.TasksFile),
		})
	}
}
