// Package lines finds out which of a change's lines its tests ran.
//
// A run is asked to watch the lines that [Changed] lists, and stores a mark for each beside the id of
// the file's content. It knows no base. [Find] holds the marks against the lines that differ from the
// base that is asked about, so a line that no run watched is unknown, and never taken for run or not run.
package lines

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers/runner"
)

// version is part of the key of all that is remembered. Raise it when this package would answer differently.
const version = "lines/1"

// File is a source file, with its changed lines of code marked as [runner.NotLoaded].
type File struct {
	Path, Content string
	Marks         runner.Marks
}

// Changed lists the files that have changed lines of code.
func Changed(p *plan.Plan) ([]File, error) {
	sources, err := p.ChangedSources(version, codeAmong)
	files := make([]File, len(sources))
	for i, source := range sources {
		marks := bytes.Repeat([]byte{byte(runner.NotWatched)}, source.Lines[len(source.Lines)-1].Last)
		for _, lines := range source.Lines {
			for line := lines.First; line <= lines.Last; line++ {
				marks[line-1] = byte(runner.NotLoaded)
			}
		}
		files[i] = File{source.Path, source.After.String(), runner.Marks(marks)}
	}
	return files, err
}

// IsMeasuredBy reports whether a runner of this name measures the file's language.
func (f File) IsMeasuredBy(runnerName string) bool {
	language := mutate.LanguageOf(f.Path)
	return language != nil && slices.Contains(language.Programs, runnerName)
}

// toolFiles are written like code, but are for tools to read, and not for tests to run.
const toolFiles = "{.*,*.config.*,*.setup.*,*.d.ts,*.d.?ts,setup.py,noxfile.py,conf.py,*.sh,*.bash,*.zsh,*.ps1}"

var (
	commentLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(//|/\*|\*/|[*#]( |$)|#!)`) })
	// typeLine starts a declaration that TypeScript leaves out of what runs.
	typeLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(export )?(default )?(type|interface|declare|import type) `)
	})
)

// codeAmong keeps the lines that look like code. A runner that loads the file knows better, and may drop more.
func codeAmong(file, text string, changed diff.Ranges) (code diff.Ranges) {
	if doublestar.MatchUnvalidated(toolFiles, path.Base(file)) {
		return nil
	}
	isTypeScript := slices.Contains([]string{".ts", ".tsx", ".mts", ".cts"}, path.Ext(file))
	inHeader, inType := true, false
	for i, whole := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		number, line := i+1, strings.TrimSpace(whole)
		if line == "" || commentLine().MatchString(line) {
			if inHeader && mutate.MarksGenerated(line) {
				return nil
			}
			continue
		}
		inHeader = false
		if isTypeScript && !unicode.IsSpace(rune(whole[0])) && whole[0] != '}' {
			inType = typeLine().MatchString(line)
		}
		for len(changed) > 0 && changed[0].Last < number {
			changed = changed[1:]
		}
		if len(changed) == 0 || number < changed[0].First || inType || onlyJoins(line) {
			continue
		}
		if last := len(code) - 1; last >= 0 && code[last].Last == number-1 {
			code[last].Last = number
		} else {
			code = append(code, diff.Range{First: number, Last: number})
		}
	}
	return code
}

// onlyJoins is true for a line that has nothing of its own to run, such as "} else {".
func onlyJoins(line string) bool {
	word := strings.Trim(line, "{}()[];,:. \t")
	return word == "" || word == "else" || word == "finally" || word == "end"
}
