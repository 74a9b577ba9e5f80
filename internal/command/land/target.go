package land

import (
	"cmp"
	"os"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/host/environment"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/target"
)

// locate finds what is to land, and on which branch.
func (l *landing) locate() (err error) {
	l.head, err = l.Repo.Resolve("HEAD")
	if err != nil {
		return problem.Errorf("there is no commit to land").WithNext("commit your work")
	}
	l.target, err = target.Find(l.Repo, l.Base)
	if err == nil && l.Push {
		l.target, _, err = l.target.Confirm(l.Repo, "HEAD")
	}
	switch name := l.target.Name; {
	case err != nil:
		return err
	case name == "":
		return problem.Errorf("there is no target branch").
			WithNext("name one with --base BRANCH, or with git config %s BRANCH", target.Setting)
	case !l.target.IsBranch:
		return problem.Errorf("%s is not a branch, so nothing can land on it", name).
			WithNext("name one with --base BRANCH")
	case l.Push && l.target.Remote == "":
		return problem.Errorf("this repository has no remote").
			WithNext("add one with git remote add, or land without --push")
	case !l.Push && target.CurrentBranch(l.Repo) == name:
		return problem.Errorf("%s is the target itself", name).
			WithNext("switch to the branch that is to land, or send these commits with %s", gate.Invocation("land", "--push"))
	}
	return nil
}

// tip is where a ref is now, or empty if there is no such ref.
func (l *landing) tip(ref string) string {
	id, _ := l.Repo.Run("show-ref", "--verify", "--hash", ref)
	return id
}

// position is the target at the start of an attempt.
type position struct {
	// onto is the commit to build on, and local the local branch's, if there is one.
	onto, local string
}

func (l *landing) position() (position, error) {
	if l.Push {
		onto, err := l.fetchTarget()
		return position{onto: onto}, err
	}
	local, upstream := l.tip(l.target.LocalRef()), l.tip(l.target.TrackingRef())
	if local != "" && upstream != "" && target.Contains(l.Repo, upstream, local) {
		// A local branch that lags would give an outdated policy, and a merge that cannot be pushed.
		return position{upstream, local}, nil
	}
	return position{cmp.Or(local, upstream), local}, nil
}

func (l *landing) fetchTarget() (string, error) {
	_, err := l.Repo.Run("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc",
		"--", l.target.Remote, "+"+l.target.LocalRef()+":"+l.target.TrackingRef())
	if err != nil {
		return "", problem.Errorf("cannot fetch %s from %s: %w", l.target.Name, l.target.Remote, err).
			WithNext("check that the remote can be reached, and has that branch")
	}
	return l.tip(l.target.TrackingRef()), nil
}

// leftBehind reports the uncommitted edits, which a user might think have landed too.
func (l *landing) leftBehind() contracts.Findings {
	status, _ := l.Repo.Run("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames")
	if status == "" {
		return nil
	}
	standing, _ := contracts.Load(os.DirFS(l.Repo.WorkTree), ".", "", nil)
	var files []string
	for _, line := range nulFields(status) {
		// A private file is not meant to land.
		if file := line[len("XY "):]; !strings.HasPrefix(line, "??") || !environment.IsPrivate(file, standing.Providers...) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil
	}
	message := "only commits land, and these have uncommitted edits: " + gate.Few(files, 5)
	return contracts.Findings{notice("uncommitted-edits", message, "")}
}

func notice(code, message, next string) contracts.Finding {
	return contracts.Finding{Level: contracts.Notice, Code: code, Message: message, Next: next}
}

// nulFields splits what git prints with -z.
func nulFields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
