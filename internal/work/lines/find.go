package lines

import (
	"slices"
	"strings"

	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/sorted"
	"claude-foundation/internal/work/plan"
	"claude-foundation/providers/report"
	"claude-foundation/providers/runner"
)

// Found is what a plan's tests did with its changed lines.
type Found struct {
	Files map[string]runner.Marks `json:"files,omitempty"`
	// NotWatching labels the jobs whose runs were not asked about some line that no test is known to run.
	NotWatching []string `json:"notWatching,omitempty"`
}

// Tests is a job that runs tests, and its passing runs on the subject.
type Tests struct {
	Label string
	Runs  []trust.Verified
}

// Find merges the marks of all the jobs. The answer is remembered, so that it costs nothing a second time.
func Find(p *plan.Plan, finder lookup.Finder, jobs []Tests) (found Found, err error) {
	parts := []string{version, p.Base.ID().String(), p.Tree.ID().String()}
	for _, job := range jobs {
		parts = append(parts, job.Label)
		for _, run := range job.Runs {
			parts = append(parts, string(run.ID()))
		}
	}
	key := cachefile.KeyOf(parts...)
	if encoded, known := finder.Memo.Get(key); known && receipt.Decode(encoded, &found) == nil {
		return found, nil
	}
	files, err := Changed(p)
	if err == nil && len(files) > 0 {
		found, err = merge(files, finder, jobs)
	}
	if err == nil {
		finder.Memo.Put(key, receipt.Encode(found))
	}
	return found, err
}

func merge(files []File, finder lookup.Finder, jobs []Tests) (Found, error) {
	found := Found{Files: map[string]runner.Marks{}}
	ofJobs := make([]map[string]runner.Marks, len(jobs))
	for i, job := range jobs {
		var err error
		if ofJobs[i], err = bestMarks(files, finder, job.Runs); err != nil {
			return found, err
		}
	}
	for _, file := range files {
		var all []runner.Marks
		for _, ofJob := range ofJobs {
			if marks, has := ofJob[file.Path]; has {
				all = append(all, marks)
			}
		}
		merged := file.Marks.Merge(all)
		found.Files[file.Path] = file.Marks.Map(func(line int) runner.Mark {
			if merged.At(line) != runner.NotWatched {
				return merged.At(line)
			}
			for i, ofJob := range ofJobs {
				if marks, has := ofJob[file.Path]; has && marks.At(line) == runner.NotWatched {
					found.NotWatching = append(found.NotWatching, jobs[i].Label)
				}
			}
			return runner.Unknown
		})
		found.NotWatching = sorted.Set(found.NotWatching)
	}
	return found, nil
}

// bestMarks are those of the run that watched the most lines. A job that has no run may yet run any line.
func bestMarks(files []File, finder lookup.Finder, runs []trust.Verified) (map[string]runner.Marks, error) {
	best, leastUnwatched := map[string]runner.Marks{}, -1
	for _, file := range files {
		best[file.Path] = file.Marks.InDoubt()
	}
	for _, run := range runs {
		marks, err := marksOf(files, finder, run.Run())
		if err != nil {
			return nil, err
		}
		unwatched := 0
		for _, ofFile := range marks {
			unwatched += strings.Count(string(ofFile), string(runner.NotWatched))
		}
		if leastUnwatched < 0 || unwatched < leastUnwatched {
			best, leastUnwatched = marks, unwatched
		}
	}
	return best, nil
}

// marksOf is what one run says of each file. It leaves out the files that the run has nothing to do with.
func marksOf(files []File, finder lookup.Finder, run *receipt.Run) (map[string]runner.Marks, error) {
	seen, err := finder.Seen(run)
	if err != nil || len(seen.Steps) == 0 {
		return nil, err
	}
	paths, err := finder.Footprint(run)
	if err != nil {
		return nil, err
	}
	runners := seen.Steps[0].Runners
	all := map[string]runner.Marks{}
	for _, file := range files {
		stored := seen.Lines[file.Path]
		isUsed := paths.Whole != "" || sorted.Has(paths.Files, file.Path)
		isMeasured := slices.ContainsFunc(runners, func(r report.Runner) bool { return file.IsMeasuredBy(r.Name) })
		switch {
		case isMeasured && !isUsed:
			all[file.Path] = file.Marks
		case stored.Content == file.Content:
			all[file.Path] = file.Marks.Map(stored.Marks.At)
		case isMeasured:
			all[file.Path] = file.Marks.Map(runner.Marks("").At)
		case isUsed && len(runners) == 0:
			all[file.Path] = file.Marks.InDoubt()
		}
	}
	return all, nil
}
