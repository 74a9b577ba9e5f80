package basetests

import (
	"slices"

	"claude-foundation/internal/decide/gate"
)

// ownListed bounds the names of a change's own tests.
const ownListed = 200

// Own finds the passing tests that a change adds, or edits so that they fail on the base's code.
// Base and NewOnOld may be nil. Without Base, the tests of the added files are the new ones.
func Own(s Suites, addedFiles []string) (own gate.OwnTests) {
	var base, newOnOld *Suite
	if s.Base != nil {
		base = s.Base.withParents()
	}
	if s.NewOnOld != nil {
		newOnOld = s.NewOnOld.withParents()
	}
	for _, test := range s.Now.order {
		if !test.leaf || test.passed == 0 {
			continue
		}
		isNew := slices.Contains(addedFiles, test.place.Path)
		failedBefore := false
		if base != nil {
			was := base.find(test)
			isNew = was == nil || was.passed == 0
		}
		if newOnOld != nil {
			onOldCode := newOnOld.find(test)
			failedBefore = onOldCode != nil && onOldCode.failed > 0
		}
		if (isNew || failedBefore) && len(own.Tests) < ownListed {
			own.Tests = append(own.Tests, gate.OwnTest{Name: test.name, FailsOnBase: failedBefore})
		}
	}
	return own
}
