package diff

import (
	"strings"

	linediff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// Row is one line of a diff. Before and After are its numbers on each side, or 0 where that side lacks it.
type Row struct {
	Before, After int
	Text          string
}

// context is how many unchanged lines are shown on each side of an edit.
const context = 3

// Hunks gives the edits that [Lines] counts, each with the lines around it.
func Hunks(before, after []byte) (hunks [][]Row) {
	var rows []Row
	var last Row
	for _, part := range linediff.Do(normalised(before), normalised(after)) {
		for text := range strings.Lines(part.Text) {
			row := Row{Text: strings.TrimSuffix(text, "\n")}
			if part.Type != diffmatchpatch.DiffInsert {
				last.Before++
				row.Before = last.Before
			}
			if part.Type != diffmatchpatch.DiffDelete {
				last.After++
				row.After = last.After
			}
			rows = append(rows, row)
		}
	}
	start, end := 0, 0
	for i, row := range rows {
		if row.Before > 0 && row.After > 0 {
			continue
		}
		if len(hunks) == 0 || i-context > end {
			start = max(i-context, 0)
			hunks = append(hunks, nil)
		}
		end = min(i+context+1, len(rows))
		hunks[len(hunks)-1] = rows[start:end]
	}
	return hunks
}
