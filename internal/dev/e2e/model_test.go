//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// episodeSteps is the length of one episode, which starts from a new repository.
const episodeSteps = 125

// TestModel takes random steps in real repositories, and holds the gate's
// answer after each, and every proof's runs, against the model's.
func TestModel(t *testing.T) {
	t.Parallel()
	steps, first := dial(t, "STEPS", 2*episodeSteps), dial(t, "SEED", 1)
	observes := hasObserver(t)
	for seed := first; steps > 0; seed, steps = seed+1, steps-episodeSteps {
		length := min(steps, episodeSteps)
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			e := newEpisode(t, binary, seed, observes)
			require.NoError(t, e.play(length))
			t.Logf("%d steps: %d decisions allowed, %d blocked; %d units reused; observed: %t",
				length, e.decisions[true], e.decisions[false], e.reusedUnits, observes)
		})
	}
}

func modelProject(lintSetting string) map[string]string {
	return map[string]string{
		"evidence.yaml": `version: 2
claims:
  - {id: works, scenario: wording-0, impact: low, capabilities: [test]}
  - {id: tidy, scenario: The library is tidy, impact: low, capabilities: [static-analysis]}
`,
		"execution.yaml": `version: 1
providers:
  unit: {capability: test, command: [sh, suite.sh, flavour-0], envFrom: [MODE], minimum: 1, cases: {extra: [works]}}
  lint:
    capability: static-analysis
    command: '` + modelLint + `'
    inputs: [src/lib]
    ` + lintSetting + "\n",
		"suite.sh":     modelSuite,
		".gitignore":   "*.tmp\n",
		"src/a":        "steady\n",
		"src/lib/keep": "kept\n",
	}
}

// hasObserver reports whether the tool can learn a footprint here. It cannot off Linux, nor under
// another observer. The script footprint.txtar fails if it cannot where it should.
func hasObserver(t *testing.T) bool {
	s := newSandbox(t, nil)
	s.cf(0, "prove")
	s.write("unread.txt", "")
	return s.answer("land", "check").Allowed
}

// episode is two clones of one remote, and the model of what each knows.
type episode struct {
	*modelClone
	other  *modelClone
	random *rand.Rand
	mode   string
	// machine is as it stays for the whole episode.
	machine modelMachine
	// target is the name of the remote's default branch.
	target string
	// shared is what has been pushed to the remote's evidence.
	shared  modelLedger
	history []string
	// decisions counts those that were compared, by whether they allowed.
	decisions   map[bool]int
	reusedUnits int
	// trees, blobs and bases remember what git has said of objects, which never change.
	trees        map[string]modelFiles
	blobs, bases map[string]string
}

type modelClone struct {
	sandbox
	ledger modelLedger
	// refs is nil once git may have moved one.
	refs *modelRefs
}

type modelRefs struct{ head, main, upstream, branch string }

func newEpisode(t *testing.T, tool string, seed int, observes bool) *episode {
	lintSetting := []string{lintWhole, lintAsUsual, lintInWorkTree, lintAsUsual}[seed%4]
	s := newSandbox(t, modelProject(lintSetting))
	s.tool = tool
	// A file is merged whole or not at all, so none is ever a blend that the model has no word for.
	s.sh(`echo '* merge=binary' >"$HOME/attributes"; git config --global core.attributesFile "$HOME/attributes"
		git clone -q --template= --bare . ../remote.git
		for clone in one two; do git clone -q --template= ../remote.git ../$clone; git -C ../$clone switch -qc topic; done`)
	s.at("../one").cf(0, "hook", "install")
	s.at("../two").cf(0, "hook", "install")
	excuses := map[string]string{}
	return &episode{
		modelClone: &modelClone{sandbox: s.at("../one"), ledger: modelLedger{excuses: excuses}},
		other:      &modelClone{sandbox: s.at("../two"), ledger: modelLedger{excuses: excuses}},
		random:     rand.New(rand.NewPCG(uint64(seed), 0)),
		machine:    modelMachine{observes: observes, lintSetting: lintSetting},
		target:     "main",
		decisions:  map[bool]int{},
		trees:      map[string]modelFiles{}, blobs: map[string]string{}, bases: map[string]string{},
	}
}

// play returns the first disagreement, with the steps that led to it.
func (e *episode) play(steps int) error {
	var deck []modelStep
	for _, step := range modelSteps {
		deck = append(deck, slices.Repeat([]modelStep{step}, step.weight)...)
	}
	for n := range steps {
		step := oneOf(e, deck...)
		e.history = append(e.history, fmt.Sprintf("%d. %s: %s", n+1, filepath.Base(e.dir), step.name))
		err := step.take(e)
		if err == nil {
			err = e.check(e.random.IntN(5) == 0)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w\n%s", n+1, err, strings.Join(e.history, "\n"))
		}
	}
	return nil
}

