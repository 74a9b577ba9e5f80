// Package stryker mutates JavaScript and TypeScript, by giving the changed lines to the project's own Stryker.
package stryker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers"
	"claude-foundation/providers/runner"
)

// configuration lays the settings of this run over the project's own.
const configuration = `import fs from "node:fs";
import { pathToFileURL } from "node:url";

const { command, ignored, ...settings } = %s;
const file = fs.readdirSync(".").find((name) => /^\.?stryker\.(conf|config)\.(json|[cm]?js)$/.test(name));
let own = {};
if (file) {
  own = file.endsWith(".json") ? JSON.parse(fs.readFileSync(file, "utf8")) : (await import(pathToFileURL(file))).default;
}
export default {
  commandRunner: { command },
  ...own,
  ...settings,
  ignorePatterns: [...ignored, ...(own.ignorePatterns ?? [])],
  reporters: ["json", "progress-append-only"],
  thresholds: { break: null },
  incremental: false,
  inPlace: false,
  cleanTempDir: "always",
};
`

type settings struct {
	Command string   `json:"command"`
	Ignored []string `json:"ignored"`

	Mutate       []string `json:"mutate"`
	Concurrency  int      `json:"concurrency,omitzero"`
	LinksModules bool     `json:"symlinkNodeModules"`
	JSONReporter struct {
		FileName string `json:"fileName"`
	} `json:"jsonReporter"`
}

// stryker is the project's, started in dir.
type stryker struct {
	mutant.Request
	program, dir string
	settings     settings
	log          io.Writer
}

var errAbsent = errors.New("JavaScript and TypeScript are mutated by Stryker, which the project lacks\n" +
	providers.MutateNext + "npm install --save-dev @stryker-mutator/core")

// Run has Stryker make and try the mutants of the request's files.
func Run(r mutant.Request, log io.Writer) ([]*mutant.Mutant, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s := &stryker{Request: r, program: installed(r.Root, dir), dir: dir, log: log}
	if s.program == "" {
		return nil, errAbsent
	}
	s.settings = settings{Command: r.Command.String()}
	s.settings.JSONReporter.FileName = filepath.Join(r.Scratch, "stryker.json")
	if r.OneAtATime {
		s.settings.Concurrency = 1
	}
	// The run is bound to all that Stryker copies, and its search for node_modules folders reads git's data.
	// Few tests need the documents, or any such folder but those above the copy. If they fail, they get all.
	s.settings.Ignored = []string{"**/*.md", contracts.EvidenceFile, contracts.ExecutionFile}
	all, err := s.try(r.Files)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		s.settings.Ignored, s.settings.LinksModules = []string{}, true
		all, err = s.try(r.Files)
	}
	if err != nil {
		return nil, err
	}
	mutants := choose(all, r.Files)
	return mutants, s.confirm(mutants)
}

// confirm tries the killed mutants again, one at a time. Stryker first runs the tests with no mutant, and gives up
// if one fails. So a kill is a pass without the mutant and a failure with it, twice.
func (s *stryker) confirm(mutants []*mutant.Mutant) error {
	killed := slices.DeleteFunc(slices.Clone(mutants), func(m *mutant.Mutant) bool { return !m.IsKilled() })
	if len(killed) == 0 {
		return nil
	}
	fmt.Fprintf(s.log, "%schecking %s\n", providers.MutantProgress, providers.Plural(len(killed), "failure"))
	s.settings.Concurrency = 1
	again, err := s.try(linesOf(killed))
	for _, m := range killed {
		killsAgain := func(other *mutant.Mutant) bool { return other.IsKilled() && isSame(m, other) }
		if !slices.ContainsFunc(again, killsAgain) {
			m.Fate, m.Doubt = mutant.Survived, "a test failed with it once, but not again"
		}
	}
	return err
}

// try runs Stryker once.
func (s *stryker) try(files []mutant.File) ([]*mutant.Mutant, error) {
	s.settings.Mutate = nil
	for _, file := range files {
		relative, err := filepath.Rel(s.dir, filepath.Join(s.Root, file.Path))
		// Stryker would pass over such a file in silence.
		if err != nil || !filepath.IsLocal(relative) || strings.ContainsAny(relative, "*?[]{}!") {
			return nil, fmt.Errorf("from the folder of the tests, Stryker cannot be given the lines of %s", file.Path)
		}
		for _, lines := range file.Lines {
			pattern := fmt.Sprintf("%s:%d-%d", filepath.ToSlash(relative), lines.First, lines.Last)
			s.settings.Mutate = append(s.settings.Mutate, pattern)
		}
	}
	given, _ := json.Marshal(s.settings) // It has only strings and a number.
	file := filepath.Join(s.Scratch, "stryker.config.mjs")
	if err := os.WriteFile(file, fmt.Appendf(nil, configuration, given), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(s.program, "run", file)
	cmd.Env, cmd.Stdout, cmd.Stderr = runner.ParseEnv(os.Environ()).Unmet().List(), s.log, s.log
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("stryker: %w", err)
	}
	return read(s.settings.JSONReporter.FileName, s.Root, s.dir)
}

// installed is the nearest Stryker within the root, or empty.
func installed(root, dir string) string {
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		if program, err := exec.LookPath(filepath.Join(dir, "node_modules", ".bin", "stryker")); err == nil {
			return program
		}
	}
	return ""
}
