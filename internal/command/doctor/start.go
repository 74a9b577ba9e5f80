package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/command/ci"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/work/plan"
)

// signingKey finds what would keep this user's runs from counting. Like a first proof, it makes the key.
func signingKey(c *check.Case) contracts.Findings {
	own, err := trust.OwnOrNew()
	if err != nil {
		return contracts.Findings{{
			Level: contracts.Error, Code: "no-key", Message: err.Error(), Next: "set HOME to a folder that you can write to",
		}}
	}
	signsRuns := func(key contracts.TrustedKey) bool { return slices.Contains(key.For, contracts.RoleRuns) }
	if len(c.Policy.Trust) > 0 && !slices.ContainsFunc(c.Policy.Trust, signsRuns) {
		return contracts.Findings{{
			Level: contracts.Error, Code: gate.CodeKeyUnlisted, Place: c.Policy.Place,
			Message: gate.KeyUnlisted + ", nor any other, so no run can count",
			Next:    gate.Invocation("evidence", "trust", "--add") + ", or for CI's key " + gate.Invocation("ci", "github"),
		}}
	}
	if _, trusted := trust.NewKeyring(c.Policy, own).Trusts(own, contracts.RoleRuns); !trusted {
		return contracts.Findings{{
			Level: contracts.Notice, Code: gate.CodeKeyUnlisted, Place: c.Policy.Place,
			Message: gate.KeyUnlisted + ", so prove shows you what fails, and a pass awaits CI",
		}}
	}
	return nil
}

// leftoverKey finds CI's private key, if it still lies where "ci" put it.
func leftoverKey(c *check.Case) contracts.Findings {
	file := ci.KeyFile(c.Project.Repo)
	if !disk.Has(file) {
		return nil
	}
	return contracts.Findings{{
		Level: contracts.Warning, Code: "ci-key-left", Message: "whoever can read " + file + " can sign as CI",
		Next: "give it to CI as its secret, and delete it",
	}}
}

// startOf finds what would keep a job from starting: its setup, its services, its folder or its programs.
func startOf(ctx context.Context, c *check.Case, job *plan.Job) contracts.Findings {
	var findings contracts.Findings
	p, setup := job.Provider, job.Content.Setup
	add := func(level contracts.Level, code, next, format string, args ...any) {
		findings = append(findings, contracts.Finding{
			Level: level, Code: code, Place: p.Place, Next: next,
			Message: fmt.Sprintf("provider %q ", job.Label()) + fmt.Sprintf(format, args...),
		})
	}
	const install = "install it, or put it on PATH"
	installer := missingInstaller(c, job)
	if installer != "" {
		add(contracts.Error, "program-missing", install, "needs setup, which calls %s, and that cannot be found", installer)
	}
	for _, program := range c.Project.Host.Missing(c.Plan.Environment(job)) {
		switch {
		case program == installer:
		case mentions(setup, program):
			add(contracts.Warning, "program-missing", install+", unless setup does", "calls %s, which cannot be found", program)
		default:
			add(contracts.Error, "program-missing", install, "calls %s, which cannot be found", program)
		}
	}
	// Something that runs earlier may make the folder.
	runsFirst := p.Repository == "" && setup.IsZero() && len(p.DependsOn) == 0
	if _, err := fs.Stat(c.Subject.Tree, path.Clean(p.Dir)); err != nil && runsFirst {
		add(contracts.Error, "folder-missing", "correct its dir", "runs in %s, which the repository does not have", p.Dir)
	}
	for _, s := range service.Of(p) {
		if err := service.AskExternal(ctx, s); err != nil {
			add(contracts.Error, "service-down", "start it",
				"needs the external service %s, which is not ready: %v", s.Name, err)
		}
	}
	for _, name := range p.Secrets {
		if _, set := os.LookupEnv(name); !set {
			add(contracts.Warning, "secret-unset", "export "+name+", if the provider needs it here",
				"lists the secret %s, which is not set", name)
		}
	}
	return findings
}

// missingInstaller is the first program of setup, if it is not there. Nothing runs before it that could install it.
func missingInstaller(c *check.Case, job *plan.Job) string {
	setup := job.Content.Setup
	if setup.IsZero() {
		return ""
	}
	calls := shell.Calls(setup, nil)
	request := c.Plan.Environment(job)
	request.Provider = &contracts.Provider{Contract: job.Provider.Contract, Execution: contracts.Execution{Command: setup}}
	request.Setup = contracts.Command{}
	if len(calls) > 0 && slices.Contains(c.Project.Host.Missing(request), calls[0].Args[0]) {
		return calls[0].Args[0]
	}
	return ""
}

// mentions reports whether a command passes a program's name to another, as "go install" and "pip install" take it.
func mentions(command contracts.Command, program string) bool {
	return !command.IsZero() && slices.ContainsFunc(shell.Calls(command, nil), func(call shell.Call) bool {
		return strings.Contains(strings.Join(call.Args[1:], " "), path.Base(program))
	})
}
