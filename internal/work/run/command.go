package run

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/host/shell"
	"claude-foundation/internal/work/lines"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// command is one that has run, with what it showed and the files that it made.
type command struct {
	dir *workdir
	// root is the folder of the repository that it ran in.
	root, scratch string
	secrets       []string

	seen providers.Observation
	// trace is nil if it was not observed.
	trace *observe.Trace
	// units are those that its runners reported, when given offer.
	units []*reportedUnit
	offer *offer
	// mutates is true if its report is of mutants, and has those of reused units too.
	mutates bool
	// watched are the files whose lines its runners were asked about, and lines has their answers by unit.
	watched []lines.File
	lines   map[string]*reportedLines

	log output
	// kept are its reports, artifacts and capture. inTree names those that it wrote under root.
	kept   []output
	inTree []string
	// attached are the files that its reports point to.
	attached []string
	// capture is empty if none was asked for, or written.
	capture string
}

// wroteOnlyWhatWasSeen is true if nothing can have written for it unobserved.
func (c *command) wroteOnlyWhatWasSeen() bool {
	return c.trace != nil && c.trace.Incomplete == "" && c.trace.Server == ""
}

// execute runs one step of a job. If the observer was in its way, it runs it again without.
func (r *runner) execute(
	ctx context.Context, job *plan.Job, step providers.Step, dir *workdir, ports map[string]string, units *offer,
) (*command, error) {
	dir.noteStart(job)
	traced := r.tracesWell(job, dir)
	c, hindered, err := r.executeOnce(ctx, job, step, dir, ports, units, traced)
	if err == nil && hindered != "" {
		r.rememberHindered(job, hindered)
		r.report(Event{Kind: Waiting, Name: job.Label(), Detail: "a run without the observer, since " + hindered})
		dir.noteWrites(nil, false)
		c, _, err = r.executeOnce(ctx, job, step, dir, ports, nil, false)
	}
	if err != nil || !c.wroteOnlyWhatWasSeen() {
		dir.noteWrites(nil, false)
	} else {
		dir.noteWrites(c.trace.Written, true)
	}
	return c, err
}

// tracesWell is false where a footprint is of no use, or observing would change the result.
func (r *runner) tracesWell(job *plan.Job, dir *workdir) bool {
	p := job.Provider
	measures := slices.Contains(p.Answers(), contracts.Performance) || p.Adapter == contracts.BenchmarkAdapter
	return dir.isCheckout() && !measures && cachefile.Read(r.hinderedPath(job)) == nil
}

func (r *runner) hinderedPath(job *plan.Job) string {
	return filepath.Join(r.Repo.Home(), "cache", "unobserved", path.Base(string(job.Key)))
}

func (r *runner) rememberHindered(job *plan.Job, why string) {
	cachefile.Write(r.hinderedPath(job), func(w cachefile.Writer) { w.Text(why) })
}

func (r *runner) executeOnce(
	ctx context.Context, job *plan.Job, step providers.Step, dir *workdir, ports map[string]string, units *offer, traced bool,
) (c *command, hindered string, err error) {
	p, draft := job.Provider, r.newDraft()
	c = &command{
		dir:     dir,
		offer:   units,
		mutates: len(job.Mutated) > 0,
		root:    r.folderOf(dir, p.Repository),
		scratch: filepath.Join(r.runDir.Scratch, filepath.Base(draft)),
		secrets: r.secrets(p.Variables),
		log:     output{receipt.LogName, draft + ".log"},
	}
	if err := os.Mkdir(c.scratch, 0o700); err != nil {
		return nil, "", err
	}
	variables, err := r.stepVariables(dir, job, c.scratch)
	if err != nil {
		return nil, "", err
	}
	variables = merged(variables, ports)
	folder := filepath.Join(c.root, p.Dir)
	env := r.Host.Environ(p.Variables, c.root, folder, dir.isCheckout(), merged(variables, expandAll(step.Env, variables)))
	meeting, err := r.homes.Prepare(c.scratch, env)
	if err != nil {
		return nil, "", err
	}
	if err := units.write(meeting.Folder, dir); err != nil {
		return nil, "", err
	}
	if err := r.watchLines(c, job, meeting.Folder); err != nil {
		return nil, "", err
	}
	spec := proc.Spec{
		Command: shell.ExpandCommand(step.Command, variables), Dir: folder, Env: meeting.Env, Timeout: p.Timeout(),
		Stdout: draft + ".out", Log: c.log.path, Secrets: c.secrets,
	}
	if traced {
		spec.TraceRoot, spec.WorkTree = dir.path, r.Repo.WorkTree
	}
	if p.Observe {
		c.capture = draft + ".tar.gz"
		spec.Capture = c.capture
	}
	expected := expectFiles(step, p, c)

	usual := milliseconds(r.Store.History(job.Label()).DurationMs)
	r.report(Event{Kind: Started, Name: job.Label(), Log: c.log.path, Paths: dir.userPaths, Usual: usual, Mutates: c.mutates})
	ended := r.supervise(ctx, spec, p, dir, variables)
	if ctx.Err() != nil || traced && ended.Hindered != "" {
		return nil, ended.Hindered, ctx.Err()
	}
	c.trace = ended.Trace
	outcome := providers.Outcome{
		Step: step, Exit: ended.Exit, Aborted: ended.Aborted, Duration: ended.Duration, Root: c.root,
		Stdout: output{"stdout", spec.Stdout}.file(), Log: c.log.file(),
	}
	c.units, outcome.Met = readUnits(meeting.Reports(c.secrets...), units, newRootPaths(dir.path))
	c.readLines(meeting.Reports())
	if c.trace != nil {
		outcome.Unmet = c.trace.Unmet
	}
	if err := r.collect(c, expected, &outcome); err != nil {
		return nil, "", err
	}
	seen := providers.Observe(p.Execution, outcome)
	c.attached = seen.Attachments
	c.seen, err = withUserPaths(seen, dir.path, r.Repo.WorkTree)
	return c, "", err
}

// supervise runs the command, and counts it as aborted if what it needs was not there.
func (r *runner) supervise(ctx context.Context, spec proc.Spec, p *contracts.Provider, dir *workdir, variables map[string]string) proc.Result {
	wasReady := func() bool { return true }
	if p.Readiness != nil {
		wasReady = service.Watch(ctx, *p.Readiness, variables, spec.Dir, spec.Env)
	}
	ended := r.pool.Run(ctx, spec)
	if !wasReady() {
		probe := cmp.Or(p.Readiness.URL, p.Readiness.Command.String())
		ended.Aborted = cmp.Or(ended.Aborted, probe+" never became ready while the command ran")
	}
	if err := dir.services.Died(p); err != nil {
		ended.Aborted = cmp.Or(ended.Aborted, err.Error())
	}
	return ended
}

// withUserPaths rewrites the checkout's paths, wherever an observation has them, to those of the work tree.
func withUserPaths(seen providers.Observation, checkout, workTree string) (providers.Observation, error) {
	inJSON := func(text string) []byte { return bytes.Trim(receipt.Encode(text), `"`) }
	encoded := receipt.Encode(seen)
	if !bytes.Contains(encoded, inJSON(checkout)) {
		return seen, nil
	}
	var rewritten providers.Observation
	err := receipt.Decode(bytes.ReplaceAll(encoded, inJSON(checkout), inJSON(cmp.Or(workTree, "."))), &rewritten)
	return rewritten, err
}
