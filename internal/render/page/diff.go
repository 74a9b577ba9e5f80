package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/repo/diff"
	"claude-foundation/internal/work/mutate"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers"
	"claude-foundation/providers/runner"
)

// How much of a change is shown.
const (
	mostFiles      = 100
	mostRowsOfFile = 1000
)

// fileDiff is the edits to one file of code or of tests.
type fileDiff struct {
	path  string
	hunks [][]diff.Row
	marks runner.Marks
	// notRun counts its changed lines that no test ran, and leftOut the rows that are not shown.
	notRun, leftOut int
}

// readDiffs gives the files with lines that no test ran first. Only
// code and tests are shown: any other file may be one of secrets that git does not ignore yet.
func readDiffs(p *plan.Plan, lines *gate.ChangedLines) (all []fileDiff, leftOut int, err error) {
	if p.Base == nil {
		return nil, 0, nil
	}
	files, err := diff.Files(p.Base, p.Tree)
	files = slices.DeleteFunc(files, func(f diff.File) bool {
		isTest := mutate.LanguageOf(f.Path) != nil && providers.IsTestFile(&contracts.Provider{}, f.Path)
		return !isTest && !mutate.IsSource(f.Path)
	})
	marks := cmp.Or(lines, &gate.ChangedLines{}).Files
	notRun := func(file string) int {
		return strings.Count(string(marks[file]), string(runner.NotRun)) +
			strings.Count(string(marks[file]), string(runner.NotLoaded))
	}
	slices.SortStableFunc(files, func(a, b diff.File) int {
		return cmp.Or(explain.TrueFirst(notRun(a.Path) > 0, notRun(b.Path) > 0),
			explain.TrueFirst(marks[a.Path] != "", marks[b.Path] != ""))
	})
	for _, file := range files[:min(len(files), mostFiles)] {
		// A side that is absent or too large is shown as empty.
		before, _ := p.Base.ReadFile(file.From)
		after, _ := p.Tree.ReadFile(file.Path)
		d := fileDiff{path: file.Path, marks: marks[file.Path], notRun: notRun(file.Path)}
		room := mostRowsOfFile
		for _, hunk := range diff.Hunks(before, after) {
			shown := min(len(hunk), room)
			if shown > 0 {
				d.hunks = append(d.hunks, hunk[:shown])
			}
			room -= shown
			d.leftOut += len(hunk) - shown
		}
		all = append(all, d)
	}
	return all, len(files) - len(all), err
}

// sign is a row's in a unified diff.
func sign(row diff.Row) string {
	switch {
	case row.Before == 0:
		return "+"
	case row.After == 0:
		return "-"
	}
	return " "
}

// The words for what the tests did with a line.
const (
	wordRan         = "ran"
	wordNotRun      = "not run"
	wordNotMeasured = "not measured"
)

func (d fileDiff) wordFor(row diff.Row) string {
	switch d.marks.At(row.After) {
	case runner.HasRun:
		return wordRan
	case runner.NotRun, runner.NotLoaded:
		return wordNotRun
	case runner.Unknown:
		return wordNotMeasured
	}
	return ""
}

// linesInAll says what the tests did with all the changed lines, or is empty.
func (r Report) linesInAll() string {
	l := r.Lines
	if l == nil {
		return ""
	}
	text := fmt.Sprintf("%s of code: %d ran, %d not run", providers.Plural(l.Count(), "changed line"), l.Ran, l.NotRun.Count)
	if l.NotMeasured.Count > 0 {
		text += fmt.Sprintf(", %d not measured", l.NotMeasured.Count)
	}
	return text + "."
}

func diffs(r Report) markup {
	if len(r.diffs) == 0 {
		return ""
	}
	return around(`<p>%s</p>`, r.linesInAll()) + each(r.diffs, fileTable) + more(r.diffsLeftOut, "file")
}

func more(count int, noun string) markup {
	if count == 0 {
		return ""
	}
	return h(`<p class="quiet">… and %s</p>`, providers.Plural(count, "more "+noun))
}

func fileTable(d fileDiff) markup {
	summary := h(`<code>%s</code>`, d.path)
	if d.notRun > 0 {
		summary += h(` <span class="badge doubtful">%s not run</span>`, providers.Plural(d.notRun, "line"))
	}
	hunks := each(d.hunks, func(hunk []diff.Row) markup { return h(`<tbody>%s</tbody>`, each(hunk, d.tableRow)) })
	body := h(`<div class="scroll" role="group" tabindex="0" aria-label="%s"><table class="diff">%s</table></div>`,
		"Edits to "+d.path, hunks)
	return fold(d.notRun > 0, summary, body+more(d.leftOut, "line"))
}

func (d fileDiff) tableRow(row diff.Row) markup {
	class := map[string]string{"+": "added", "-": "removed"}[sign(row)]
	if d.wordFor(row) == wordNotRun {
		class = "untested"
	}
	return h(`<tr class="%s"><td>%s</td><td>%s</td><td>%s %s</td></tr>`,
		class, numberOf(row), d.wordFor(row), sign(row), shortened(row.Text))
}

func numberOf(row diff.Row) string {
	if row.After == 0 {
		return ""
	}
	return strconv.Itoa(row.After)
}

// diffBlocks has only the edits with a line that no test ran. The pull request shows the rest.
func diffBlocks(r Report) (blocks []string) {
	if r.Lines == nil {
		return nil
	}
	if r.Lines.NotRun.Count == 0 {
		return []string{r.linesInAll()}
	}
	blocks = append(blocks, r.linesInAll()+" A `!` marks each that no test ran.\n\n")
	for _, d := range r.diffs {
		var lines []string
		for _, hunk := range d.hunks {
			lines = append(lines, d.aroundNotRun(hunk)...)
		}
		if len(lines) > 0 {
			blocks = append(blocks, "**"+literal(d.path)+"**\n\n"+fenced("diff", lines[1:], ""))
		}
	}
	return blocks
}

// aroundNotRun gives the rows of a hunk that are near one which no test ran.
func (d fileDiff) aroundNotRun(hunk []diff.Row) (lines []string) {
	const near = 3
	isNotRun := func(row diff.Row) bool { return d.wordFor(row) == wordNotRun }
	last := -2
	for i, row := range hunk {
		if !slices.ContainsFunc(hunk[max(i-near, 0):min(i+near+1, len(hunk))], isNotRun) {
			continue
		}
		if last != i-1 {
			lines = append(lines, "…")
		}
		last = i
		mark := map[string]string{wordNotRun: "!", wordNotMeasured: "?"}[d.wordFor(row)]
		lines = append(lines, fmt.Sprintf("%s %1s %4s  %s", sign(row), mark, numberOf(row), row.Text))
	}
	return lines
}
