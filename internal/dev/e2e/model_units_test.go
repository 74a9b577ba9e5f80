package e2e

import (
	"fmt"
	"slices"
)

// This file is the model of units. The tool is free to run a unit that it could have
// reused from long ago, so the model only says which it must run, and which it must not.

var modelUnitNames = []string{"first", "library"}

// modelUnit is what one unit of the suite shows, whether it ran or was reused.
type modelUnit struct {
	looks       []modelLook
	passed, ran bool
}

func (u *modelUnit) holdsOn(files modelFiles) bool {
	return !slices.ContainsFunc(u.looks, func(look modelLook) bool { return look.ask(files) != look.answer })
}

// checkUnits is given the units that ran for the ledger's latest run of the suite.
func (l *modelLedger) checkUnits(s modelSubject, ran []string) error {
	now := l.ownRuns[len(l.ownRuns)-1]
	for _, name := range modelUnitNames {
		unit := now.units[name]
		unit.ran = slices.Contains(ran, name)
		switch {
		case !unit.ran && !l.mayReuse(s, now, name):
			return fmt.Errorf("the unit %s was reused, with no pass that holds", name)
		case unit.ran && l.mustReuse(s, now, name):
			return fmt.Errorf("the unit %s ran, though its last pass holds", name)
		}
	}
	return nil
}

// mayReuse is true if the unit once passed on what it would see now, after every failure on the same.
func (l *modelLedger) mayReuse(s modelSubject, now *modelResult, name string) bool {
	isAlike := func(r *modelResult) bool { return r.execution == now.execution && r.units[name].holdsOn(s.files) }
	return !now.runsWhole && slices.ContainsFunc(now.known, func(pass *modelResult) bool {
		standsAgainst := func(r *modelResult) bool {
			return isAlike(r) && !r.units[name].passed && !slices.Contains(pass.known, r)
		}
		return isAlike(pass) && pass.units[name].passed && pass.units[name].ran && !slices.ContainsFunc(now.known, standsAgainst)
	})
}

// mustReuse is true if this clone's run before has a pass that holds, and no failure has come to be known since.
func (l *modelLedger) mustReuse(s modelSubject, now *modelResult, name string) bool {
	if now.runsWhole || len(l.ownRuns) < 2 || slices.ContainsFunc(now.after, func(r *modelResult) bool { return !r.accepted }) {
		return false
	}
	last := l.ownRuns[len(l.ownRuns)-2]
	isNewFailure := func(r *modelResult) bool {
		return r.execution == now.execution && !r.units[name].passed && !slices.Contains(last.known, r)
	}
	holds := last.execution == now.execution && last.units[name].passed && last.units[name].holdsOn(s.files)
	return holds && !slices.ContainsFunc(now.known, isNewFailure)
}
