package check

import (
	"fmt"
	"slices"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/repo/checkout"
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
	// Mutate asks for mutation of the changed lines, even if no claim does.
	Mutate bool
}

// Case is a subject with its contracts read and its jobs planned.
type Case struct {
	Project *Project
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
	// landedWaivers were used up by an earlier edit to the contracts.
	landedWaivers []contracts.Waiver
	onlyProposes  bool
	firstMinimums []*contracts.Provider
	// newWork has the packets whose claims need tests of their own, by change.
	newWork map[string]*packet.Packet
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
	project *Project
	subject Subject
	root    *contracts.Contract
	policy  contracts.Policy
	// mistakes are those of the standing contracts.
	mistakes contracts.Findings
	inForce  inForce
	edits    func() edits
}

// Read reads a subject's standing contracts, and finds the packets in force.
func (p *Project) Read(s Subject) (*Reading, error) {
	r := &Reading{project: p, subject: s}
	r.root, r.mistakes = contracts.Load(s.Tree, ".", "", nil)
	policy, err := targetPolicy(p.Trees, s, r.root)
	if err != nil {
		return nil, err
	}
	r.policy = policy
	r.edits = sync.OnceValue(func() edits { return editsSinceBase(s, r.root) })
	r.inForce, err = findInForce(p.History(s))
	return r, err
}

// Examine loads the packets that a question is about, and plans them.
func (r *Reading) Examine(q Question) (*Case, error) {
	var refs []packet.Ref
	if !q.Alone {
		refs = slices.Clone(r.inForce.refs)
	}
	packets, err := selectPackets(r.subject, r.root, refs, q.Change)
	if err != nil {
		return nil, err
	}
	return r.caseOf(q, packets)
}

// ExamineAll judges just these packets, in force or not, beside the standing claims.
func (r *Reading) ExamineAll(refs []packet.Ref) (*Case, error) {
	var packets selection
	for _, ref := range refs {
		packets.judge(loadPacket(r.subject.Tree, ref, r.root))
	}
	return r.caseOf(Question{Alone: true}, packets)
}

func (r *Reading) caseOf(q Question, packets selection) (_ *Case, err error) {
	if err := invalid(slices.Concat(r.mistakes, packets.mistakes)); err != nil {
		return nil, err
	}
	s := r.subject
	history := r.project.History(s)
	edits := r.edits()
	c := &Case{Project: r.project, Subject: s, Root: r.root, Policy: r.policy, Packets: packets.judged, question: q}
	request := plan.Request{
		Tree: s.Tree, Base: s.BaseTree, Policy: r.policy, OtherRepository: r.project.OtherRepository,
		Judged: c.Contracts(), Unjudged: contractsOf(packets.unjudged), Landed: history.landed(packets.judged, r.policy),
		SkipsSubmodules: func() bool { return checkout.SkipsSubmodules(r.project.Repo) },
		Mutate:          q.Mutate, Memo: r.project.Derived,
	}
	if s.Work != nil {
		request.Untracked = s.Work.Untracked
	}
	request.Extra, err = namedProviders(request.Judged, q.Providers)
	if err != nil {
		return nil, err
	}
	c.Plan, err = plan.New(request)
	if err != nil {
		return nil, err
	}
	c.landedWaivers, err = history.landedWaivers(edits, r.root, packets.judged)
	if err != nil {
		return nil, err
	}
	c.Scope = gate.Scope{
		Workspace: c.Plan.Workspace.Hash(), Commit: s.Commit, Target: s.Target, Base: s.Base, GivenBase: s.GivenBase,
		Change: packets.named, NotJudged: packets.notJudged,
	}
	for _, provider := range request.Extra {
		c.Scope.Only = append(c.Scope.Only, c.Plan.Job(provider).Label())
	}
	// Like a proposal, work that has landed may change only documents without a claim.
	hasClaims := func(closed *contracts.Contract) bool { return len(closed.Claims) > 0 }
	allProposals := len(packets.judged) == 0 && len(packets.notJudged) > 0
	c.onlyProposes = allProposals || slices.ContainsFunc(c.Plan.Closed, hasClaims)
	c.firstMinimums = edits.firstMinimums
	c.newWork = newWork(s, r.root, packets.judged, c.Plan)
	c.Findings = slices.Concat(r.inForce.findings, edits.findings, inspect(s, packets.judged, c.Plan), c.Plan.Notices)
	return c, invalid(c.Plan.Findings)
}

// Again asks the same question about the work tree as it is now.
func (c *Case) Again() (*Case, error) {
	s, err := c.Project.Refresh(c.Subject)
	if err != nil {
		return nil, err
	}
	return c.Project.Examine(s, c.question)
}

// targetPolicy is what the target's tip asks of evidence or, if it has no contract, what root does.
func targetPolicy(trees *tree.Loader, s Subject, root *contracts.Contract) (contracts.Policy, error) {
	tip, err := treeOf(trees, s.Tip)
	if err != nil {
		return contracts.Policy{}, err
	}
	if target := standingIn(tip, s.Tree, root); target != nil && target.Exists {
		return target.Policy, nil
	}
	return root.Policy, nil
}

// standingIn loads the standing contract of another tree, unless it is the
// subject's own. Its mistakes are ignored, or the change that fixes them could not land.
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

func contractsOf(packets []*packet.Packet) []*contracts.Contract {
	all := make([]*contracts.Contract, len(packets))
	for i, p := range packets {
		all[i] = p.Contract
	}
	return all
}

// inspect finds what blocks, or deserves a notice, whatever the receipts say.
func inspect(s Subject, packets []*packet.Packet, planned *plan.Plan) (findings contracts.Findings) {
	notice := func(code string, place contracts.Place, format string, args ...any) {
		findings = append(findings, contracts.Finding{
			Level: contracts.Notice, Code: code, Place: place, Message: fmt.Sprintf(format, args...),
		})
	}
	for _, closed := range planned.Closed {
		if closed.Change != "" {
			notice("landed", contracts.Place{}, "%s has landed, and needs no new review or acceptance", closed.Change)
		}
	}
	for _, p := range packets {
		findings = append(findings, audit.Blocking(p)...)
	}
	for _, claim := range planned.Claims {
		for _, capability := range claim.Capabilities {
			if capability.Entry().Rule == contracts.RuleDeferred {
				notice("deferred", claim.Place,
					"claim %q: %s can only be known after a release, and is not judged", claim.ID, capability)
			}
		}
	}
	if s.Work != nil && len(s.Work.Absent) > 0 {
		notice("sparse-checkout", contracts.Place{},
			"this sparse checkout lacks %s, so its proof is none of the commit; for that, use --commit",
			gate.Few(s.Work.Absent, 3))
	}
	return findings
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

// Contracts are the judged contracts, the standing one first.
func (c *Case) Contracts() []*contracts.Contract {
	return slices.Insert(contractsOf(c.Packets), 0, c.Root)
}
