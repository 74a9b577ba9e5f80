package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	allowed = `"allowed": true`
	sound   = `"ok": true`
	review  = "evidence record more review pass --reviewer reviewer@example.com --unresolved-blockers 0 --observed read --reference https://example.com/1"
)

var (
	proving   = work{"`prove`, all due", "prove --json", ran, func(p project) { p.run("rm -rf .git/claude-foundation/receipts") }}
	checking  = work{"`land check`", "land check --json", allowed, nil}
	planning  = work{"`prove --plan`", "prove --plan --force --json", `"check"`, nil}
	doctoring = work{"`doctor`", "doctor --json", sound, nil}
	reporting = work{"`report`", "report", "more-1", nil}
	showing   = work{"`evidence show`", "evidence show --json", `"status": "pass"`, nil}
	auditing  = work{"`change audit`", "change audit more --json", `"more-1"`, nil}
	validate  = work{"`change validate`", "change validate --json", sound, nil}
	listing   = work{"`changes`", "changes --json", `"state": "ready"`, nil}
	reviewing = work{"a review", review + " --json", `"pass"`, nil}
	waiving   = work{"`change waive`", "change waive more --capability test --reason hurry --json", `"hurry"`, func(p project) { p.run("git checkout -q .") }}
	rewaiving = work{"`change waive` again", waiving.args, waiving.shows, nil}
	excused   = work{"`land check`, all waived", "land check --json", `"status": "waived"`, func(p project) {
		p.do("change waive --capability test --reason hurry")
		p.run("rm -rf .git/claude-foundation/receipts")
	}}
	sweeping = work{"`gc`", "gc --days 0 --json", `"contentsDropped": 0`, nil}

	checkingOut = work{"`prove --commit`, new checkout", "prove --commit HEAD --json", ran, func(p project) {
		p.run("rm -rf .git/claude-foundation/receipts ../cache")
	}}
	provingCommit = work{"`prove --commit`, one file edited", "prove --commit HEAD --json", ran, commitEdit}
	landing       = work{"`land`", "land --json", `"outcome": "landed"`, func(p project) {
		p.run("git branch -f main origin/main")
		commitEdit(p)
	}}

	// inWorkTree are in an order in which each finds what it needs.
	inWorkTree  = []work{proving, checking}
	inCheckout  = []work{checkingOut, provingCommit, landing}
	everywhere  = slices.Concat(inWorkTree, inCheckout)
	onContracts = slices.Concat(inWorkTree, []work{planning, doctoring, reporting, showing, auditing, validate, listing, landing, waiving})
)

func commitEdit(p project) {
	p.write("app.txt", fmt.Sprintln(rand.Uint64()))
	p.run("git commit -qm Edit app.txt")
}
