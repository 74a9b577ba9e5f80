//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// modelStep is one thing that a user does. It returns a disagreement with the model, if it meets one.
type modelStep struct {
	name   string
	weight int
	take   func(*episode) error
}

var modelSteps = []modelStep{
	{"edit", 5, plainStep((*episode).edit)},
	{"edit, keeping size and time", 3, plainStep((*episode).editUnseen)},
	{"remove", 3, plainStep(func(e *episode) { _ = os.Remove(e.path(e.someFile())) })},
	{"rename", 2, plainStep((*episode).rename)},
	{"chmod", 3, plainStep(func(e *episode) { _ = os.Chmod(e.path(e.someFile()), oneOf[os.FileMode](e, 0o644, 0o755)) })},
	{"link", 2, plainStep((*episode).link)},
	{"touch", 1, plainStep(func(e *episode) { _ = os.Chtimes(e.path("suite.sh"), time.Now(), time.Now()) })},
	{"write a document", 1, plainStep(func(e *episode) { e.write("openspec/notes.md", oneOf(e, "this\n", "that\n")) })},
	{"write or remove an ignored file", 2, plainStep((*episode).toggleIgnored)},
	{"move the floor", 2, plainStep(func(e *episode) { e.swap("execution.yaml", "minimum: 1", "minimum: 2") })},
	{"set the variable", 3, plainStep(func(e *episode) { e.mode = oneOf(e, "", "", "MODE=", "MODE=fast"); e.note(e.mode) })},
	{"reword the claim", 2, plainStep(func(e *episode) { e.swap("evidence.yaml", "wording-0", "wording-1") })},
	{"edit the command", 2, plainStep(func(e *episode) { e.swap("execution.yaml", "flavour-0", "flavour-1") })},
	{"write the packet", 3, plainStep((*episode).writePacket)},
	{"drop the packet", 1, plainStep(func(e *episode) { _ = os.RemoveAll(e.path(filepath.Dir(modelPacket))) })},
	{"waive the claim", 1, plainStep((*episode).waiveClaim)},
	{"waive the contracts' edits", 3, plainStep((*episode).waiveEdits)},
	{"review", 4, plainStep(func(e *episode) { e.review(e.random.IntN(2) == 0, oneOf(e, "pass", "pass", "fail")) })},
	{"go to the other clone", 3, plainStep(func(e *episode) { e.modelClone, e.other = e.other, e.modelClone })},

	gitStep("stage", 1, "git add -A"),
	gitStep("commit", 7, "git add -A; git commit -qm Work"),
	gitStep("amend", 1, "test $(git rev-list --count HEAD) = 1 || git commit -qa --amend --allow-empty -m Again"),
	gitStep("discard", 4, "git reset -q --hard; git clean -qfd"),
	gitStep("stash", 2, "git stash -qu"),
	gitStep("unstash", 2, "git stash pop -q || git reset -q --hard"),
	gitStep("switch to main", 1, "git switch -q $MAIN"),
	gitStep("switch to topic", 3, "git switch -q topic"),
	gitStep("start again", 1, "git fetch -q; git checkout -qfB $MAIN origin/$MAIN; git checkout -qB topic"),
	gitStep("rebase", 3, "git fetch -q; git rebase -q origin/$MAIN || git rebase --abort"),
	gitStep("a third clone pushes", 2, `cd ../app; git pull -q ../remote.git $MAIN; git rm -q src/d || { echo steady >src/d; git add src/d; }
		git commit -qm Third; git push -q ../remote.git HEAD:$MAIN`),
	gitStep("push unproven", 1, "git push -q --no-verify origin HEAD:$MAIN"),
	{"rename the default branch", 1, plainStep((*episode).renameDefault)},
	{"check in a shallow clone", 2, (*episode).checkShallow},
	{"push to the target", 3, (*episode).push},
	{"displace the hook, and push", 1, (*episode).displaceHook},

	{"edit, and prove", 8, func(e *episode) error { e.edit(); return e.prove(false, false, false) }},
	{"prove", 10, func(e *episode) error { return e.prove(false, false, false) }},
	{"prove the commit", 4, func(e *episode) error { return e.prove(true, false, false) }},
	{"prove, commit, push and land", 3, (*episode).proveOnce},
	{"answer every block, and prove", 5, (*episode).answerBlocks},
	{"prove by force", 1, func(e *episode) error { return e.prove(e.random.IntN(3) == 0, true, false) }},
	{"fail by force", 2, func(e *episode) error { return e.prove(e.random.IntN(3) == 0, true, true) }},
	{"land", 3, func(e *episode) error { return e.land(false) }},
	{"land on the remote", 4, func(e *episode) error { return e.land(true) }},
	{"push evidence", 2, plainStep(func(e *episode) { e.cf(0, "evidence", "push"); e.ledger.share(&e.shared) })},
	{"fetch evidence", 2, plainStep(func(e *episode) { e.cf(0, "evidence", "fetch"); e.ledger.learn(&e.shared) })},
	{"gc", 1, plainStep(func(e *episode) { e.cf(0, "gc") })},
}

