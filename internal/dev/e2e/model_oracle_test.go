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

func (f modelFiles) workspace() modelFiles {
	return f.only(func(name string) bool {
		return !strings.HasSuffix(name, ".yaml") && !strings.HasPrefix(name, "openspec/")
	})
}

func (f modelFiles) String() string { return fmt.Sprintf("%q", map[string]string(f)) }

// Contracts hold marks, such as wording-1, so that the model need not parse them.
var modelMark = regexp.MustCompile(`\b(wording|flavour|waiver)-\d+`)

func (f modelFiles) marks(name, kind string) []string {
	return slices.DeleteFunc(modelMark.FindAllString(f[name], -1), func(mark string) bool { return !strings.HasPrefix(mark, kind) })
}

func (f modelFiles) wording() string { return f.marks("evidence.yaml", "wording")[0] }
func (f modelFiles) flavour() string { return f.marks("execution.yaml", "flavour")[0] }

const modelPacket = "openspec/changes/extra/evidence.yaml"

// modelSubject is what the gate is asked about.
type modelSubject struct {
	files, base modelFiles
	// landed lists the marks that evidence.yaml has had in the history of the base.
	landed func() []string
	// mode is the value of the variable that the unit provider binds.
	mode string
	// commit is false for the work tree; clean is true if only runs in a checkout count.
	commit, clean bool
}

// modelNeed is one capability of one claim.
type modelNeed struct{ claim, wording, capability, provider string }

func (s modelSubject) needs() []modelNeed {
	needs := []modelNeed{{"works", s.files.wording(), "test", "unit"}, {"tidy", "tidy", "static-analysis", "lint"}}
	if packet := s.files[modelPacket]; packet != "" && packet != s.base[modelPacket] {
		wording := "extra " + s.files.marks(modelPacket, "wording")[0]
		needs = append(needs, modelNeed{"extra", wording, "test", "unit"}, modelNeed{"extra", wording, "review", "review"})
	}
	return needs
}

// inputs is everything that a provider's result holds for.
func (s modelSubject) inputs(provider string) string {
	now, before := s.files.workspace(), s.base.workspace()
	switch {
	case provider == "unit":
		return fmt.Sprint("unit", now, s.files.flavour(), s.mode)
	case provider == "lint":
		return fmt.Sprint("lint", now.only(func(name string) bool { return strings.HasPrefix(name, "src/lib/") }))
	case maps.Equal(now, before):
		return fmt.Sprint("review", now)
	}
	changed := func(name string) bool { return now[name] != before[name] }
	return fmt.Sprint("review", before.only(changed), now.only(changed))
}

func (s modelSubject) broken() bool {
	for name, file := range s.files {
		if strings.HasPrefix(name, "src/") && strings.HasSuffix(file, " broken\n") && !strings.HasPrefix(file, "120000") {
			return true
		}
	}
	return false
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
	return edits
}

// modelResult is one run or review.
type modelResult struct {
	inputs        string
	wordings      []string
	passed, clean bool
	// after are the results that its maker knew of.
	after []*modelResult
}

// modelLedger is the results that one clone knows of.
type modelLedger struct {
	results []*modelResult
	// excuses says what each waiver's mark stands for.
	excuses map[string]string
}

func (l *modelLedger) about(inputs string) []*modelResult {
	return slices.DeleteFunc(slices.Clone(l.results), func(r *modelResult) bool { return r.inputs != inputs })
}

func (l *modelLedger) add(s modelSubject, provider string, passed bool) {
	r := &modelResult{inputs: s.inputs(provider), passed: passed, clean: s.commit || provider == "review"}
	r.after = l.about(r.inputs)
	for _, need := range s.needs() {
		r.wordings = append(r.wordings, need.wording)
	}
	l.results = append(l.results, r)
}

// learn takes over another ledger's results, but for those from a work tree.
func (l *modelLedger) learn(from *modelLedger) {
	for _, r := range from.results {
		if r.clean && !slices.Contains(l.results, r) {
			l.results = append(l.results, r)
		}
	}
}

// share keeps back a pass that has since failed in the work tree.
func (l *modelLedger) share(remote *modelLedger) {
	l.learn(remote)
	remote.learn(&modelLedger{results: slices.DeleteFunc(slices.Clone(l.results), func(pass *modelResult) bool {
		return pass.passed && slices.ContainsFunc(l.about(pass.inputs), func(r *modelResult) bool {
			return !r.passed && !r.clean && !slices.Contains(pass.after, r)
		})
	})})
}

// passed is the promise itself: these exact inputs have passed, and have not failed since.
func (l *modelLedger) passed(s modelSubject, need modelNeed) bool {
	results := l.about(s.inputs(need.provider))
	return slices.ContainsFunc(results, func(pass *modelResult) bool {
		standsAgainst := func(r *modelResult) bool {
			return !r.passed && (!slices.Contains(pass.after, r) || s.commit && r.clean && !pass.clean)
		}
		return pass.passed && slices.Contains(pass.wordings, need.wording) && (pass.clean || !s.clean) && !slices.ContainsFunc(results, standsAgainst)
	})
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

// prove records what a proof must run, and lists those runs. While jinxed, every provider fails.
func (l *modelLedger) prove(s modelSubject, force, jinxed bool) []string {
	runs := []string{}
	for _, provider := range []string{"lint", "unit"} {
		due := slices.ContainsFunc(s.needs(), func(n modelNeed) bool { return n.provider == provider && l.standing(s, n) == "blocks" })
		if !due && !force {
			continue
		}
		passed := !jinxed && (provider == "lint" || !s.broken())
		runs = append(runs, provider)
		if passed && provider == "unit" && slices.ContainsFunc(l.about(s.inputs(provider)), func(r *modelResult) bool { return !r.passed }) {
			runs = append(runs, provider) // A named test has failed on this content.
		}
		l.add(s, provider, passed)
	}
	return runs
}
