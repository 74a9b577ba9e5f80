package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnknownRevision means that a revision names no commit.
var ErrUnknownRevision = errors.New("unknown revision")

// Limits on what the memo holds, since every run reads all of it.
const (
	maxAnswers    = 512
	maxAnswerSize = 256 << 10
)

// answer is what git printed, and whether it then exited with status 1, its way to say no.
type answer struct {
	out string
	no  bool
}

// Ask is Run for a read-only question whose answer depends only on refs,
// configuration and objects. The answer is reused until one of the first two
// changes. A failure is reused only if it is a silent exit status 1, so ask with --quiet.
func (r *Repo) Ask(args ...string) (string, error) { return r.remember(r.Run, args) }

// remember returns the known answer to a question, or else gets it from run.
func (r *Repo) remember(run func(...string) (string, error), args []string) (string, error) {
	question := strings.Join(args, "\x00")
	r.mu.Lock()
	answers := r.currentAnswers()
	known, ok := answers[question]
	r.mu.Unlock()
	if ok && known.no {
		return known.out, &Error{Args: args, Exit: 1}
	}
	if ok {
		return known.out, nil
	}

	out, err := run(args...)
	if answers != nil && len(out) <= maxAnswerSize && isLasting(args, err) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if len(answers) >= maxAnswers {
			clear(answers)
		}
		answers[question] = answer{out, err != nil}
		r.memo.unsaved = true
	}
	return out, err
}

// Steady checks the memo once for a burst of questions, instead of for each.
// The caller changes no ref or setting until it calls end.
func (r *Repo) Steady() (end func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steady++
	r.checked = false
	r.currentAnswers()
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.steady--
		r.checked = false
	}
}

// currentAnswers returns the answers that hold now, or nil if the refs changed
// too recently for a further change to be noticed.
func (r *Repo) currentAnswers() map[string]answer {
	if r.checked {
		return r.memo.answers
	}
	if r.refreshConfig() != nil {
		return nil
	}
	r.checked = r.steady > 0
	if !r.memo.refs.current() {
		r.memo.answers = nil
		r.memo.refs = r.watchRefs()
		if r.memo.refs.digest != "" {
			r.memo.answers = map[string]answer{}
		}
	}
	return r.memo.answers
}

// isLasting reports whether an outcome stays the same until refs or configuration change.
func isLasting(args []string, err error) bool {
	if slices.ContainsFunc(args, readsUnwatched) || slices.ContainsFunc(args, mayAbbreviate) {
		return false
	}
	if err == nil {
		return true
	}
	// An object that is missing now may arrive without any ref changing.
	return saidNo(err) && (args[0] == "merge-base" || !slices.ContainsFunc(args, mayNameObject))
}

func saidNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Exit == 1 && failure.Stderr == ""
}

// readsUnwatched spots revisions that depend on a reflog, the clock, the index,
// another worktree or a file such as FETCH_HEAD.
func readsUnwatched(arg string) bool {
	for _, fromConfig := range []string{"@{upstream}", "@{u}", "@{push}"} {
		arg = strings.ReplaceAll(arg, fromConfig, "")
	}
	return strings.HasPrefix(arg, ":") || namesRootFile(arg) || slices.ContainsFunc(
		[]string{"@{", "worktrees/", "main-worktree/"},
		func(mark string) bool { return strings.Contains(arg, mark) })
}

// namesRootFile spots a name in capitals, other than HEAD, which git looks for in its own folder.
func namesRootFile(arg string) bool {
	return slices.ContainsFunc(revisionWords(arg), func(word string) bool {
		return word != "HEAD" && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	})
}

// mayAbbreviate spots a short id, which any new object can make ambiguous.
func mayAbbreviate(arg string) bool {
	return slices.ContainsFunc(revisionWords(arg), func(word string) bool { return isHex(word) && len(word) < 40 })
}

func mayNameObject(arg string) bool { return slices.ContainsFunc(revisionWords(arg), isHex) }

func isHex(word string) bool {
	return len(word) >= 4 && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

// revisionWords splits a revision at its operators, and before the id in what git describe prints.
func revisionWords(arg string) []string {
	isOperator := func(c rune) bool { return strings.ContainsRune("^~:.", c) }
	return strings.FieldsFunc(strings.ReplaceAll(arg, "-g", "."), isOperator)
}

// Resolve returns the id of the commit that a user's revision names.
func (r *Repo) Resolve(rev string) (commit string, err error) {
	unknown := fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	if rev == "" || rev[0] == '-' || rev[0] == '^' || strings.Contains(rev, "\x00") {
		return "", unknown
	}
	if strings.HasPrefix(rev, ":/") { // a suffix would become part of the search text
		rev, err = r.Run("rev-parse", "--verify", "--quiet", rev)
		if err != nil {
			return "", unknown
		}
	}
	commit, err = r.Ask("rev-parse", "--verify", "--quiet", rev+"^{commit}")
	if failure, ok := errors.AsType[*Error](err); ok && failure.Exit > 0 {
		if failure.Stderr != "" {
			return "", fmt.Errorf("%w: %s", unknown, failure.Stderr)
		}
		return "", unknown
	}
	return commit, err
}