func plainStep(take func(*episode)) func(*episode) error {
	return func(e *episode) error { take(e); return nil }
}

// gitStep may be refused by git, as it would be for a user. The model goes by what is there afterwards.
// In its script, $MAIN is the name that the default branch has now.
func gitStep(name string, weight int, script string) modelStep {
	return modelStep{name, weight, plainStep(func(e *episode) {
		e.refs = nil
		e.note(e.with("MAIN="+e.target).try("sh", "-c", script))
	})}
}

// someFile is one of few, with few contents, so that earlier states come back often. The suite asks for
// src/a by name, finds src/lib/c in a listing, and reaches notes.txt only through a link. Lint lists src.
func (e *episode) someFile() string {
	name := oneOf(e, "src/a", "src/a", "src/-b *", "src/lib/c", "src/lib/c", "notes.txt")
	e.note(name)
	return name
}

func (e *episode) edit() {
	name := e.someFile()
	if _, err := os.Readlink(e.path(name)); err == nil {
		require.NoError(e.t, os.Remove(e.path(name)))
	}
	e.write(name, oneOf(e, "steady\n", "steady\n", "sturdy\n", "sturdy\n", "broken\n"))
}

func (e *episode) editUnseen() {
	name := e.someFile()
	if info, err := os.Lstat(e.path(name)); err == nil && info.Mode().IsRegular() {
		e.write(name, oneOf(e, "steady\n", "sturdy\n", "broken\n"))
		require.NoError(e.t, os.Chtimes(e.path(name), info.ModTime(), info.ModTime()))
		// Git itself would miss this edit, depending on the clock, and a seed must always play out the same.
		e.try("git", "rm", "-qf", "--cached", "--", ":(literal)"+name)
	}
}

// rename leaves links where they are, so that none leads out of the tree or to itself.
func (e *episode) rename() {
	from, to := e.path(e.someFile()), e.path(e.someFile())
	if _, err := os.Readlink(from); err != nil {
		_ = os.Rename(from, to)
	}
}

func (e *episode) link() {
	name := e.path(oneOf(e, "src/a", "src/a", "src/-b *"))
	_ = os.Remove(name)
	require.NoError(e.t, os.Symlink(oneOf(e, "nowhere", "../notes.txt", "lib/c"), name))
}

// toggleIgnored uses files that would fail a provider, if it could see them.
func (e *episode) toggleIgnored() {
	name := oneOf(e, "src/lib/cache.tmp", "src/cache.tmp")
	e.note(name)
	if os.Remove(e.path(name)) != nil {
		e.write(name, "broken\n")
	}
}

func (e *episode) swap(name, one, other string) {
	e.write(name, strings.NewReplacer(one, other, other, one).Replace(e.read(name)))
}

func (e *episode) writePacket() {
	e.write(modelPacket, fmt.Sprintf("version: 2\nclaims:\n  - {id: extra, scenario: wording-%d, impact: low, capabilities: [test, review]}\n", e.random.IntN(2)))
}

func (e *episode) waive(what string, args ...string) {
	mark := fmt.Sprint("waiver-", len(e.ledger.excuses))
	e.ledger.excuses[mark] = what
	e.note(what)
	e.user().cf(0, append([]string{"change", "waive", "--reason", mark}, args...)...)
}

