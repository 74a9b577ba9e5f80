package golang

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/work/mutate/trial"
)

// tests builds the module's tests, and runs them with no mutant on, to learn what each reaches.
func (m *module) tests(scratch string, log io.Writer) (_ []*trial.Test, err error) {
	if m.scratch, err = os.MkdirTemp(scratch, "go"); err != nil {
		return nil, err
	}
	binaries, err := m.build()
	if err != nil {
		return nil, err
	}
	found := make([][]*trial.Test, len(binaries))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, b := range binaries {
		group.Go(func() (err error) {
			s := &suite{binary: b, module: m, log: log}
			found[i], err = s.measure()
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}

// suite is a test binary that is being measured.
type suite struct {
	*binary
	module  *module
	log     io.Writer
	running sync.Mutex
}

// startingTime is about how long may go into starting one binary again and again.
// Where TestMain is slow, tests share a process to keep within it.
const startingTime = 3 * time.Second

// measure gives the tests that pass. Those that fail alone may need the others, so then the whole is tried too.
func (s *suite) measure() ([]*trial.Test, error) {
	names, start, err := s.names()
	if err != nil || len(names) == 0 {
		return nil, err
	}
	processes := max(int(startingTime/max(start, time.Millisecond)), 1)
	var tests []*trial.Test
	var failed []string
	for group := range slices.Chunk(names, (len(names)+processes-1)/processes) {
		test, err := s.run(strings.Join(group, ", "), "-test.run=^("+strings.Join(group, "|")+")$")
		switch {
		case err != nil:
			return nil, err
		case test == nil:
			failed = append(failed, group...)
		default:
			tests = append(tests, test)
		}
	}
	if len(failed) == 0 {
		return tests, nil
	}
	whole, err := s.run(s.pkg)
	if whole == nil {
		fmt.Fprintf(s.log, "these tests of %s fail with no mutant, and kill none: %s\n", s.pkg, strings.Join(failed, ", "))
		return tests, err
	}
	return append(tests, whole), nil
}

func (s *suite) process(args ...string) trial.Process {
	argv := slices.Concat([]string{s.path, "-test.paniconexit0", "-test.failfast"}, s.module.flags.test, args)
	return trial.Process{Argv: argv, Dir: s.dir, Env: s.module.env}.With("PWD=" + s.dir)
}

// names lists the tests, and says how long the binary takes to start.
func (s *suite) names() (names []string, start time.Duration, err error) {
	output, err := os.Create(s.path + ".list")
	if err != nil {
		return nil, 0, err
	}
	defer output.Close()
	ended, err := s.process("-test.list=.").Run(trial.Usage{}, output)
	if err != nil {
		return nil, 0, err
	}
	text, err := os.ReadFile(output.Name())
	if !ended.Passed {
		fmt.Fprintf(s.log, "the tests of %s do not start, and kill no mutant:\n%s", s.pkg, text)
		return nil, 0, nil
	}
	return regexp.MustCompile(`(?m)^(Test|Example|Fuzz)[\pL\pN_]*$`).FindAllString(string(text), -1), ended.Time, err
}

// run gives nil if the tests fail.
func (s *suite) run(name string, args ...string) (*trial.Test, error) {
	reached := s.path + ".reached"
	if err := os.WriteFile(reached, nil, 0o600); err != nil {
		return nil, err
	}
	process := s.process(args...)
	ended, err := process.With(reachVariable+"="+reached).Run(trial.Usage{}, nil)
	if err != nil || !ended.Passed {
		return nil, err
	}
	test := &trial.Test{Name: name, Process: process, Usual: ended.Usage, Suite: &s.running}
	ids, err := os.ReadFile(reached)
	for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(string(ids)))) {
		id, _ := strconv.Atoi(word)
		test.Reaches = append(test.Reaches, id)
	}
	return test, err
}
