package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file is the model: what the gate must answer, and which providers must
// run. It shares no code with the product, and hashes nothing: it compares whole contents.

// modelFiles maps each path of a tree to its mode, a space, and its content.
type modelFiles map[string]string

func (f modelFiles) only(keep func(name string) bool) modelFiles {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !keep(name) })
	return kept
}

const linkMode = "120000"

func isDocument(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasPrefix(name, "openspec/")
}

func (f modelFiles) workspace() modelFiles {
	return f.only(func(name string) bool { return !isDocument(name) })
}

func (f modelFiles) sources() modelFiles {
	return f.only(func(name string) bool { return strings.HasPrefix(name, "src/") || name == "notes.txt" })
}

// patch is the before and after of the files that differ.
func patch(before, after modelFiles) string {
	changed := func(name string) bool { return after[name] != before[name] }
	return fmt.Sprint(before.only(changed), after.only(changed))
}

func (f modelFiles) String() string { return fmt.Sprintf("%q", map[string]string(f)) }

// Contracts hold marks, such as wording-1, so that the model need not parse them.
var modelMark = regexp.MustCompile(`\b(wording|flavour|waiver)-\d+`)

func (f modelFiles) marks(name, kind string) []string {
	return slices.DeleteFunc(modelMark.FindAllString(f[name], -1), func(mark string) bool { return !strings.HasPrefix(mark, kind) })
}

func (f modelFiles) wording() string { return f.marks("evidence.yaml", "wording")[0] }
func (f modelFiles) flavour() string { return f.marks("execution.yaml", "flavour")[0] }

func (f modelFiles) floor() int {
	if strings.Contains(f["execution.yaml"], "minimum: 2") {
		return 2
	}
	return 1
}

const modelPacket = "openspec/changes/extra/evidence.yaml"

// modelSubject is what the gate is asked about.
type modelSubject struct {
	files, base modelFiles
	// landed lists the marks that evidence.yaml has had in the history of the base.
	landed func() []string
	// mode is the value of the variable that the unit provider binds.
	mode string
}

// modelNeed is one capability of one claim.
type modelNeed struct{ claim, wording, capability, provider string }

func (s modelSubject) needs() []modelNeed {
	// A claim that needs tests also needs enough of them, which is called discovery.
	tests := func(claim, wording string) []modelNeed {
		return []modelNeed{{claim, wording, "test", "unit"}, {claim, wording, "discovery", "unit"}}
	}
	needs := append(tests("works", s.files.wording()), modelNeed{"tidy", "tidy", "static-analysis", "lint"})
	if packet := s.files[modelPacket]; packet != "" && packet != s.base[modelPacket] {
		wording := "extra " + s.files.marks(modelPacket, "wording")[0]
		needs = append(needs, tests("extra", wording)...)
		needs = append(needs, modelNeed{"extra", wording, "review", "review"})
	}
	return needs
}

// execution is what a result holds for, apart from the files that a run looked at.
func (s modelSubject) execution(provider string) string {
	now, before := s.files.workspace(), s.base.workspace()
	switch {
	case provider == "unit":
		return fmt.Sprint("unit", s.files.flavour(), s.mode)
	case provider == "lint":
		return "lint"
	case maps.Equal(now, before):
		return fmt.Sprint("review", now)
	}
	return "review" + patch(before, now)
}

// documents is the change to the contracts and the documents, which a review vouches for as well.
func (s modelSubject) documents() string {
	return patch(s.base.only(isDocument), s.files.only(isDocument))
}

// weakenings describes the edits to the standing contracts, by the first word of their findings.
func (s modelSubject) weakenings() map[string]string {
	edits := map[string]string{}
	if was, is := s.base.wording(), s.files.wording(); was != is {
		edits["claim"] = was + " to " + is
	}
	if was, is := s.base.flavour(), s.files.flavour(); was != is {
		edits["provider"] = was + " to " + is
	}
	if s.files.floor() < s.base.floor() {
		edits["provider"] += " and a lower floor"
	}
	return edits
}

// modelResult is one run or review.
type modelResult struct {
	execution string
	looks     []modelLook
	// succeeded says how it ended, and accepted whether it also met the floor of that time.
	succeeded, accepted bool
	tests               int
	inWorkTree          bool
	// documents are those that a reviewer saw.
	documents string
	// after are the results that counted for its files when it was made.
	after []*modelResult

	// The rest is for a run of the suite. known are all the runs of it that its clone knew of by then.
	units     map[string]*modelUnit
	known     []*modelResult
	runsWhole bool
}

// meets reports whether the result is a pass by the subject's criteria.
func (r *modelResult) meets(s modelSubject, need modelNeed) bool {
	if need.capability == "discovery" {
		return r.tests >= s.files.floor()
	}
	return r.succeeded
}

// modelLedger is the results that one clone knows of.
type modelLedger struct {
	results []*modelResult
	// ownRuns are the runs of the suite that the clone made itself.
	ownRuns []*modelResult
	// excuses says what each waiver's mark stands for.
	excuses map[string]string
}

// counting lists the results that would have come out the same on the subject.
func (l *modelLedger) counting(s modelSubject, provider string) []*modelResult {
	execution := s.execution(provider)
	differs := func(look modelLook) bool { return look.ask(s.files) != look.answer }
	return slices.DeleteFunc(slices.Clone(l.results), func(r *modelResult) bool {
		return r.execution != execution || slices.ContainsFunc(r.looks, differs)
	})
}

