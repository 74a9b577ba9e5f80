package check

import (
	"context"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/judge"
	"claude-foundation/internal/decide/ratchet"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/tree"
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
	// BasePassing is how many tests passed on the base, or zero if no stored run says.
	BasePassing int

	// nearest is set by [Case.Explain].
	nearest earlierRecord
}

// Keys lists where the case's records lie, and where the other runs of its executions do.
// What cannot be read is left out.
func (c *Case) Keys() []receipt.Key {
	finder := lookup.Finder{Records: c.Project.Records, Memo: c.Project.Derived}
	var keys []receipt.Key
	for _, job := range c.Plan.Jobs {
		keys = append(keys, job.Key)
		if !job.IsStated() {
			found, _ := finder.Runs(c.Plan.Query(job))
			keys = append(keys, found.Keys...)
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
	g := gatherer{c.Plan, e.Finder, gate.ExcusedTests(e.Waivers, time.Now()), floorTree(c.Project.Trees, c.Subject), c.floors}
	all, err := plan.Map(c.Plan.Jobs, func(job *plan.Job) (*Found, error) {
		found, err := g.find(job)
		if err == nil && len(found.Whole()) > 0 && gate.ComparesEnvironments(job.Provider, mode) {
			found.Environment, err = c.Project.Host.Describe(ctx, c.Plan.Environment(job))
		}
		return found, err
	})
	for i, job := range c.Plan.Jobs {
		e.Of[job] = all[i]
	}
	return e, err
}

// floorTree is the tree whose tests set the default floor: the base or, with none, the last commit.
// It is nil if that is the subject itself.
func floorTree(trees *tree.Loader, s Subject) *tree.Tree {
	before := s.BaseTree
	if before == nil {
		before, _ = treeOf(trees, s.Head) // One that cannot be read sets no floor.
	}
	if before == nil || before.ID() == s.Tree.ID() {
		return nil
	}
	return before
}

type gatherer struct {
	plan      *plan.Plan
	finder    lookup.Finder
	excused   []string
	floorTree *tree.Tree
	floors    []ratchet.Floor
}

func (g gatherer) find(job *plan.Job) (found *Found, err error) {
	found = &Found{}
	if job.IsStated() {
		records, err := g.finder.Records.Find(job.Key)
		found.Evidence = g.finder.Keyring.Examine(job.Provider, job.Key, records)
		return found, err
	}
	if found.Found, err = g.finder.Runs(g.plan.Query(job)); err != nil {
		return found, err
	}
	if found.BasePassing, err = g.basePassing(job); err != nil {
		return found, err
	}
	question := job.Question(g.excused, found.BasePassing)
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
	return found, nil
}

// basePassing is the most tests that a stored run of the base passed, where a floor depends on that.
func (g gatherer) basePassing(job *plan.Job) (passing int, err error) {
	p := job.Provider
	firstMinimum := slices.ContainsFunc(g.floors, func(floor ratchet.Floor) bool { return floor.Provider == p })
	if g.floorTree == nil || p.Minimum > 0 && !firstMinimum || p.Capability.Entry().Rule != contracts.RuleCases {
		return 0, nil
	}
	query, err := g.plan.QueryOn(job, g.floorTree)
	if err != nil {
		return 0, err
	}
	found, err := g.finder.Runs(query)
	for _, v := range found.Verified {
		if run := v.Run(); run.Passed && run.Tests != nil {
			passing = max(passing, run.Tests.Passed)
		}
	}
	return passing, err
}

// receiptOf judges a run. The answer for a large one is remembered, so that
// a suite's size costs nothing while neither it nor the question changes.
func receiptOf(finder lookup.Finder, job *plan.Job, q judge.Question, id receipt.ID, run *receipt.Run) (*receipt.Receipt, error) {
	var key cachefile.TableKey
	var answer judge.Answer
	large := run.Seen.File != ""
	if large {
		asked := receipt.Sum("answer", judge.Version, providers.JudgeVersion, q.Provider, job.Served.Digest(), q.Excused, q.LastPassing,
			q.NothingToRevert)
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