func oneOf[T any](e *episode, choices ...T) T { return choices[e.random.IntN(len(choices))] }

func (e *episode) note(details ...any) { e.history[len(e.history)-1] += fmt.Sprint(" ", details) }

// user is the sandbox with the bound variable as it is now.
func (e *episode) user() sandbox {
	if e.mode == "" {
		return e.sandbox
	}
	return e.with(e.mode)
}

func subjectArguments(commit bool, args ...string) []string {
	if commit {
		return append(args, "--commit", "HEAD")
	}
	return args
}

func (e *episode) check(commit bool) error {
	return e.compare(e.subject(commit), e.user().answer(subjectArguments(commit, "land", "check")...), nil)
}

func (e *episode) compare(s modelSubject, answer gateAnswer, wantRuns []string) error {
	if runs := e.takeRuns(); !slices.Equal(runs, wantRuns) {
		return fmt.Errorf("%v ran, and the model runs %v\n%+v\n%v", runs, wantRuns, answer, s.files.sources())
	}
	if slices.Contains(wantRuns, "unit") {
		ran := e.takeWords("units")
		e.note(ran)
		if err := e.ledger.checkUnits(s, ran); err != nil {
			return err
		}
		e.reusedUnits += max(len(modelUnitNames)-len(ran), 0)
	}
	e.decisions[answer.Allowed]++
	want, got := e.ledger.judge(s), modelVerdict{answer.Allowed, map[string]string{}}
	for _, claim := range answer.Claims {
		for _, row := range claim.Evidence {
			if row.Status != "pass" && row.Status != "waived" {
				row.Status = "blocks"
			}
			got.rows[claim.ID+" "+row.Capability] = row.Status
		}
	}
	if got.allowed != want.allowed || !maps.Equal(got.rows, want.rows) {
		return fmt.Errorf("the gate says %v, and the model %v\n%+v\n%v", got, want, answer, s.files.sources())
	}
	return nil
}

func (e *episode) subject(commit bool) modelSubject {
	r := e.currentRefs()
	s := modelSubject{files: e.tree(r.head), mode: e.mode}
	onTarget := e.mergeBase(r.main, r.head) == r.head
	if !commit {
		s.files, onTarget = e.onDisk().only(isUnignored), r.branch == e.target
	}
	tip := r.upstream
	if !onTarget && e.mergeBase(r.main, r.upstream) == r.upstream {
		tip = r.main
	}
	base := e.mergeBase(tip, r.head)
	s.base, s.landed = e.tree(base), e.marksUpTo(base)
	return s
}

func (e *episode) marksUpTo(commit string) func() []string {
	return func() []string {
		return modelMark.FindAllString(e.git("log", "--patch", "--format=", commit, "--", "evidence.yaml"), -1)
	}
}

func (e *episode) currentRefs() modelRefs {
	if e.refs == nil {
		f := strings.Fields(e.git("rev-parse", "HEAD", e.target, "origin/"+e.target, "--abbrev-ref", "HEAD"))
		e.refs = &modelRefs{f[0], f[1], f[2], f[3]}
	}
	return *e.refs
}

func (e *episode) mergeBase(a, b string) string {
	if a == b {
		return a
	}
	if e.bases[a+b] == "" {
		e.bases[a+b] = e.git("merge-base", a, b)
	}
	return e.bases[a+b]
}

func (e *episode) tree(id string) modelFiles {
	if e.trees[id] == nil {
		e.trees[id] = modelFiles{}
		for entry := range strings.SplitSeq(strings.TrimSuffix(e.git("ls-tree", "-rz", id), "\x00"), "\x00") {
			about, name, _ := strings.Cut(entry, "\t")
			mode, blob, _ := strings.Cut(about, " blob ")
			if e.blobs[blob] == "" {
				e.blobs[blob] = e.expect(0, "git", "cat-file", "blob", blob).stdout.String()
			}
			e.trees[id][name] = mode + " " + e.blobs[blob]
		}
	}
	return e.trees[id]
}

func (e *episode) machineNow(jinxed bool) modelMachine {
	m := e.machine
	m.jinxed = jinxed
	m.workTree = e.onDisk()
	return m
}

func (e *episode) onDisk() modelFiles {
	files := modelFiles{}
	require.NoError(e.t, fs.WalkDir(os.DirFS(e.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
		case entry.Type() == fs.ModeSymlink:
			files[name], err = os.Readlink(e.path(name))
			files[name] = linkMode + " " + files[name]
		case info.Mode()&0o100 != 0:
			files[name] = "100755 " + e.read(name)
		default:
			files[name] = "100644 " + e.read(name)
		}
		return err
	}))
	return files
}