func (l *modelLedger) add(s modelSubject, provider string, r *modelResult) {
	r.execution = s.execution(provider)
	r.after = l.counting(s, provider)
	r.accepted = r.succeeded && (provider != "unit" || r.tests >= s.files.floor())
	l.results = append(l.results, r)
}

// learn takes over another ledger's results, but for those from a work tree.
func (l *modelLedger) learn(from *modelLedger) {
	for _, r := range from.results {
		if !r.inWorkTree && !slices.Contains(l.results, r) {
			l.results = append(l.results, r)
		}
	}
}

func (l *modelLedger) share(remote *modelLedger) {
	l.learn(remote)
	remote.learn(l)
}

// passed is the promise itself: a pass counts for these files, and came after every failure that does.
func (l *modelLedger) passed(s modelSubject, need modelNeed) bool {
	results := l.counting(s, need.provider)
	return slices.ContainsFunc(results, func(pass *modelResult) bool {
		standsAgainst := func(r *modelResult) bool { return !r.meets(s, need) && !slices.Contains(pass.after, r) }
		sawDocuments := need.provider != "review" || pass.documents == s.documents()
		return pass.meets(s, need) && sawDocuments && !slices.ContainsFunc(results, standsAgainst)
	})
}

// onlyFloorRose is true if the runs were as good as they could be, and the floor has been raised above them.
func (l *modelLedger) onlyFloorRose(s modelSubject, need modelNeed) bool {
	results := l.counting(s, need.provider)
	isOpen := func(r *modelResult) bool {
		clears := func(later *modelResult) bool { return later.accepted && slices.Contains(later.after, r) }
		return !r.accepted && !slices.ContainsFunc(results, clears)
	}
	belowFloor := func(r *modelResult) bool { return r.accepted && !r.meets(s, need) }
	return slices.ContainsFunc(results, belowFloor) && !slices.ContainsFunc(results, isOpen)
}

func (l *modelLedger) waived(s modelSubject, what string) bool {
	return slices.ContainsFunc(s.files.marks("evidence.yaml", "waiver"), func(mark string) bool { return l.excuses[mark] == what })
}

// standing is "pass", "waived" or "blocks".
func (l *modelLedger) standing(s modelSubject, need modelNeed) string {
	switch {
	case l.passed(s, need):
		return "pass"
	case l.waived(s, need.wording):
		return "waived"
	}
	return "blocks"
}

// modelVerdict is a decision, as far as the model has an opinion on it.
type modelVerdict struct {
	allowed bool
	// rows has the standing of each "claim capability".
	rows map[string]string
}

func (l *modelLedger) judge(s modelSubject) modelVerdict {
	v := modelVerdict{true, map[string]string{}}
	for _, need := range s.needs() {
		standing := l.standing(s, need)
		v.rows[need.claim+" "+need.capability], v.allowed = standing, v.allowed && standing != "blocks"
	}
	for _, edit := range s.weakenings() {
		// The waiver of an edit serves once.
		v.allowed = v.allowed && slices.ContainsFunc(s.files.marks("evidence.yaml", "waiver"), func(mark string) bool {
			return l.excuses[mark] == edit && !slices.Contains(s.landed(), mark)
		})
	}
	return v
}

// modelMachine is what a proof meets, apart from its subject.
type modelMachine struct {
	observes, jinxed bool
	lintSetting      string
	// workTree has the ignored files too.
	workTree modelFiles
}

// run is what a provider shows, and what binds that.
func (m modelMachine) run(s modelSubject, provider string) *modelResult {
	run := modelRun{files: s.files}
	r := &modelResult{inWorkTree: provider == "lint" && m.lintSetting == lintInWorkTree}
	inputs := inputsOf(provider)
	switch {
	case provider == "unit":
		r.units, r.tests = run.suite(m.jinxed)
		r.succeeded = r.units["first"].passed && r.units["library"].passed
	case r.inWorkTree:
		// It says nothing about a subject whose inputs are not the ones on the disk.
		there := modelRun{files: m.workTree}
		r.succeeded = there.lint(m.jinxed) && inputs(m.workTree.only(isUnignored)) == inputs(s.files)
	default:
		r.succeeded = run.lint(m.jinxed)
	}
	if !m.observes {
		run.looks = nil
	}
	if !m.observes || provider == "lint" && m.lintSetting != lintAsUsual {
		run.look(inputs)
	}
	r.looks = run.looks
	return r
}

func isUnignored(name string) bool { return !strings.HasSuffix(name, ".tmp") }

// prove records what a proof must run, and lists those runs.
func (l *modelLedger) prove(s modelSubject, m modelMachine, force bool) []string {
	runs := []string{}
	for _, provider := range []string{"lint", "unit"} {
		due := slices.ContainsFunc(s.needs(), func(n modelNeed) bool {
			return n.provider == provider && l.standing(s, n) == "blocks" && !l.onlyFloorRose(s, n)
		})
		if !due && !force {
			continue
		}
		r := m.run(s, provider)
		if provider == "unit" {
			r.known = slices.DeleteFunc(slices.Clone(l.results), func(other *modelResult) bool { return other.units == nil })
			r.runsWhole = force || !m.observes
			l.ownRuns = append(l.ownRuns, r)
		}
		l.add(s, provider, r)
		runs = append(runs, provider)
		failedBefore := slices.ContainsFunc(r.after, func(earlier *modelResult) bool { return !earlier.succeeded })
		if provider == "unit" && r.succeeded && failedBefore {
			runs = append(runs, provider) // A test that has failed must pass twice.
		}
	}
	return runs
}
