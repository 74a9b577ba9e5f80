package tree

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/repo/git"
)

// stateVersion changes with the layout or the meaning of a saved workState.
const stateVersion = "work/2 " + runtime.GOARCH

// The files that set rules for the folder they are in and all below it.
const (
	ignoreFile     = ".gitignore"
	attributesFile = ".gitattributes"
)

// rules are what decides, from outside the work tree, how git would commit it.
type rules struct {
	fileMode, symlinks, ignoreCase, precompose, autoCRLF bool
	writesCRLF                                           bool // a checkout may, for a text file with no eol attribute

	digest [32]byte // a saved state holds only under the same digest
	files  []string // those that decide conversions
}

func readRules(repo *git.Repo) (rules, error) {
	settings, err := repo.Settings()
	if err != nil {
		return rules{}, err
	}
	attributes := []string{
		filepath.Join(repo.CommonDir, "info", "attributes"),
		repo.UserFile("attributes", settings.Get("core.attributesFile")),
		"/etc/gitattributes",
	}
	ignores := []string{
		filepath.Join(repo.CommonDir, "info", "exclude"),
		repo.UserFile("ignore", settings.Get("core.excludesFile")),
	}
	r := rules{
		fileMode:   settings.Bool("core.fileMode", true),
		symlinks:   settings.Bool("core.symlinks", true),
		ignoreCase: settings.Bool("core.ignoreCase", false),
		precompose: settings.Bool("core.precomposeUnicode", false),
		autoCRLF:   settings.Bool("core.autocrlf", false),
	}
	r.writesCRLF = runtime.GOOS == "windows" || strings.EqualFold(settings.Get("core.eol"), "crlf") ||
		r.autoCRLF && !strings.EqualFold(settings.Get("core.autocrlf"), "input")
	text := fmt.Appendln(nil, stateVersion, repo.WorkTree, repo.ObjectFormat,
		r.fileMode, r.symlinks, r.ignoreCase, r.precompose, r.autoCRLF, r.writesCRLF)
	text = append(text, git.DigestFiles(append(ignores, attributes...))...)
	for _, setting := range settings {
		key := setting.Key
		if strings.HasPrefix(key, "filter.") || strings.HasPrefix(key, "core.sparse") || key == "attr.tree" {
			text = fmt.Appendf(text, "%q %q\n", key, setting.Value)
		}
	}
	r.digest = sha256.Sum256(text)
	r.files = append([]string{filepath.Join(repo.CommonDir, "config")}, attributes...)
	return r, nil
}

// changedAt returns when conversions may last have changed.
func (r rules) changedAt() (latest int64) {
	for _, path := range r.files {
		info, _ := stamp.Of(path)
		latest = max(latest, info.Changed)
	}
	return latest
}
