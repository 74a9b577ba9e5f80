package stryker

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/providers/report"
)

// read gives the mutants of a report that Stryker wrote in dir, in the order of the source.
func read(file, root, dir string) (mutants []*mutant.Mutant, _ error) {
	var document report.StrykerReport
	encoded, err := os.ReadFile(file)
	if err := cmp.Or(err, json.Unmarshal(encoded, &document)); err != nil {
		return nil, err
	}
	for name, found := range document.Files {
		path, _ := filepath.Rel(root, filepath.Join(dir, name)) // Both are absolute.
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		source := string(content)
		for _, m := range found.Mutants {
			mutants = append(mutants, &mutant.Mutant{
				Path: filepath.ToSlash(path), Source: source, Operator: operatorOf(m.Mutator), Replacement: m.Replacement,
				Start: offsetOf(source, m.Location.Start), End: offsetOf(source, m.Location.End),
				Line: m.Location.Start.Line, LastLine: m.Location.End.Line, Fate: mutant.Fate(m.Status),
			})
		}
	}
	slices.SortFunc(mutants, func(a, b *mutant.Mutant) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, strings.Compare(a.Replacement, b.Replacement))
	})
	return mutants, nil
}

func operatorOf(mutator string) string {
	switch mutator {
	case "EqualityOperator":
		return mutant.Boundary
	case "ConditionalExpression", "BooleanLiteral":
		return mutant.Negation
	case "ArithmeticOperator", "AssignmentOperator", "UnaryOperator", "UpdateOperator":
		return mutant.Arithmetic
	case "LogicalOperator":
		return mutant.Logic
	case "BlockStatement":
		return mutant.Removal
	}
	return mutant.Return // Another value, such as an empty string.
}

// choose keeps a few mutants for each line, and none for a line that logs.
func choose(all []*mutant.Mutant, files []mutant.File) (chosen []*mutant.Mutant) {
	logs := regexp.MustCompile(`(?i)^(\w+\.)*[#_]?(console|log|\w*logger)\.(log|trace|debug|info|warn|error)\(`)
	for _, file := range files {
		isLeftOut := func(m *mutant.Mutant) bool {
			before, _ := m.Diff()
			isTried := m.Fate != "Ignored" && m.Fate != "RuntimeError" && m.Fate != mutant.Invalid
			return m.Path != file.Path || !isTried || logs.MatchString(before)
		}
		chosen = append(chosen, mutant.Choose(slices.DeleteFunc(slices.Clone(all), isLeftOut), file.Lines)...)
	}
	return chosen
}

func linesOf(mutants []*mutant.Mutant) (files []mutant.File) {
	for _, m := range mutants {
		files = append(files, mutant.File{Path: m.Path, Lines: diff.Ranges{{First: m.Line, Last: m.LastLine}}})
	}
	return files
}

func isSame(a, b *mutant.Mutant) bool {
	return a.Path == b.Path && a.Start == b.Start && a.End == b.End && a.Replacement == b.Replacement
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
