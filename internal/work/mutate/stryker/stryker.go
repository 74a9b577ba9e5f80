// Package stryker mutates JavaScript and TypeScript, by giving the changed lines to the project's own Stryker.
package stryker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers/report"
	"claude-foundation/providers/runner"
)

// configuration lays the settings of this run over the project's own.
const configuration = `import fs from "node:fs";
import { pathToFileURL } from "node:url";

const { command, settings } = %s;
const file = fs.readdirSync(".").find((name) => /^\.?stryker\.(conf|config)\.(json|[cm]?js)$/.test(name));
let own = {};
if (file) {
  own = file.endsWith(".json") ? JSON.parse(fs.readFileSync(file, "utf8")) : (await import(pathToFileURL(file))).default;
}
export default {
  commandRunner: { command },
  ...own,
  ...settings,
  reporters: ["json", "progress-append-only"],
  thresholds: { break: null },
  incremental: false,
  inPlace: false,
};
`

type settings struct {
	Mutate       []string `json:"mutate"`
	TempDirName  string   `json:"tempDirName"`
	JSONReporter struct {
		FileName string `json:"fileName"`
	} `json:"jsonReporter"`
}

// Run has Stryker make and try the mutants of the request's files.
func Run(r mutant.Request, log io.Writer) ([]*mutant.Mutant, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	program := installed(r.Root, dir)
	if program == "" {
		return nil, fmt.Errorf("JavaScript and TypeScript are mutated by Stryker, which the project lacks: %s",
			"run `npm install --save-dev @stryker-mutator/core`")
	}
	s := settings{TempDirName: filepath.Join(r.Scratch, "stryker")}
	s.JSONReporter.FileName = filepath.Join(r.Scratch, "stryker.json")
	for _, file := range r.Files {
		relative, err := filepath.Rel(dir, filepath.Join(r.Root, file.Path))
		// Stryker would pass over such a file in silence.
		if err != nil || !filepath.IsLocal(relative) || strings.ContainsAny(relative, "*?[]{}!") {
			return nil, fmt.Errorf("from the folder of the tests, Stryker cannot be given the lines of %s", file.Path)
		}
		for _, lines := range file.Lines {
			s.Mutate = append(s.Mutate, fmt.Sprintf("%s:%d-%d", filepath.ToSlash(relative), lines.First, lines.Last))
		}
	}
	given, _ := json.Marshal(struct { // It has only strings.
		Command  string   `json:"command"`
		Settings settings `json:"settings"`
	}{r.Command.String(), s})
	file := filepath.Join(r.Scratch, "stryker.config.mjs")
	if err := os.WriteFile(file, fmt.Appendf(nil, configuration, given), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, "run", file)
	cmd.Env, cmd.Stdout, cmd.Stderr = runner.ParseEnv(os.Environ()).Unmet().List(), log, log
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("stryker: %w", err)
	}
	return read(s.JSONReporter.FileName, r.Root, dir)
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

func read(file, root, dir string) (mutants []*mutant.Mutant, _ error) {
	var document report.StrykerReport
	encoded, err := os.ReadFile(file)
	if err := cmp.Or(err, json.Unmarshal(encoded, &document)); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(document.Files)) {
		path, _ := filepath.Rel(root, filepath.Join(dir, name)) // Both are absolute.
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		source := string(content)
		for _, m := range document.Files[name].Mutants {
			mutants = append(mutants, &mutant.Mutant{
				Path: filepath.ToSlash(path), Source: source, Operator: m.Mutator, Replacement: m.Replacement,
				Start: offsetOf(source, m.Location.Start), End: offsetOf(source, m.Location.End),
				Line: m.Location.Start.Line, Fate: mutant.Fate(m.Status),
			})
		}
	}
	return mutants, nil
}

// offsetOf finds a position's byte. Columns count UTF-16 units.
func offsetOf(source string, at report.StrykerPosition) int {
	line, column := 1, 1
	for offset, r := range source {
		if line > at.Line || line == at.Line && column >= at.Column {
			return offset
		}
		column += utf16.RuneLen(r)
		if r == '\n' {
			line, column = line+1, 1
		}
	}
	return len(source)
}
