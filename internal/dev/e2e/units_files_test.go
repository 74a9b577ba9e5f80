//go:build runners && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fileSuite is a project whose test files are units.
type fileSuite struct {
	name, command string
	// tools goes first on PATH, and modules is linked as node_modules. Both are folders in .tools, or empty.
	tools, modules string
	files          map[string]string
	dependencies   []hiddenDependency
	// isLong says that it runs only if FOUNDATION_EDITS is set.
	isLong bool
	// appears is the content of a file that breaks a test by appearing.
	appears string
	// passed matches each count of passed tests that the plain command prints.
	passed string
	edits  []countedEdit
}

// hiddenDependency is one way for a test to depend on a file. The test passes while its value is "sound".
type hiddenDependency struct {
	name, value string
	// file is what breaks the test, by a change of "sound" to "broken", or by appearing if it is not in the project.
	file string
}

// countedEdit adds text to a file, or makes one, after which so many units must run.
type countedEdit struct {
	file, text string
	ran        int
}

// suiteData are the files that every suite has.
var suiteData = map[string]string{
	"README.md":      "words\n",
	"data/word.txt":  "sound\n",
	"data/size.txt":  "sound\n",
	"data/child.txt": "sound\n",
	"listed/old.txt": "",
}

// TestUnitsByFile breaks each hidden dependency in turn. It then makes FOUNDATION_EDITS
// random edits, and compares each verdict and count with those of the plain command.
func TestUnitsByFile(t *testing.T) {
	for _, suite := range []fileSuite{
		nodeTest.suite(),
		vitestFrom("vitest-4", "node_modules").suite(),
		vitestFrom("vitest-5", "").suite(),
		jestWith("jest", "--runInBand").suite(),
		jestWith("jest-workers", "--maxWorkers=2 --workerIdleMemoryLimit=1GB").suite(), // The limit makes Jest use workers.
		pytestSuite("pytest-7", ""),
		pytestSuite("pytest-9", "newest-pytest/bin"),
		cargoSuite(),
	} {
		t.Run(suite.name, func(t *testing.T) {
			if suite.isLong && dial(t, "EDITS", 0) == 0 {
				t.Skip("set FOUNDATION_EDITS to run it")
			}
			t.Parallel()
			p := newFileProject(t, suite)
			require.True(t, p.prove().passes)
			for _, edit := range append([]countedEdit{{"README.md", "words\n", 0}}, suite.edits...) {
				p.write(edit.file, p.read(edit.file)+edit.text)
				proof := p.prove()
				assert.True(t, proof.passes, proof.said)
				assert.Equal(t, edit.ran, proof.ran, "after an edit of %s\n%s", edit.file, proof.said)
				p.commit()
			}
			for _, d := range suite.dependencies {
				p.damage(d)
				assert.False(t, p.prove().passes, d.name)
				p.undo()
			}
			p.compareWithPlainRuns(dial(t, "SEED", 1), dial(t, "EDITS", 2))
		})
	}
}

type fileProject struct {
	sandbox
	suite fileSuite
}

func newFileProject(t *testing.T, suite fileSuite) fileProject {
	files := maps.Clone(suite.files)
	maps.Copy(files, suiteData)
	files["execution.yaml"] = "version: 1\nproviders:\n  unit: {capability: test, command: " + suite.command + "}\n"
	s := newSandbox(t, files)
	if suite.modules != "" {
		require.NoError(t, os.Symlink(inTools(t, suite.modules), s.path("node_modules")))
		s.sh("git add -Af && git commit -qm Tools")
	}
	folders := []string{filepath.Dir(binary), os.Getenv("PATH")}
	if suite.tools != "" {
		folders = slices.Insert(folders, 0, inTools(t, suite.tools))
	}
	return fileProject{s.with("PATH=" + strings.Join(folders, string(os.PathListSeparator))), suite}
}

func (p fileProject) commit() { p.sh("git add -A && git commit -q --allow-empty -m Edit") }

// undo gives each file that it restores a new time, which the plain command's caches go by.
func (p fileProject) undo() { p.sh("git add -A && git reset -q --hard") }

