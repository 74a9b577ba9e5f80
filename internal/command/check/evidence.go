package check

import (
	"context"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/judge"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/work/compare"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
)

// Evidence is what the store holds for the jobs of a case.
type Evidence struct {
	Of      map[*plan.Job]*Found
	Waivers []gate.Waiver
	Finder  lookup.Finder
	// Own is the user's key, or nil if there is none yet.
	Own *trust.Signer
}

// Found is the records that count for one job, each with its receipt.
type Found struct {
	lookup.Found
	// Environment describes this machine, if there is a run to compare it with.
	Environment environment.Environment
	// Compared is how its tests stand against the base's.
	Compared compare.Result

	passedOnce []string
	// nearest is set by [Case.Explain].
	nearest earlierRecord
}

// Keys lists where the case's records lie, and where the other runs of its executions do.
// What cannot be read is left out.
func (c *Case) Keys() []receipt.Key {
	keyring, _, _ := c.Project.Keyring(c.Policy)
	finder := lookup.Finder{Records: c.Project.Records, Keyring: keyring, Memo: c.Project.Derived}
	comparer := compare.New(c.Plan, c.Subject.TestsBase, finder)
	needs := needsOfWork(c.Plan, c.newWork, c.Policy)
	var keys []receipt.Key
	for _, job := range c.Plan.Jobs {
		keys = append(keys, job.Key)
		if !job.IsStated() {
			found, _ := finder.Runs(c.Plan.Query(job))
			keys = slices.Concat(keys, found.Keys, comparer.Keys(job, found.Verified, needs[job]))
		}
	}
	return contracts.Distinct(keys)
}

// Gather finds each job's records, and judges its runs.
func (c *Case) Gather(ctx context.Context, mode gate.Mode) (Evidence, error) {
	keyring, own, err := c.Project.Keyring(c.Policy)
	if err != nil {
		return Evidence{}, err
	}
	if mode.AnyEnvironment {
		// A server signs nothing, whatever key its account has.
		keyring, own = trust.NewKeyring(c.Policy, nil), nil
	}
	e := Evidence{
		Of:      make(map[*plan.Job]*Found, len(c.Plan.Jobs)),
		Waivers: waiversOf(c.Contracts(), keyring, c.landedWaivers),
		Finder:  lookup.Finder{Records: c.Project.Records, Keyring: keyring, Memo: c.Project.Derived},
		Own:     own,
	}
	g := gatherer{c.Plan, e.Finder, gate.ExcusedTests(e.Waivers, time.Now())}
	comparer := compare.New(c.Plan, c.Subject.TestsBase, e.Finder)
	needs := needsOfWork(c.Plan, c.newWork, c.Policy)
	all, err := plan.Map(c.Plan.Jobs, func(job *plan.Job) (*Found, error) {
		found, err := g.find(job)
		if err == nil && len(found.Intact()) > 0 && gate.ComparesEnvironments(job.Provider, mode) {
			found.Environment, err = c.Project.Host.Describe(ctx, c.Plan.Environment(job))
		}
		if err == nil && comparer.Applies(job) {
			own := *comparer
			own.WithUnlisted = found.hasOnlyUnlisted()
			found.Compared, err = compareTests(&own, job, found.candidates(job, mode), needs[job])
		}
		return found, err
	})
	for i, job := range c.Plan.Jobs {
		e.Of[job] = all[i]
	}
	return e, err
}

type gatherer struct {
	plan    *plan.Plan
	finder  lookup.Finder
	excused []string
}

func (g gatherer) find(job *plan.Job) (found *Found, err error) {
	found = &Found{}
	if job.IsStated() {
		records, err := g.finder.Records.Find(job.Key)
		found.Evidence = g.finder.Keyring.Examine(job.Provider, job.Key, records)
		return found, err
	}
	found.Found, err = g.finder.Runs(g.plan.Query(job))
	if err != nil {
		return found, err
	}
	question := job.Question(g.excused)
	for _, runs := range []*[]trust.Verified{&found.Verified, &found.Unlisted} {
		var judged []trust.Verified
		for _, v := range *runs {
			if r, err := receiptOf(g.finder, job, question, v.ID(), v.Run()); err == nil {
				judged = append(judged, v.Judged(r))
			} else {
				found.Rejected = append(found.Rejected, lookup.Damaged(v))
			}
		}
		*runs = judged
	}
	found.passedOnce = passedOnce(g.finder, found.Evidence)
	return found, nil
}

// receiptOf judges a run. The answer for a large one is remembered, so that
// a suite's size costs nothing while neither it nor the question changes.
func receiptOf(
	finder lookup.Finder, job *plan.Job, q judge.Question, id receipt.ID, run *receipt.Run,
) (*receipt.Receipt, error) {
	var key cachefile.TableKey
	var answer judge.Answer
	large := run.Seen.File != ""
	if large {
		asked := receipt.Sum("answer", judge.Version, providers.JudgeVersion,
			q.Provider, job.Served.Digest(), q.Excused, q.NothingToRevert)
		key = cachefile.KeyOf(string(id), string(asked))
		if encoded, known := finder.Memo.Get(key); known && receipt.Decode(encoded, &answer) == nil {
			return judge.Receipt(job.Provider, run, answer), nil
		}
	}
	seen, err := finder.Seen(run)
	if err != nil {
		return nil, err
	}
	answer = judge.Ask(q, seen)
	if large {
		finder.Memo.Put(key, receipt.Encode(answer))
	}
	return judge.Receipt(job.Provider, run, answer), nil
}
