package scaffold

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/decide/unrun"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/repo/ecosystem"
	"claude-foundation/internal/sorted"
	"claude-foundation/providers"
)

// Trial is what a proof of the new contracts showed.
type Trial struct {
	// Verdicts are by provider name.
	Verdicts map[string]providers.Verdict
	Gaps     []unrun.Gap
}

func (t Trial) passed(e *entry) bool { return t.Verdicts[e.Name].Overall().Status == providers.Pass }

// counted reports whether any test was seen to run.
func (t Trial) counted(e *entry) bool {
	tests := t.Verdicts[e.Name].Tests
	return tests != nil && tests.Passed+tests.Failed > 0
}

// adjust changes the contract by what a trial showed, and reports whether it needs another.
// Every step uses up a choice, so the trials come to an end.
func (s *starter) adjust(t Trial) (again bool) {
	s.last = t
	for _, e := range s.entries {
		verdict, ran := t.Verdicts[e.Name]
		if !ran || !e.isWired() {
			continue
		}
		e.wanted = withheld(s.root, verdict.Skips)
		e.failure = ""
		if result := verdict.Overall(); result.Status != providers.Pass {
			e.failure = strings.TrimSuffix(fmt.Sprintf("(%s): %s; %s", result.Status, result.Reason, result.Next), "; ")
		}
	}
	setup := s.setup()
	anyCounted := slices.ContainsFunc(s.entries, t.counted)
	if anyCounted {
		s.switchOffChecks()
	}
	// Setup is shared, so a side project's may be why all else failed. Those are dealt with first.
	isSideProject := func(e *entry) bool { return e.Optional && e.Capability == contracts.Test }
	foundNone := func(e *entry) bool { return e.Capability == contracts.Test && anyCounted && !t.counted(e) }
	if s.fallBack(t, true) || s.switchOff(isSideProject) || s.fallBack(t, false) || s.switchOff(foundNone) {
		return true
	}
	s.switchOffChecks()
	return s.setup() != setup || s.acceptExitCodes(t) || s.wireSpares(t)
}

// switchOffChecks leaves those that the user's own claims ask for.
func (s *starter) switchOffChecks() {
	if len(s.existing.Claims) == 0 {
		s.switchOff(func(e *entry) bool { return e.Optional && e.Capability != contracts.Test })
	}
}

// fallBack replaces a command in which no test ran by its alternative.
func (s *starter) fallBack(t Trial, optional bool) bool {
	for at, e := range s.entries {
		if e.failure == "" || e.off || e.Optional != optional || t.counted(e) || len(e.Otherwise) == 0 {
			continue
		}
		s.notes = append(s.notes, fmt.Sprintf("`%s` is wired in the place of `%s`, which gave no count of tests %s",
			e.Otherwise[0].Command, e.Command, e.failure))
		for _, other := range slices.Clone(s.entries) {
			returns := func(c *ecosystem.Candidate) bool { return c.Dir == other.Dir && c.Command.Shell == other.Command.Shell }
			if other == e || other.Spare && slices.ContainsFunc(e.Otherwise, returns) {
				delete(s.taken, other.Name)
				s.entries = slices.DeleteFunc(s.entries, func(listed *entry) bool { return listed == other })
			}
		}
		for _, c := range e.Otherwise {
			c.Optional = c.Optional || optional
		}
		s.add(min(at, len(s.entries)), e.Otherwise)
		return true
	}
	return false
}

// switchOff comments out those of some providers that did not pass, since they would only
// block the first push. It is never given the main tests: the gate reports their failure.
func (s *starter) switchOff(among func(*entry) bool) (changed bool) {
	for _, e := range s.entries {
		if e.isWired() && e.failure != "" && among(e) {
			e.off = true
			changed = true
		}
	}
	return changed
}

// acceptExitCodes keeps a test command that passes with no count, as the weaker evidence that it is.
func (s *starter) acceptExitCodes(t Trial) (again bool) {
	for _, e := range s.entries {
		verdict := t.Verdicts[e.Name]
		uncounted := verdict.Tests == nil && verdict.Capabilities[contracts.Test].Status == providers.Pass
		if e.isWired() && e.Capability == contracts.Test && uncounted && len(s.existing.Claims) == 0 {
			e.Capability = exitOnly
			again = true
			s.notes = append(s.notes, fmt.Sprintf(
				"`%s` passes, but its tests cannot be counted, so only its exit code is judged; %s",
				e.Command, verdict.Capabilities[contracts.Test].Next))
		}
	}
	return again
}

// wireSpares gives a provider to each project whose tests did not run.
func (s *starter) wireSpares(t Trial) (again bool) {
	for _, e := range s.entries {
		missed := func(g unrun.Gap) bool { return g.Kind == e.Kind && g.Project() == e.Folder() && !g.Partial }
		if e.Spare && slices.ContainsFunc(t.Gaps, missed) {
			e.Spare = false
			again = true
		}
	}
	return again
}

// explain tells what the user has to know, or to do.
func (s *starter) explain(w *Written) {
	w.Notes = s.notes
	if s.lacksTests() {
		w.note("Found no test command. Fill in this line, under providers in %s: %s", contracts.ExecutionFile, lineToFillIn)
	}
	for _, capability := range s.unserved() {
		if capability != contracts.Test && !slices.Contains(s.capabilities((*entry).isWired), capability) {
			w.note("A claim asks for %s, and init found no command for that: wire it in %s", capability, contracts.ExecutionFile)
		}
	}
	var untried []string
	mainTestsPassed := !slices.ContainsFunc(s.entries, func(e *entry) bool { return e.isWired() && !s.last.passed(e) })
	for _, e := range s.entries {
		switch {
		case e.off:
			w.note("%s is left out, as it did not pass %s", e.Name, e.failure)
		case e.failure != "":
			w.note("%s did not pass %s", e.Name, e.failure)
		case e.Spare && !mainTestsPassed && e.Dir != "":
			untried = append(untried, e.Dir)
		}
		if len(e.wanted) > 0 {
			w.note("%s skipped tests that mention %s, set in your shell but withheld from providers: "+
				"list it under envFrom in %s",
				e.Name, strings.Join(e.wanted, ", "), contracts.ExecutionFile)
		}
	}
	if len(untried) > 0 {
		w.note("There are tests in %s too. Once the tests pass, prove names any that did not run.", gate.Few(untried, 5))
	}
	var missed []string
	for _, g := range s.last.Gaps {
		missed = append(missed, g.Paths...)
	}
	if len(missed) > 0 {
		w.note("No provider runs the tests in %s: prove shows how to wire them, or to leave them out.", gate.Few(missed, 5))
	}
}

// withheld lists the variables that skip reasons name, and that the user has but providers do not.
func withheld(root string, skips []providers.Skip) (variables []string) {
	granted := environment.NewHost(os.Environ(), root, "").Environ(contracts.Variables{}, root, root, false, nil)
	endsName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, skip := range skips {
		for _, word := range strings.FieldsFunc(skip.Reason, endsName) {
			_, set := os.LookupEnv(word)
			passedOn := slices.ContainsFunc(granted, func(entry string) bool { return strings.HasPrefix(entry, word+"=") })
			if set && !passedOn && len(word) > 1 && word != environment.SigningKeyVariable {
				variables = append(variables, word)
			}
		}
	}
	return sorted.Set(variables)
}
