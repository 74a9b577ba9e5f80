// Package python mutates Python, through a plug-in for the project's own pytest.
//
// The project's command runs once, and the plug-in surveys the mutants and what reaches
// them. Each mutant then runs in that same interpreter, and is put in as its file is imported.
package python

import (
	"cmp"
	"context"
	_ "embed" // for the plug-in
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/internal/work/mutate/trial"
	"claude-foundation/providers/runner"
)

//go:embed foundation_mutate.py
var plugin string

const folderVariable = "FOUNDATION_MUTATION_FOLDER"

// Hook lays the plug-in where the sitecustomize that meets pytest looks for it.
func Hook() runner.Hook {
	return runner.Hook{Files: map[string]string{"python/mutate/foundation_mutate.py": plugin}}
}

// survey is what the plug-in learned in one start of pytest.
type survey struct {
	trial.Process
	// Sources are the files as Python decodes them.
	Sources map[string]string
	Mutants []*struct {
		mutant.Mutant
		Statement string
	}
	Tests []test
}

// test has no name if it stands for imports and shared fixtures, which every test depends on.
type test struct {
	Name    string
	Seconds float64
	Failed  bool
	// Reaches has the statements that it ran.
	Reaches []string
}

// Run makes the mutants of the request's files, and tries them.
func Run(r mutant.Request, log io.Writer) ([]*mutant.Mutant, error) {
	surveys, err := surveyAll(r)
	if err != nil {
		return nil, err
	}
	statements, byFile := map[*mutant.Mutant]string{}, map[string][]*mutant.Mutant{}
	for _, m := range surveys[0].Mutants {
		m.Source = surveys[0].Sources[m.Path]
		statements[&m.Mutant] = m.Statement
		byFile[m.Path] = append(byFile[m.Path], &m.Mutant)
	}
	type mutated struct{ File, Text string }
	var mutants []*mutant.Mutant
	texts, inStatement := map[int]mutated{}, map[string][]int{}
	for _, file := range r.Files {
		for _, m := range mutant.Choose(byFile[file.Path], file.Lines) {
			mutants = append(mutants, m)
			m.ID = len(mutants)
			texts[m.ID] = mutated{filepath.Join(r.Root, m.Path), m.Apply(0, len(m.Source))}
			inStatement[statements[m]] = append(inStatement[statements[m]], m.ID)
		}
	}
	if err := mutant.WriteJSON(filepath.Join(r.Scratch, "mutants-python", "mutants.json"), texts); err != nil {
		return nil, err
	}
	var tests []*trial.Test
	for i, s := range surveys {
		found, err := s.selections(filepath.Join(r.Scratch, "mutants-python"), i, inStatement)
		if err != nil {
			return nil, err
		}
		tests = append(tests, found...)
	}
	return mutants, trial.Run(mutants, tests, r.Workers(), log)
}

// surveyAll runs the project's command. Tests that fail there only kill no mutant.
func surveyAll(r mutant.Request) ([]survey, error) {
	folder := filepath.Join(r.Scratch, "mutants-python")
	files := map[string]string{}
	for _, file := range r.Files {
		files[file.Path] = filepath.Join(r.Root, file.Path)
	}
	if err := mutant.WriteJSON(filepath.Join(folder, "files.json"), files); err != nil {
		return nil, err
	}
	env := runner.ParseEnv(os.Environ())
	env[folderVariable] = folder
	// pytest is met as always, so that its search for tests binds only names. Here it finds no passes to take over.
	env[runner.FolderVariable] = folder + runner.Marker
	if err := os.MkdirAll(env[runner.FolderVariable], 0o700); err != nil {
		return nil, err
	}
	env["PYTEST_PLUGINS"] = strings.TrimSuffix("foundation_mutate,"+env["PYTEST_PLUGINS"], ",")
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var pool proc.Pool
	defer pool.Close()
	log := filepath.Join(folder, "log")
	pool.Run(context.Background(), proc.Spec{Command: r.Command, Dir: dir, Env: env.List(), Log: log})
	var surveys []survey
	written, _ := os.ReadDir(folder)
	for _, entry := range written {
		if !strings.HasPrefix(entry.Name(), "survey-") {
			continue
		}
		var s survey
		encoded, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err := cmp.Or(err, json.Unmarshal(encoded, &s)); err != nil {
			return nil, err
		}
		surveys = append(surveys, s)
	}
	if len(surveys) == 0 {
		output, _ := os.ReadFile(log)
		return nil, fmt.Errorf("%s\nPython is mutated through pytest, and `%s` ran none to its end", output, r.Command)
	}
	return surveys, nil
}

// selections gives one for each set of tests that reaches a statement, if it passes with no mutant on.
func (s survey) selections(folder string, nth int, inStatement map[string][]int) ([]*trial.Test, error) {
	slices.SortStableFunc(s.Tests, func(a, b test) int { return cmp.Compare(a.Seconds, b.Seconds) })
	reached := map[string][]int{}
	for statement, ids := range inStatement {
		if names := s.reaching(statement); len(names) > 0 {
			key := strings.Join(names, "\x00")
			reached[key] = append(reached[key], ids...)
		}
	}
	var selections []*trial.Test
	for key, ids := range reached {
		names, file := strings.Split(key, "\x00"), "tests-"+strconv.Itoa(nth)+"-"+strconv.Itoa(ids[0])
		if err := mutant.WriteJSON(filepath.Join(folder, file), names); err != nil {
			return nil, err
		}
		process := s.With(folderVariable+"="+folder, "FOUNDATION_MUTANT_TESTS="+file,
			"PYTEST_PLUGINS="+os.Getenv("PYTEST_PLUGINS"))
		ended, err := process.Run(trial.Usage{}, nil)
		if err != nil {
			return nil, err
		}
		if ended.Passed {
			name := names[0]
			if len(names) > 1 {
				name = fmt.Sprintf("one of %d tests such as %s", len(names), name)
			}
			selections = append(selections, &trial.Test{Name: name, Process: process, Usual: ended.Usage, Reaches: ids})
		}
	}
	return selections, nil
}

// reaching names the passing tests that depend on a statement.
func (s survey) reaching(statement string) (names []string) {
	byAll := slices.ContainsFunc(s.Tests, func(t test) bool { return t.Name == "" && slices.Contains(t.Reaches, statement) })
	for _, t := range s.Tests {
		if t.Name != "" && !t.Failed && (byAll || slices.Contains(t.Reaches, statement)) {
			names = append(names, t.Name)
		}
	}
	return names
}
