package run

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/work/meet"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// execution is one command that has run, and the files that it made.
type execution struct {
	providers.Outcome
	// root is the folder of the repository that it ran in.
	root, scratch string
	secrets       []string

	log output
	// kept are its reports, artifacts and capture.
	kept []output
	// capture is empty if none was asked for, or written.
	capture string
}

// step runs one command of a job, unless an identical one has run in this
// proof. turn tells the repeats of a command apart.
func (r *runner) step(ctx context.Context, job *plan.Job, step providers.Step, turn int, g *ground, ports map[string]string) (*execution, error) {
	p := job.Provider
	if g != r.home {
		return r.execute(ctx, job, step, g, ports)
	}
	identity := receipt.Sum("execution", turn, step, p.Contract.Change, p.Repository, p.Dir, p.Variables, p.TimeoutMs,
		p.Resources, p.Readiness, p.Artifacts, p.Archive, p.Observe, job.Content.Setup, job.Content.Services, job.Content.DependsOn)
	r.mu.Lock()
	once, started := r.executions[identity]
	if !started {
		once = sync.OnceValues(func() (*execution, error) { return r.execute(ctx, job, step, g, ports) })
		r.executions[identity] = once
	}
	r.mu.Unlock()
	return once()
}

func (r *runner) execute(ctx context.Context, job *plan.Job, step providers.Step, g *ground, ports map[string]string) (*execution, error) {
	p, draft := job.Provider, r.newDraft()
	e := &execution{
		root: g.folderOf(r, r.repositoryPath(p.Repository)), scratch: filepath.Join(r.runDir.Scratch, filepath.Base(draft)),
		secrets: r.secrets(p.Variables), log: output{receipt.LogName, draft + ".log"},
	}
	if err := os.Mkdir(e.scratch, 0o700); err != nil {
		return nil, err
	}
	variables, err := r.stepVariables(g, p, e.scratch)
	if err != nil {
		return nil, err
	}
	variables = merged(variables, ports)
	dir := filepath.Join(e.root, p.Dir)
	spec := proc.Spec{
		Command: shell.ExpandCommand(step.Command, variables), Dir: dir, Timeout: p.Timeout(),
		Env:    r.Host.Environ(p.Variables, e.root, dir, g.clean(), merged(variables, expandAll(step.Env, variables))),
		Stdout: draft + ".out", Log: e.log.path, Secrets: e.secrets,
	}
	meeting, err := meet.Prepare(e.scratch, spec.Env)
	if err != nil {
		return nil, err
	}
	spec.Env = meeting.Env
	if p.Observe {
		e.capture = draft + ".tar.gz"
		spec.Capture = e.capture
	}
	reports, archive := expect(step.Report, e.root, e.scratch), expect(p.Archive, e.root, e.scratch)
	var artifacts []expected
	for _, pattern := range p.Artifacts {
		artifacts = append(artifacts, expect(pattern, e.root, e.scratch))
	}

	r.report(Event{Kind: Started, Name: job.Label(), Log: e.log.path, Usual: milliseconds(r.Store.History(job.Content.Label()).DurationMs)})
	ended := r.supervise(ctx, spec, p, variables)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	e.Outcome = providers.Outcome{
		Step: step, Exit: ended.Exit, Aborted: ended.Aborted, Duration: ended.Duration,
		Stdout: output{"stdout", spec.Stdout}.file(), Log: e.log.file(),
		Met: meeting.Reports(e.secrets...), Root: e.root,
	}
	return e, r.collect(e, reports, archive, artifacts)
}

// supervise runs the command, and counts it as aborted if what it needs was not there.
func (r *runner) supervise(ctx context.Context, spec proc.Spec, p *contracts.Provider, variables map[string]string) proc.Result {
	wasReady := func() bool { return true }
	if p.Readiness != nil {
		wasReady = service.Watch(ctx, *p.Readiness, variables, spec.Dir, spec.Env)
	}
	ended := r.pool.Run(ctx, spec)
	if !wasReady() {
		ended.Aborted = cmp.Or(ended.Aborted, cmp.Or(p.Readiness.URL, p.Readiness.Command.String())+" never became ready while the command ran")
	}
	if err := r.services.Died(p); err != nil {
		ended.Aborted = cmp.Or(ended.Aborted, err.Error())
	}
	return ended
}

// collect secures what the command wrote.
func (r *runner) collect(e *execution, reports, archive expected, artifacts []expected) (err error) {
	if e.kept, err = r.secure(reports.dir, reports.reports(), e.secrets); err != nil {
		return err
	}
	e.Earlier = slices.Sorted(maps.Keys(reports.before))
	for _, report := range e.kept {
		e.Reports = append(e.Reports, report.file())
	}
	for _, a := range artifacts {
		secured, err := r.secure(a.dir, a.written(), e.secrets)
		if err != nil {
			return err
		}
		e.kept = append(e.kept, secured...)
	}
	if e.capture != "" {
		e.kept = append(e.kept, output{"capture.tar.gz", e.capture})
		return nil
	}
	// Masking would break an archive's digests.
	captures, err := r.secure(archive.dir, archive.written(), nil)
	if len(captures) == 1 {
		e.capture, e.kept = captures[0].path, append(e.kept, captures...)
	}
	return err
}

func expandAll(values, variables map[string]string) map[string]string {
	expanded := make(map[string]string, len(values))
	for name, value := range values {
		expanded[name] = shell.Expand(value, variables)
	}
	return expanded
}
