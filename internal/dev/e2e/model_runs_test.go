package e2e

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// This file is the model's two providers: each as the tool runs it, and as a function of a tree
// that gives its result and all that it looked at.

// modelSuite follows src/a if that is a link, and stops at the first fault, so its footprints differ.
// While $HOME/jinx exists, it fails for a reason that nothing binds.
const modelSuite = `echo unit >>"$HOME/runs"
fail() { printf '1..1\nnot ok 1 - works\n'; exit 1; }
sound() { test -f "$1" && read -r word <"$1" && test "$word" = broken && fail; }
sound src/a
test -e "$HOME/jinx" && fail
for file in src/lib/*; do sound "$file"; done
echo 'ok 1 - works'
if test -f src/a; then printf 'ok 2 - also\n1..2\n'; else echo 1..1; fi
`

// modelLint opens no file. It only counts the names in a folder that is not among its inputs.
const modelLint = `echo lint >>"$HOME/runs"; in=src; set -- "$in"/*; test $# -lt 4 && test ! -e "$HOME/jinx"`

// The settings that lint may have. An episode has one of them.
const (
	lintAsUsual    = "incremental: true"
	lintWhole      = "incremental: false"
	lintInWorkTree = "cleanCheckout: false"
)

// modelLook is one question that a run asked of its files, and the answer.
type modelLook struct {
	ask    func(modelFiles) string
	answer string
}

// modelRun is a provider at work on some files.
type modelRun struct {
	files modelFiles
	looks []modelLook
}

func (r *modelRun) look(ask func(modelFiles) string) string {
	r.looks = append(r.looks, modelLook{ask, ask(r.files)})
	return ask(r.files)
}

// read follows links, and gives nothing for a file that is absent.
func (r *modelRun) read(name string) string {
	mode, content, _ := strings.Cut(r.look(func(f modelFiles) string { return f[name] }), " ")
	if mode == linkMode {
		return r.read(path.Join(path.Dir(name), content))
	}
	return content
}

// list gives the names in a folder that a glob finds. A listing also shows what kind of thing each is.
func (r *modelRun) list(folder string) []string {
	r.look(func(f modelFiles) string { return fmt.Sprint(f.kindsIn(folder)) })
	return slices.Sorted(maps.Keys(r.files.kindsIn(folder)))
}

func (f modelFiles) kindsIn(folder string) map[string]string {
	kinds := map[string]string{}
	for file, content := range f {
		rest, inside := strings.CutPrefix(file, folder+"/")
		name, _, deeper := strings.Cut(rest, "/")
		switch {
		case !inside:
		case deeper:
			kinds[name] = "folder"
		case strings.HasPrefix(content, linkMode):
			kinds[name] = "link"
		default:
			kinds[name] = "file"
		}
	}
	return kinds
}

func (r *modelRun) unit(jinxed bool) (passed bool, tests int) {
	r.read("suite.sh")
	first := r.read("src/a")
	if first == "broken\n" || jinxed {
		return false, 1
	}
	for _, name := range r.list("src/lib") {
		if r.read("src/lib/"+name) == "broken\n" {
			return false, 1
		}
	}
	if first == "" {
		return true, 1
	}
	return true, 2
}

func (r *modelRun) lint(jinxed bool) (passed bool) { return len(r.list("src")) < 4 && !jinxed }

// inputsOf is what binds a provider where its footprint is not known, or not trusted.
func inputsOf(provider string) func(modelFiles) string {
	return func(f modelFiles) string {
		return f.workspace().only(func(name string) bool { return provider == "unit" || strings.HasPrefix(name, "src/lib/") }).String()
	}
}
