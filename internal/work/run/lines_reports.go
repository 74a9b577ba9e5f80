package run

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/work/lines"
	"claude-foundation/providers/report"
	met "claude-foundation/providers/runner"
)

// readCoverage gives the marks of the watched files that are in a coverage report which the command wrote.
func (c *command) readCoverage(p *contracts.Provider) map[string]met.Marks {
	paths, start := newRootPaths(c.dir.path), filepath.Join(c.root, p.Dir)
	said := map[string][]met.Marks{}
	for _, file := range c.mayBeCoverage() {
		coverage, err := report.ReadCoverage(func() (io.ReadCloser, error) { return os.Open(file) })
		if err != nil {
			continue // Its lines then count as not measured.
		}
		folders := coverage.Folders
		for _, inside := range paths.relative([]string{file}) {
			for folder := filepath.Dir(inside); folder != "."; folder = filepath.Dir(folder) {
				folders = append(folders, filepath.Join(paths.real, folder))
			}
		}
		folders = append(folders, start, c.root)
		// Without that flag, Go counts only what each package's own tests run.
		hasSeveral := slices.ContainsFunc(c.seen.Runners, func(r report.Runner) bool { return len(r.Reached) > 1 })
		isPartial := coverage.ByImportPath && hasSeveral && !strings.Contains(p.Command.String(), "coverpkg")
		for name, ran := range coverage.Files {
			source := paths.relative([]string{findSource(name, start, folders, coverage.ByImportPath)})
			i := slices.IndexFunc(c.watched, func(file lines.File) bool { return slices.Contains(source, file.Path) })
			if i < 0 {
				continue
			}
			marks := c.watched[i].Marks.Map(func(line int) met.Mark { return markOf(ran, line) })
			if isPartial {
				marks = marks.InDoubt()
			}
			said[source[0]] = append(said[source[0]], marks)
		}
	}
	covered := map[string]met.Marks{}
	for _, file := range c.watched {
		if all := said[file.Path]; len(all) > 0 {
			covered[file.Path] = file.Marks.Merge(all)
		}
	}
	return covered
}

func markOf(ran map[int]bool, line int) met.Mark {
	hasRun, isCode := ran[line]
	switch {
	case hasRun:
		return met.HasRun
	case isCode:
		return met.NotRun
	}
	return met.NoCode
}

// mayBeCoverage lists the files that the command wrote, in its folder or its scratch folder, under a fitting name.
func (c *command) mayBeCoverage() (files []string) {
	if c.trace != nil {
		for _, file := range c.trace.Written {
			files = append(files, filepath.Join(c.dir.path, file))
		}
	}
	_ = filepath.WalkDir(c.scratch, func(file string, _ fs.DirEntry, _ error) error {
		files = append(files, file)
		return nil
	})
	extensions := []string{".info", ".lcov", ".cov", ".xml", ".out", ".txt", ".coverprofile"}
	return slices.DeleteFunc(files, func(file string) bool {
		return !slices.Contains(extensions, filepath.Ext(file)) || !isRegular(file)
	})
}

// findSource gives the first file that a report's name may mean, or "". An import path loses its module's part.
func findSource(name, start string, folders []string, isImportPath bool) string {
	if filepath.IsAbs(name) {
		return name
	}
	for more := true; more; {
		for _, folder := range folders {
			if !filepath.IsAbs(folder) {
				folder = filepath.Join(start, folder)
			}
			if file := filepath.Join(folder, name); isRegular(file) {
				return file
			}
		}
		_, name, more = strings.Cut(name, "/")
		more = more && isImportPath
	}
	return ""
}

func isRegular(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}
