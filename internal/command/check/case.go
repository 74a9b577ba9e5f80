package check

import (
	"fmt"
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// Question narrows what is asked about a subject. Its zero value asks about all of it.
type Question struct {
	// Change asks about this change and the standing claims alone.
	Change string
	// Alone leaves every other packet unread, for a view that decides no landing.
	Alone bool
	// Providers asks about these alone, each as "name" or "change/name".
	Providers []string
}

// Case is a subject with its contracts read and its jobs planned.
type Case struct {
	*Project
	Subject Subject
	Scope   gate.Scope
	Root    *contracts.Contract
	// Policy is the target's, unless the target has no contract yet.
	Policy contracts.Policy
	// Packets are the ones being judged.
	Packets []*packet.Packet
	Plan    *plan.Plan
	// Findings are the blocks and notices that need no receipt to tell.
	Findings contracts.Findings

	question Question
	base     *tree.Tree
	edits    edits
	// unjudged are in force, and left out because another change was named.
	unjudged     []*packet.Packet
	onlyProposes bool
}

// InvalidError is the mistakes in the contracts that keep a subject from being judged.
type InvalidError struct{ Findings contracts.Findings }

func (e *InvalidError) Error() string {
	first := e.Findings[0]
	return fmt.Sprintf("%s: %s", first.Place, first.Message)
}

func invalid(findings contracts.Findings) error {
	if !findings.Has(contracts.Error) {
		return nil
	}
	return &InvalidError{findings.At(contracts.Error)}
}

// Examine reads a subject's contracts, finds what is in force, and plans it.
func (p *Project) Examine(s Subject, q Question) (*Case, error) {
	r, err := p.Read(s)
	if err != nil {
		return nil, err
	}
	return r.Examine(q)
}

// Reading is what all the questions about one subject share.
type Reading struct {
	// common is the case before any packet is loaded.
	common   Case
	mistakes contracts.Findings
	inForce  []packet.Ref
	edits    func() (edits, error)
}

// Read reads a subject's standing contracts, and finds the packets in force.
func (p *Project) Read(s Subject) (_ *Reading, err error) {
	root, mistakes := contracts.Load(s.Tree, ".", "", nil)
	r := &Reading{mistakes: mistakes, common: Case{
		Project: p, Subject: s, Root: root,
		Scope: gate.Scope{Commit: s.Commit, Target: s.Target, Base: s.Base, GivenBase: s.GivenBase},
	}}
	c := &r.common
	if c.base, err = p.treeOf(s.Base); err != nil {
		return nil, err
	}
	if c.Policy, err = p.TargetPolicy(s, root); err != nil {
		return nil, err
	}
	r.edits = sync.OnceValues(c.editsSinceBase)
	r.inForce, err = c.refsInForce()
	return r, err
}

// Examine loads the packets that a question is about, and plans them.
func (r *Reading) Examine(q Question) (*Case, error) {
	c := r.open(q)
	var refs []packet.Ref
	if !q.Alone {
		refs = slices.Clone(r.inForce)
	}
	more, err := c.selectPackets(refs, q.Change)
	if err != nil {
		return nil, err
	}
	return r.finish(c, more)
}

// ExamineAll judges just these packets, in force or not, beside the standing claims.
func (r *Reading) ExamineAll(refs []packet.Ref) (*Case, error) {
	c := r.open(Question{Alone: true})
	var mistakes contracts.Findings
	for _, ref := range refs {
		p, more := packet.Load(c.Subject.Tree, ref, c.Root)
		followMove(p)
		c.Packets, mistakes = append(c.Packets, p), append(mistakes, more...)
	}
	return r.finish(c, mistakes)
}

func (r *Reading) open(q Question) *Case {
	c := new(r.common)
	c.question, c.Findings = q, slices.Clone(c.Findings)
	return c
}

// finish plans a case whose packets are loaded, with these mistakes.
func (r *Reading) finish(c *Case, mistakes contracts.Findings) (_ *Case, err error) {
	if err := invalid(slices.Concat(r.mistakes, mistakes)); err != nil {
		return nil, err
	}
	if err := c.plan(c.question.Providers); err != nil {
		return nil, err
	}
	if c.edits, err = r.edits(); err != nil {
		return nil, err
	}
	if err := c.findLandedWaivers(); err != nil {
		return nil, err
	}
	c.Findings = append(c.Findings, c.edits.findings...)
	c.inspect()
	return c, invalid(c.Plan.Findings)
}

// Again asks the same question about the work tree as it is now.
func (c *Case) Again() (*Case, error) {
	s, err := c.Refresh(c.Subject)
	if err != nil {
		return nil, err
	}
	return c.Examine(s, c.question)
}

// TargetPolicy is what the target's tip asks of evidence or, if it has no contract, what root does.
func (p *Project) TargetPolicy(s Subject, root *contracts.Contract) (contracts.Policy, error) {
	tip, err := p.treeOf(s.Tip)
	if err != nil {
		return contracts.Policy{}, err
	}
	if target := standingIn(tip, s.Tree, root); target != nil && target.Exists {
		return target.Policy, nil
	}
	return root.Policy, nil
}

// standingIn loads the standing contract of another tree, unless it is the
// subject's own. Mistakes in it must not keep their mending from landing.
func standingIn(other, subject *tree.Tree, own *contracts.Contract) *contracts.Contract {
	if other == nil {
		return nil
	}
	for _, file := range contracts.StandingFiles() {
		if differs(other, subject, file) {
			contract, _ := contracts.Load(other, ".", "", nil)
			return contract
		}
	}
	return own
}

// differs reports whether two trees hold something else at a path, or might.
// It follows symbolic links, as the readers of contracts and packets do.
func differs(a, b *tree.Tree, path string) bool {
	x, errA := a.Resolve(path)
	y, errB := b.Resolve(path)
	return errA != nil || errB != nil || x.ID != y.ID
}

func (c *Case) plan(only []string) (err error) {
	request := plan.Request{
		Tree: c.Subject.Tree, Base: c.base, Policy: c.Policy, OtherRepository: c.OtherRepository,
		Judged: c.Contracts(), Unjudged: contractsOf(c.unjudged), Landed: c.landed(),
	}
	if c.Subject.Work != nil {
		request.Untracked = c.Subject.Work.Untracked
	}
	if request.Extra, err = namedProviders(request.Judged, only); err != nil {
		return err
	}
	if c.Plan, err = plan.New(request); err != nil {
		return err
	}
	for _, closed := range c.Plan.Closed {
		if closed.Change != "" {
			c.notice("landed", contracts.Place{}, "%s has landed, and needs no new review or acceptance", closed.Change)
		}
		// Like a proposal, this work has nothing but documents to answer for.
		c.onlyProposes = c.onlyProposes || len(closed.Claims) > 0
	}
	c.Scope.Workspace = c.Plan.Workspace.Hash()
	for _, provider := range request.Extra {
		c.Scope.Only = append(c.Scope.Only, c.Plan.Job(provider).Label())
	}
	return nil
}

func contractsOf(packets []*packet.Packet) []*contracts.Contract {
	all := make([]*contracts.Contract, len(packets))
	for i, p := range packets {
		all[i] = p.Contract
	}
	return all
}

// inspect finds what blocks, or deserves a word, whatever the receipts say.
func (c *Case) inspect() {
	for _, p := range c.Packets {
		c.Findings = append(c.Findings, audit.Blocking(p)...)
	}
	for _, claim := range c.Plan.Claims {
		for _, capability := range claim.Capabilities {
			if capability.Entry().Rule == contracts.RuleDeferred {
				c.notice("deferred", claim.Place, "claim %q: %s can only be known after a release, and is not judged", claim.ID, capability)
			}
		}
	}
	if work := c.Subject.Work; work != nil && len(work.Absent) > 0 {
		c.notice("sparse-checkout", contracts.Place{}, "this sparse checkout lacks %s, so its proof is none of the commit; for that, use --commit", gate.Few(work.Absent, 3))
	}
}

// RequireTasks makes each unticked task of the judged packets a block, and reports
// whether there is one. It is for work that is about to reach the target.
func (c *Case) RequireTasks() (open bool) {
	for _, p := range c.Packets {
		for _, task := range p.Open() {
			open = true
			c.Findings = append(c.Findings, contracts.Finding{
				Level: contracts.Error, Code: "open-task", Place: task.Place, Change: p.ID, TaskID: task.ID,
				Message: fmt.Sprintf("the task %q is not ticked", task.Title), Next: "finish it and tick it, or remove it",
			})
		}
	}
	return open
}

func (c *Case) notice(code string, place contracts.Place, format string, args ...any) {
	c.Findings = append(c.Findings, contracts.Finding{Level: contracts.Notice, Code: code, Place: place, Message: fmt.Sprintf(format, args...)})
}

// Contracts are the judged contracts, the standing one first.
func (c *Case) Contracts() []*contracts.Contract {
	return slices.Insert(contractsOf(c.Packets), 0, c.Root)
}