// fileProof is what prove said of the tests. The counts are zero if nothing ran.
type fileProof struct {
	passes              bool
	ran, reused, passed int
	said                string
}

func (p fileProject) prove() fileProof {
	p.t.Helper()
	l := p.start(p.tool, "prove", "--json")
	l.finish()
	var answer struct {
		Claims    []struct{ Status string }
		Providers []struct {
			Units struct{ Ran, Reused int }
			Tests struct{ Passed int }
		}
	}
	require.NoError(p.t, json.Unmarshal(l.stdout.Bytes(), &answer), l.said())
	require.Len(p.t, answer.Claims, 1, l.said())
	proof := fileProof{passes: answer.Claims[0].Status == "pass", said: l.stderr.String()}
	for _, one := range answer.Providers {
		proof.ran, proof.reused, proof.passed = one.Units.Ran, one.Units.Reused, one.Tests.Passed
	}
	return proof
}

func (p fileProject) damage(d hiddenDependency) {
	p.write(d.file, cmp.Or(strings.ReplaceAll(p.read(d.file), "sound", "broken"), p.suite.appears))
}

// editAtRandom makes one edit, and says which.
func (p fileProject) editAtRandom(random *rand.Rand) string {
	files := slices.DeleteFunc(strings.Fields(p.git("ls-files")), func(file string) bool {
		return slices.Contains([]string{"execution.yaml", "evidence.yaml", "node_modules", ".gitignore"}, file)
	})
	file := files[random.IntN(len(files))]
	folder, name := path.Split(file)
	// The number keeps a test file's name that of a test file.
	other := folder + regexp.MustCompile(`^\w*`).ReplaceAllString(name, fmt.Sprintf("${0}_%d", random.IntN(1000)))
	switch random.IntN(12) {
	case 0, 1, 2:
		d := p.suite.dependencies[random.IntN(len(p.suite.dependencies))]
		p.damage(d)
		return "break " + d.name
	case 3:
		p.sh("rm " + file)
		return "remove " + file
	case 4:
		p.sh("mv " + file + " " + other)
		return "rename " + file
	case 5:
		p.write(other, p.read(file))
		return "copy " + file
	case 6:
		p.sh("chmod +x " + file)
		return "make executable " + file
	case 7:
		p.write(file, p.read(file)+"\n)(\n")
		return "garble " + file
	case 8:
		p.write(fmt.Sprintf("%s%d.md", folder, random.IntN(1000)), "")
		return "add a document beside " + file
	}
	p.write(file, p.read(file)+"\n")
	return "lengthen " + file
}

func (p fileProject) compareWithPlainRuns(seed, edits int) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	var failures, ran, reused int
	for range edits {
		edit := p.editAtRandom(random)
		// Vitest 5's cache misses a new file that takes the place of an import, and so passes wrongly.
		// pytest reads its cache at the end, which fails if a test has left json.loads replaced.
		plain := p.with("VITEST_FS_MODULE_CACHE=false", "PYTEST_ADDOPTS=--cache-clear").start("sh", "-c", p.suite.command)
		passes := plain.finish() == 0
		proof := p.prove()
		both := fmt.Sprintf("%s\n%s\n%s", edit, plain.said(), proof.said)
		require.Equal(p.t, passes, proof.passes, both)
		ran, reused = ran+proof.ran, reused+proof.reused
		if !passes {
			failures++
			p.undo()
			continue
		}
		if proof.passed > 0 {
			require.Equal(p.t, p.passedIn(plain.said()), proof.passed, both)
		}
		p.commit()
	}
	p.t.Logf("%d edits, of which %d broke the suite; %d units ran, and %d were reused", edits, failures, ran, reused)
}

func (p fileProject) passedIn(output string) (sum int) {
	output = regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(output, "")
	for _, match := range regexp.MustCompile(p.suite.passed).FindAllStringSubmatch(output, -1) {
		count, _ := strconv.Atoi(match[1])
		sum += count
	}
	return sum
}
