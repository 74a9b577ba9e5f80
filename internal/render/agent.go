package render

import (
	"errors"
	"os"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
	"claude-foundation/providers"
)

// agentVariables are those that coding agents set for the commands that they run.
var agentVariables = []string{"CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CURSOR_AGENT", "GEMINI_CLI"}

func runByAgent() bool {
	return slices.ContainsFunc(agentVariables, func(name string) bool { return os.Getenv(name) != "" })
}

const askAPerson = "mend the code or, if it is right as it is, ask a person"

func asksForTests(step string) bool {
	return strings.HasPrefix(step, "add tests") || strings.HasPrefix(step, "add a test")
}

// agentStep is the next step as an agent gets it. Only steps that fetch or make evidence, add tests, or commit or
// ignore a file, are handed on: any other may be a waiver or an edit of a contract, which is a person's to decide.
func agentStep(step string) string {
	if asksForTests(step) {
		for _, otherwise := range []string{";", " or,", ", or "} {
			step, _, _ = strings.Cut(step, otherwise)
		}
		return step
	}
	starts := []string{
		gate.Invocation("prove"), gate.Invocation("evidence", "fetch"), "git fetch", "commit ", "push the branch",
	}
	startsSo := func(start string) bool { return strings.HasPrefix(step, start) }
	if step == "" || slices.ContainsFunc(starts, startsSo) || strings.Contains(step, " to .gitignore") {
		return step
	}
	return askAPerson
}

// ForReader is a decision as this printer's reader may be given it, in JSON too.
func (p *Printer) ForReader(d gate.Decision) gate.Decision {
	if p.agent {
		return forAgent(d)
	}
	return d
}

// forAgent is a decision with the next steps that an agent may be given.
func forAgent(d gate.Decision) gate.Decision {
	d.Claims, d.Providers = slices.Clone(d.Claims), slices.Clone(d.Providers)
	for i := range d.Claims {
		rows := slices.Clone(d.Claims[i].Evidence)
		for j := range rows {
			rows[j].Next = agentStep(rows[j].Next)
		}
		d.Claims[i].Evidence = rows
	}
	for i := range d.Providers {
		d.Providers[i].Next = agentStep(d.Providers[i].Next)
	}
	d.Findings = findingsForAgent(d.Findings)
	return d
}

func findingsForAgent(findings contracts.Findings) contracts.Findings {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Detail = slices.DeleteFunc(slices.Clone(f.Detail), mentionsWaivers)
		switch {
		case f.Level != contracts.Error:
			findings[i].Next = ""
		case f.Digest != "":
			findings[i].Next = "undo that edit or, if it is meant, ask a person"
		case agentStep(f.Next) == askAPerson:
			findings[i].Next = "if your edit did not cause this, ask a person"
		}
	}
	return findings
}

func mentionsWaivers(line string) bool { return strings.Contains(line, "waive") }

// How much an agent is told when it stops. Running the proof shows the rest.
const (
	agentMostListed = 3
	agentMostLines  = 8
)

// Stop tells an agent, in few words, why its work cannot land. The project is named only if the agent is elsewhere.
func (p *Printer) Stop(d gate.Decision, project string, err error) {
	if project != "" {
		project = " in " + project
	}
	p.line("The work%s cannot land yet.", project)
	if invalid, is := errors.AsType[*check.InvalidError](err); is {
		p.Findings(findingsForAgent(invalid.Findings.At(contracts.Error)))
	} else if err != nil {
		p.Text(err.Error())
		p.next("", agentStep(problem.Next(err)))
	}
	causes := slices.DeleteFunc(explain.Causes(d), func(c explain.Cause) bool { return c.Pending })
	first(p, "", causes, agentMostListed, p.causeInBrief)
	first(p, "", findingsForAgent(d.Findings.At(contracts.Error)), agentMostListed, func(f contracts.Finding) {
		p.Findings(contracts.Findings{f})
	})
	hasRun := func(c explain.Cause) bool { return c.Status != providers.Stale && c.Status != providers.Missing }
	if slices.ContainsFunc(causes, hasRun) {
		p.line("Mend what fails, and run: %s", d.Prove())
	} else if len(causes) > 0 {
		p.line("Now run: %s", d.Prove())
	}
	p.line("Do not skip or weaken a test. If you cannot make it pass, ask a person.")
}

func (p *Printer) causeInBrief(c explain.Cause) {
	p.line("%s %s: %s", explain.Word(c.Assessment), c.Title(), c.Reason)
	first(p, "  ", c.Run.Failures, agentMostListed, func(f providers.Failure) {
		p.line("  %s", explain.Join(" at ", f.Name, explain.PlaceOf(f)))
		p.quote("    ", explain.MessageOf(f), agentMostLines)
		p.rerun(f)
	})
	if len(c.Run.Failures) == 0 && c.Run.Log != "" {
		p.quote("  ", plain.Tail(c.Run.Log, agentMostLines), agentMostLines)
	}
	if asksForTests(c.Next) {
		p.next("  ", agentStep(c.Next))
	}
}
