package basetests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// Codes of the findings that only inform.
const (
	CodeChanged     = "expectation-changed"
	CodeRemoved     = "test-removed"
	CodeNotCompared = "tests-not-compared"
)

// How much of a comparison is worded.
const (
	namedInMessage = 3
	linesOfFailure = 4
)

// Edit is what a change did to a test.
type Edit struct {
	// Before identifies the base's version, so that a waiver excuses no edit of a later one.
	Before string
	// Lines show the edit.
	Lines []string
}

// Findings words a comparison. The tests of one file that fared alike share a finding, and so a waiver.
func (c Comparison) Findings(editOf func(Test) Edit) (findings contracts.Findings) {
	blockByFile := func(code, what string, tests []Test) {
		for _, group := range byFile(tests) {
			findings = append(findings, block(code, what, group, editOf(group[0])))
		}
	}
	blockByFile(gate.CodeTestLost, "passed on the base, and now skipped", c.Skipped)
	blockByFile(gate.CodeTestLost, "removed, and the base's version fails on the new code", c.Dropped)
	blockByFile(gate.CodeTestWeakened,
		"weakened: the base's version fails on the new code, and the new one passes on both", c.Weakened)
	if c.Shrunk {
		findings = append(findings, c.shrinkage(editOf))
	}
	notice := func(code, what string, tests []Test) {
		if len(tests) > 0 {
			findings = append(findings, contracts.Finding{Level: contracts.Notice, Code: code, Message: message(what, tests)})
		}
	}
	notice(CodeChanged, "changed to expect something else, together with the code", c.Changed)
	if !c.Shrunk {
		notice(CodeRemoved, "removed or renamed", c.Removed)
	}
	notice(CodeNotCompared, "not compared, since the base's version does not build or run on the new code", c.NotCompared)
	return findings
}

func (c Comparison) shrinkage(editOf func(Test) Edit) contracts.Finding {
	loss := fmt.Sprintf("the suite loses %d of its %d tests", c.Lost, c.Promised)
	if len(c.Removed) > 0 {
		return block(gate.CodeTestLost, "removed, so that "+loss, c.Removed, editOf(c.Removed[0]))
	}
	// With no names, the waiver is for a loss of this size.
	f := block(gate.CodeTestLost, "", []Test{{Name: loss}}, editOf(Test{}))
	f.Message = loss + " that passed on the base"
	return f
}

func block(code, what string, tests []Test, edit Edit) contracts.Finding {
	ids := make([][2]string, len(tests))
	for i, test := range tests {
		ids[i] = [2]string{test.Scope, test.Name}
	}
	digest := receipt.Sum("finding/tests", code, ids, edit.Before)[:32]
	f := contracts.Finding{
		Level: contracts.Error, Code: code, Place: tests[0].Place, Message: message(what, tests),
		Digest: string(digest), Next: "restore the test and mend the code or, if this is meant, " + gate.WaiveFinding(digest),
	}
	for _, test := range tests[:min(len(tests), namedInMessage)] {
		if test.Found != "" {
			lines := strings.Split(test.Found, "\n")
			f.Detail = append(f.Detail, test.Name+": "+strings.Join(lines[:min(len(lines), linesOfFailure)], "\n"))
		}
	}
	f.Detail = append(f.Detail, edit.Lines...)
	return f
}

func message(what string, tests []Test) string {
	return fmt.Sprintf("%s %s (%s)", providers.Plural(len(tests), "test"), what, gate.Few(Names(tests), namedInMessage))
}

// Names lists the names of some tests.
func Names(tests []Test) []string {
	names := make([]string, len(tests))
	for i, test := range tests {
		names[i] = test.Name
	}
	return names
}

func byFile(tests []Test) (groups [][]Test) {
	position := map[string]int{}
	for _, test := range tests {
		file := cmp.Or(test.Path, test.Scope)
		if _, known := position[file]; !known {
			position[file] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[file]] = append(groups[position[file]], test)
	}
	return groups
}

// Changes sums a comparison up for a reviewer.
func (c Comparison) Changes() *gate.TestChanges {
	const listed = 50
	list := func(groups ...[]Test) gate.TestList {
		tests := slices.Concat(groups...)
		return gate.TestList{Count: len(tests), Names: Names(tests[:min(len(tests), listed)])}
	}
	return &gate.TestChanges{
		Added: list(c.Added), Changed: list(c.Changed), Weakened: list(c.Weakened),
		Lost: list(c.Skipped, c.Dropped), Removed: list(c.Removed), NotCompared: list(c.NotCompared),
	}
}