func (e *episode) waiveClaim() {
	if s := e.subject(false); e.ledger.waived(s, s.files.wording()) {
		e.cf(0, "change", "waive", "--claim", "works", "--capability", "test", "--revoke")
	} else {
		e.waive(s.files.wording(), "--claim", "works", "--capability", "test")
	}
}

func (e *episode) waiveEdits() {
	edits := e.subject(false).weakenings()
	if len(edits) == 0 {
		return
	}
	for _, finding := range e.answer("land", "check").Findings {
		if kind, _, _ := strings.Cut(finding.Message, " "); finding.Level == "error" {
			e.waive(edits[kind], "--finding", finding.Digest)
		}
	}
}

func (e *episode) review(commit bool, status string) {
	s := e.subject(commit)
	if _, needed := e.ledger.judge(s).rows["extra review"]; !needed {
		return
	}
	e.note(status, commit)
	// The step's number keeps two reviews within a second from being one record.
	e.cf(0, subjectArguments(commit, "evidence", "record", "extra", "review", status, "--reviewer", "reviewer@example.com",
		"--unresolved-blockers", "0", "--observed", fmt.Sprint("read at step ", len(e.history)), "--reference", "https://example.com/1")...)
	e.ledger.add(s, "review", &modelResult{succeeded: status == "pass", documents: s.documents()})
}

func (e *episode) prove(commit, force, jinxed bool) error {
	s, args := e.subject(commit), subjectArguments(commit, "prove")
	if force {
		args = append(args, "--force")
	}
	if jinxed {
		e.write("../home/jinx", "")
		defer os.Remove(filepath.Join(e.home, "jinx"))
	}
	e.note(args)
	return e.compare(s, e.user().answer(args...), e.ledger.prove(s, e.machineNow(jinxed), force))
}

// answerBlocks keeps an episode from being blocked all the time, which would hide a needless block.
func (e *episode) answerBlocks() error {
	e.waiveEdits()
	e.review(false, "pass")
	return e.prove(false, false, false)
}

// proveOnce is the usual way to land, on which one run must serve every step.
func (e *episode) proveOnce() error {
	if err := e.prove(false, false, false); err != nil {
		return err
	}
	e.try("sh", "-c", "git add -A; git commit -qm Work")
	e.refs = nil
	if err := e.push(); err != nil {
		return err
	}
	return e.land(true)
}

// land expects the target to move to the merge if the model allows that, and else to stay.
func (e *episode) land(push bool) error {
	r, holder, args := e.currentRefs(), e.sandbox, []string{"land"}
	before, onto := r.main, r.main
	switch {
	case push:
		holder, args = e.at("../remote.git"), append(args, "--push")
		before = holder.git("rev-parse", e.target)
		onto = before
	case r.branch == e.target:
		return nil
	case e.mergeBase(r.main, r.upstream) == r.main:
		onto = r.upstream
	}
	machine := e.machineNow(false)
	answer := e.user().answer(append(args, oneOf(e, "--no-ff=false", "--no-ff", "--squash"))...)
	after := holder.git("rev-parse", e.target)
	e.refs = nil
	e.note(answer.Allowed)

	merge := e.start("git", "merge-tree", "--write-tree", onto, r.head)
	conflict := merge.finish() != 0
	if conflict || len(answer.Claims) == 0 && maps.Equal(e.tree(strings.TrimSpace(merge.stdout.String())), e.tree(onto)) {
		if answer.Allowed == conflict || after != before {
			return fmt.Errorf("with nothing to land (conflict: %t), land says %+v, and main went from %s to %s", conflict, answer, before, after)
		}
		return nil
	}
	s := modelSubject{files: e.tree(strings.TrimSpace(merge.stdout.String())), base: e.tree(onto), landed: e.marksUpTo(onto), mode: e.mode}
	if push {
		e.ledger.learn(&e.shared)
	}
	runs := e.ledger.prove(s, machine, false)
	if push && len(e.shared.results) > 0 {
		e.ledger.share(&e.shared)
	}
	if answer.Allowed && !maps.Equal(e.tree(after), s.files) || !answer.Allowed && after != before {
		return fmt.Errorf("land says allowed: %t, and main went from %s to %s", answer.Allowed, before, after)
	}
	return e.compare(s, answer, runs)
}
