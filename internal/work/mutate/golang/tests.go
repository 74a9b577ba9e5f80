package golang

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/work/mutate/trial"
)

// group is the tests of a binary that share a process: one, unless starting it is slow.
type group struct {
	*binary
	// names is nil for all of them.
	names []string
	// passed is nil until they have.
	passed *trial.Test
}

// startingTime is about how long may go into starting one binary again and again.
// Where TestMain is slow, tests share a process to keep within it.
const startingTime = 3 * time.Second

// measure runs the tests with no mutant on, and gives each binary those that pass, with what they reach.
// Folder is for the files that they write to this process.
func (m *module) measure(binaries []*binary, folder string, log io.Writer) error {
	var groups []*group
	for _, b := range binaries {
		names, start, err := m.names(b, folder, log)
		if err != nil {
			return err
		}
		processes := max(int(startingTime/max(start, time.Millisecond)), 1)
		for chunk := range slices.Chunk(names, max((len(names)+processes-1)/processes, 1)) {
			groups = append(groups, &group{binary: b, names: chunk})
		}
	}
	// A test that fails beside others may pass alone.
	for _, workers := range slices.Compact([]int{m.Workers(), 1}) {
		if err := m.runGroups(groups, workers, folder); err != nil {
			return err
		}
	}
	failed := map[*binary][]string{}
	for _, g := range groups {
		if g.passed == nil {
			failed[g.binary] = append(failed[g.binary], g.names...)
		} else {
			g.tests = append(g.tests, g.passed)
		}
	}
	// One that fails alone may need the tests before it.
	for b, names := range failed {
		whole := &group{binary: b}
		if err := m.run(whole, folder); err != nil {
			return err
		}
		if whole.passed == nil {
			fmt.Fprintf(log, "these tests of %s fail with no mutant, and kill none: %s\n", b.Name, strings.Join(names, ", "))
		} else {
			b.tests = append(b.tests, whole.passed)
		}
	}
	return nil
}

// runGroups runs those that have not passed.
func (m *module) runGroups(groups []*group, workers int, folder string) error {
	var running errgroup.Group
	running.SetLimit(workers)
	for _, g := range groups {
		if g.passed == nil {
			running.Go(func() error { return m.run(g, folder) })
		}
	}
	return running.Wait()
}

func (m *module) process(b *binary, args ...string) trial.Process {
	argv := slices.Concat([]string{b.path, "-test.paniconexit0", "-test.failfast"}, m.call.testFlags, args)
	return trial.Process{Argv: argv, Dir: b.dir, Env: m.env, Suite: &b.Suite}.With("PWD="+b.dir, "TMPDIR="+b.temporary)
}

// names lists the tests, and says how long the binary takes to start.
func (m *module) names(b *binary, folder string, log io.Writer) (names []string, start time.Duration, err error) {
	output, err := os.CreateTemp(folder, "names")
	if err != nil {
		return nil, 0, err
	}
	defer output.Close()
	ended, err := m.process(b, "-test.list=.").Run(trial.Usage{}, output)
	if err != nil {
		return nil, 0, err
	}
	text, err := os.ReadFile(output.Name())
	if !ended.Passed {
		fmt.Fprintf(log, "the tests of %s do not start, and kill no mutant:\n%s", b.Name, text)
		return nil, 0, nil
	}
	return regexp.MustCompile(`(?m)^(Test|Example|Fuzz)[\pL\pN_]*$`).FindAllString(string(text), -1), ended.Time, err
}

func (m *module) run(g *group, folder string) error {
	reached, err := os.CreateTemp(folder, "reached")
	if err != nil {
		return err
	}
	defer reached.Close()
	test := &trial.Test{Name: g.Name, Process: m.process(g.binary)}
	if g.names != nil {
		test.Name += "." + strings.Join(g.names, ",")
		test.Process = m.process(g.binary, "-test.run=^("+strings.Join(g.names, "|")+")$")
	}
	ended, err := test.With(reachVariable+"="+reached.Name()).Run(trial.Usage{}, nil)
	if err != nil || !ended.Passed {
		return err
	}
	ids, err := io.ReadAll(reached)
	for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(string(ids)))) {
		id, _ := strconv.Atoi(word)
		if 0 < id && id <= len(m.mutants) && g.Lacks(m.mutants[id-1]) {
			test.Reaches = append(test.Reaches, id)
		}
	}
	test.Usual = ended.Usage
	g.passed = test
	return err
}
