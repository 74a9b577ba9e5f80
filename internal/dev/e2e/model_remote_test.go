//go:build unix

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/stretchr/testify/require"
)

// This file has the model test's steps that could hide the target from the gate, or a push from the hook.

// renameDefault has both clones follow the rename, but for git's record of the default branch.
// On the way back to main they do not prune, so the old name stays as well.
func (e *episode) renameDefault() {
	old, prune := e.target, "--no-prune"
	e.target = "main"
	if old == "main" {
		e.target, prune = "trunk", "--prune"
	}
	e.note(e.target)
	e.at("../remote.git").git("branch", "--move", old, e.target)
	for _, clone := range []*modelClone{e.modelClone, e.other} {
		clone.git("fetch", "--quiet", prune)
		clone.git("branch", "--move", old, e.target)
		clone.refs = nil
	}
}

// pushedSubject is HEAD against the remote's tip, or against the commit that the two have in common.
func (e *episode) pushedSubject(replacesTip bool) modelSubject {
	e.git("fetch", "--quiet")
	e.refs = nil
	r := e.currentRefs()
	base := r.upstream
	if !replacesTip {
		base = e.mergeBase(r.upstream, r.head)
	}
	return modelSubject{files: e.tree(r.head), base: e.tree(base), landed: e.marksUpTo(base), mode: e.mode}
}

var fetchToRun = regexp.MustCompile(`(?m)^next: (git fetch .*)$`)

// checkShallow judges HEAD as a CI job would. The job may be told to fetch, once, and must then agree with the model.
func (e *episode) checkShallow() error {
	s := e.pushedSubject(false)
	depth, branches := oneOf(e, "--depth=1", "--depth=3"), oneOf(e, "--single-branch", "--no-single-branch")
	e.git("push", "--quiet", "--force", "--no-verify", "origin", "HEAD:refs/heads/proposed")
	require.NoError(e.t, os.RemoveAll(e.path("../job")))
	e.git("clone", "--quiet", "--template=", depth, branches, "--branch=proposed", "file://"+e.path("../remote.git"), "../job")

	own := e.modelClone
	defer func() { e.modelClone = own }()
	e.modelClone = &modelClone{sandbox: e.at("../job"), ledger: modelLedger{excuses: own.ledger.excuses}}
	e.cf(0, "evidence", "fetch")
	e.ledger.learn(&e.shared)

	check := []string{"land", "check", "--commit", "HEAD"}
	first := e.user().start(e.tool, check...)
	toldToFetch := first.finish() == 2
	e.note(depth, branches, toldToFetch)
	if toldToFetch {
		next := fetchToRun.FindStringSubmatch(first.stderr.String())
		if next == nil {
			return fmt.Errorf("no fetch is named: %s", first.said())
		}
		e.sh(next[1])
	}
	return e.compare(s, e.user().answer(check...), nil)
}

// displaceHook points git at other hooks, as husky does. After any command, a push to the target meets the gate again.
func (e *episode) displaceHook() error {
	folder := fmt.Sprint("../hooks-", len(e.history))
	e.write(folder+"/pre-push", "#!/bin/sh\n")
	require.NoError(e.t, os.Chmod(e.path(folder+"/pre-push"), 0o755))
	e.git("config", "core.hooksPath", e.path(folder))
	e.cf(0, "hash")
	return e.push()
}

// push asks the hook about HEAD as the target's next tip, and moves nothing.
func (e *episode) push() error {
	s := e.pushedSubject(true)
	if r := e.currentRefs(); r.head == r.upstream {
		return nil
	}
	push := e.user().start("git", "push", "--dry-run", "--force", "origin", "HEAD:"+e.target)
	passed := push.finish() == 0
	e.note(passed)

	if runs := e.takeRuns(); len(runs) > 0 {
		return fmt.Errorf("the hook ran %v", runs)
	}

	// A hook takes a variable that is absent as recorded.
	modes := []string{s.mode}
	if s.mode == "" {
		modes = append(modes, "MODE=", "MODE=fast")
	}
	agrees := slices.ContainsFunc(modes, func(mode string) bool {
		s.mode = mode
		return e.ledger.judge(s).allowed == passed
	})
	if !agrees {
		return fmt.Errorf("the hook let the push through: %t, and the model says otherwise\n%s", passed, push.said())
	}
	return nil
}
