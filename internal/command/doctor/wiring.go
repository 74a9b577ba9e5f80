package doctor

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/scaffold"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/repo/ecosystem"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/work/plan"
)

// shorterContract shows what init writes now, to a project whose commands still have flags for a runner that is met.
func shorterContract(c *check.Case) contracts.Findings {
	at := slices.IndexFunc(c.Root.Providers, hasNeedlessFlags)
	if at < 0 || c.Project.Repo.WorkTree == "" {
		return nil
	}
	text, err := scaffold.Fresh(c.Project.Repo.WorkTree, c.Subject.Tree)
	if err != nil || !strings.Contains(text, "capability: test") {
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Notice, Code: "shorter-contract", Place: c.Root.Providers[at].Place,
		Message: "the project's own test command needs no flags, report or minimum, " +
			"and stays true as the project changes; init now writes:",
		Detail: withoutComments(text),
		Next: "edit " + contracts.ExecutionFile + " to match; " +
			gate.Invocation("land", "check") + " then shows what to waive",
	}}
}

func hasNeedlessFlags(p *contracts.Provider) bool {
	flags := []string{
		"go test -json", "--outputFile=", "--test-reporter-destination=", "--reporter-option",
		"--junitxml=", "--no-fail-fast",
	}
	hasReport := strings.HasPrefix(p.Report, "$"+contracts.ScratchVariable+"/report") ||
		p.ReportFormat == contracts.FormatCargo
	return (hasReport || strings.HasPrefix(p.Name, "go-test")) &&
		slices.ContainsFunc(flags, func(flag string) bool { return strings.Contains(p.Command.Shell, flag) })
}

// withoutComments is the lines of a file that are no comments.
func withoutComments(text string) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// perPackage offers inputs from the manifests, where runs are not observed and so every edit reruns every package.
func perPackage(ctx context.Context, c *check.Case) contracts.Findings {
	var unnarrowed []*plan.Job
	for _, job := range c.Plan.Jobs {
		if p := job.Provider; p.Contract == c.Root && p.Capability == contracts.Test && len(p.Inputs) == 0 {
			unnarrowed = append(unnarrowed, job)
		}
	}
	if len(unnarrowed) == 0 || !isUnobserved(ctx, c, unnarrowed) {
		return nil
	}
	var offered []*contracts.Provider
	for _, kind := range []suite.Kind{suite.Go, suite.Node} {
		offered = append(offered, narrowed(c, kind)...)
	}
	gains := func(p *contracts.Provider) bool {
		has := func(wired *contracts.Provider) bool { return wired.Dir == p.Dir && len(wired.Inputs) > 0 }
		return len(p.Inputs) > 0 && !slices.ContainsFunc(c.Root.Providers, has)
	}
	text, err := contracts.AddWiring(nil, contracts.Wiring{Providers: offered})
	if err != nil || !slices.ContainsFunc(offered, gains) {
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Notice, Code: "per-package", Place: unnarrowed[0].Provider.Place,
		Message: "runs are not observed here, so any edit reruns every package; " +
			"these providers leave out what a package does not depend on:",
		Detail: withoutComments(strings.TrimPrefix(string(text), "version: 1\n")),
		Next:   "use them in " + contracts.ExecutionFile + ", and wire whatever else the root's test script does",
	}}
}

// isUnobserved is true off Linux, and where a stored run is bound to the whole workspace.
func isUnobserved(ctx context.Context, c *check.Case, jobs []*plan.Job) bool {
	if runtime.GOOS != "linux" {
		return true
	}
	evidence, err := c.Gather(ctx, gate.Mode{})
	bindsAll := func(v trust.Verified) bool {
		if v.Run() == nil {
			return false
		}
		paths, _ := evidence.Finder.Footprint(v.Run())
		return paths.Whole != ""
	}
	return err == nil && slices.ContainsFunc(jobs, func(job *plan.Job) bool {
		return slices.ContainsFunc(evidence.Of[job].Verified, bindsAll)
	})
}

// narrowed gives each package with tests a provider of its own.
func narrowed(c *check.Case, kind suite.Kind) (all []*contracts.Provider) {
	workspace := ecosystem.ReadWorkspace(c.Subject.Tree, kind)
	for _, dir := range slices.Sorted(maps.Keys(workspace)) {
		if candidate := ecosystem.TestsOf(c.Subject.Tree, kind, dir); candidate != nil {
			p := &candidate.Provider
			p.Name = packet.Slug(string(kind) + "-test-" + dir)
			p.Inputs = workspace.Inputs(dir)
			all = append(all, p)
		}
	}
	return all
}
