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

// modelSuite is a runner with two units. One follows src/a if that is a link. The other stops at its first fault, so
// its footprints differ. While $HOME/jinx exists, both fail for a reason that nothing binds.
const modelSuite = `echo unit >>"$HOME/runs"
events=$FOUNDATION_RUNNERS/suite.jsonl
test -e "$FOUNDATION_RUNNERS/units.json" && read -r offer <"$FOUNDATION_RUNNERS/units.json"
say() { echo '{"unit":"'$unit'",'"$1"'}' >>"$events"; }
result() { say '"event":"test","file":"suite","path":["'$1'"],"outcome":"'$2'"'; }
fail() { result $1 failed; exit 1; }
sound() { test -f "$1" && read -r word <"$1" && test "$word" = broken && fail $2; }
first() {
	sound src/a works
	test -e "$HOME/jinx" && fail works
	result works passed
	test -f src/a && result also passed
}
library() {
	test -e "$HOME/jinx" && fail library
	for file in src/lib/*; do sound "$file" library; done
}
echo '{"event":"start","runner":"model"}' >"$events"
for unit in first library; do
	pass=${offer#*\"$unit\",\"passes\":?{\"id\":\"}
	if test "$pass" != "$offer"; then
		say '"event":"reused","id":"'"${pass%%\"*}"'"'
		continue
	fi
	echo $unit >>"$HOME/units"
	(test -e /.claude-foundation/unit/$unit; $unit; exit 0) || status=1
	say '"event":"ran"'
done
echo '{"event":"end"}' >>"$events"
exit $status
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

// suite gives each unit the looks that it took, and the one at the suite itself.
func (r *modelRun) suite(jinxed bool) (units map[string]*modelUnit, tests int) {
	first, library := modelRun{files: r.files}, modelRun{files: r.files}
	first.read("suite.sh")
	library.read("suite.sh")
	content := first.read("src/a")
	firstPassed := content != "broken\n" && !jinxed
	isBroken := func(name string) bool { return library.read("src/lib/"+name) == "broken\n" }
	libraryPassed := !jinxed && !slices.ContainsFunc(library.list("src/lib"), isBroken)
	tests = 1
	if firstPassed && content != "" {
		tests++
	}
	if !libraryPassed {
		tests++
	}
	r.looks = slices.Concat(first.looks, library.looks)
	return map[string]*modelUnit{
		"first":   {looks: first.looks, passed: firstPassed},
		"library": {looks: library.looks, passed: libraryPassed},
	}, tests
}

func (r *modelRun) lint(jinxed bool) (passed bool) { return len(r.list("src")) < 4 && !jinxed }

// inputsOf is what binds a provider where its footprint is not known, or not trusted.
func inputsOf(provider string) func(modelFiles) string {
	return func(f modelFiles) string {
		return f.workspace().only(func(name string) bool { return provider == "unit" || strings.HasPrefix(name, "src/lib/") }).String()
	}
}
