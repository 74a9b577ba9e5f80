package run

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"claude-foundation/internal/files/disk"
)

// mostLacked bounds the list of ignored files that a run is said to lack.
const mostLacked = 5

// logRead is how much of the end of a log is searched for their names.
const logRead = 64 << 10

// byProducts are what tools leave in a work tree. No run fails for want of one.
var byProducts = []string{
	"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".cache", ".turbo", ".nx", ".gradle",
	".DS_Store", ".idea", ".vscode", "coverage", ".coverage", ".nyc_output",
}

// lackedFiles guesses which ignored files of the work tree a run failed for want of:
// those that the checkout lacks, and that the end of the log names or the run looked for.
func (a *attempt) lackedFiles() []string {
	if !a.dir.isCheckout() || a.Repo.WorkTree == "" || len(a.outputs) == 0 {
		return nil
	}
	listing, _ := a.Repo.Run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") // It only words advice.
	log := disk.End(a.outputs[0].path, logRead)
	var named, sought []string
	for name := range strings.SplitSeq(listing, "\x00") {
		name = strings.TrimSuffix(name, "/")
		if name == "" || slices.Contains(byProducts, path.Base(name)) || a.Plan.IsOutput(name) {
			continue
		}
		if disk.Has(filepath.Join(a.dir.path, name)) {
			continue
		}
		switch mentioned, lookedFor := mentions(log, name), a.lookedFor(name); {
		case mentioned && (lookedFor || a.listedBeside(name)):
			named = append(named, name)
		case lookedFor, path.Ext(name) == ".go" && a.listedBeside(name): // Go names what is undefined, not its file.
			sought = append(sought, name)
		}
	}
	if len(named) == 0 {
		named = sought
	}
	return named[:min(len(named), mostLacked)]
}

// mentions reports whether a text has a file's name as a word, with or without its extension.
func mentions(text, file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(cmp.Or(stem, path.Base(file))) + `(\W|$)`).MatchString(text)
}

// lookedFor reports whether a command was seen to ask for a file, or for one in a folder.
func (a *attempt) lookedFor(name string) bool {
	return slices.ContainsFunc(a.commands, func(c *command) bool {
		return c.trace != nil && slices.ContainsFunc(slices.Concat(c.trace.Read, c.trace.Asked), func(file string) bool {
			return file == name || strings.HasPrefix(file, name+"/")
		})
	})
}

// listedBeside reports whether a command may have missed a file by listing its folder, as Go and Python do.
func (a *attempt) listedBeside(name string) bool {
	return len(a.commands) == 0 || slices.ContainsFunc(a.commands, func(c *command) bool {
		return c.trace == nil || slices.Contains(c.trace.Listed, path.Dir(name))
	})
}
