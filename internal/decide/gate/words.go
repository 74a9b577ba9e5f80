package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/host/environment"
)

// TimeLayout is how a moment is shown to people.
const TimeLayout = "2006-01-02 15:04 MST"

// What is said to a user whose runs do not count.
const (
	CodeKeyUnlisted = "key-not-trusted"
	KeyUnlisted     = "policy.trust does not list your key for runs"
)

// Few joins the first items of a list, and counts the rest.
func Few(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Invocation spells a call of this tool, ready to paste. Empty words are left out.
func Invocation(words ...string) string {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" })
	return contracts.Quote(append([]string{"claude-foundation"}, words...)...)
}

// Prove is the command that runs what a decision of this scope lacks.
func (s Scope) Prove() string {
	if s.Commit == "" {
		return Invocation("prove", s.Change) + s.baseFlag()
	}
	return Invocation("prove", s.Change, "--commit", receipt.Digest(s.Commit).Short()) + s.baseFlag()
}

// baseFlag makes a command compare with the same base as this scope.
func (s Scope) baseFlag() string {
	if s.GivenBase == "" {
		return ""
	}
	return " " + contracts.Quote("--base", s.GivenBase)
}

// Ignore is the advice for files that must be kept out of commits.
func Ignore(files []string) string { return "add " + Few(files, changesInReason) + " to .gitignore" }

// commitFirst is the advice for a commit that lacks files which were part of the proof.
func (f *Facts) commitFirst(changes []receipt.Difference) string {
	if f.Commit == "" {
		return ""
	}
	var wired []*contracts.Provider
	for _, p := range f.Providers {
		wired = append(wired, p.Definition)
	}
	var files, private []string
	for _, change := range changes {
		switch {
		case change.What != receipt.Uncommitted:
		case environment.IsPrivate(change.Name, wired...):
			private = append(private, change.Name)
		default:
			files = append(files, change.Name)
		}
	}
	switch {
	case len(private) > 0 && len(files) > 0:
		return fmt.Sprintf("%s, commit %s, and run %s",
			Ignore(private), Few(files, changesInReason), Invocation("prove", f.Change))
	case len(private) > 0:
		return Ignore(private) + ", and run " + f.Prove()
	case len(files) > 0:
		return fmt.Sprintf("commit %s; or, to go without, run %s", Few(files, changesInReason), f.Prove())
	}
	return ""
}

// record is the command that gives an external provider its evidence.
func record(p *contracts.Provider, change string) string {
	if p.CI != nil {
		return Invocation("evidence", "verify-ci", change, p.Name, "ENVELOPE")
	}
	words := []string{Invocation("evidence", "record", change, p.Name, "pass")}
	switch p.Capability {
	case contracts.Review:
		words = append(words, "--reviewer NAME --unresolved-blockers 0")
	case contracts.Acceptance:
		words = append(words, "--acceptor NAME --decision accept --criterion TEXT")
	default:
		words = append(words, "--source NAME")
	}
	for _, capability := range p.Answers() {
		switch capability {
		case contracts.Discovery:
			words = append(words, "--discovered N --minimum 1")
		case contracts.Mutation:
			words = append(words, "--classification test-failure")
		case contracts.Browser:
			words = append(words, "--input-mode "+string(cmp.Or(p.InputMode, contracts.BrowserAutomation)))
			if p.InputMode == contracts.OSInput || p.InputMode == contracts.BothInputs {
				words = append(words, "--foreground-required yes --foreground-available yes")
			}
		}
	}
	return strings.Join(words, " ") + " --observed TEXT --reference URL"
}

// WaiveFinding is the command that excuses the finding with this digest.
func WaiveFinding(digest receipt.Digest) string {
	return Invocation("change", "waive", "--finding", digest.Short()) + " --reason TEXT"
}

// PlatformName words where a provider runs, as in "linux/any".
func PlatformName(p contracts.Platform) string {
	return cmp.Or(p.OS, "any") + "/" + cmp.Or(p.Arch, "any")
}
