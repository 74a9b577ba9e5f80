package checkout

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/internal/repo/git"
)

// mayAlterGitFolder reports whether a write to a path may have changed .git. The index
// does not count: git status writes it, and it is put back each time.
func mayAlterGitFolder(written string) bool {
	if written == ".git/index" || written == ".git/index.lock" {
		return false
	}
	return written == "." || written == ".git" || strings.HasPrefix(written, ".git/")
}

// updateGitFolder makes the folder a repository with the user's objects, refs and settings,
// and with the tree staged. It writes them only if their digest is not the one given.
func (r *repository) updateGitFolder(present string) error {
	files, err := r.gitFolderFiles()
	if err != nil {
		return err
	}
	gitDir := r.path(".git")
	r.gitFiles = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, files)))
	if r.gitFiles != present {
		if err := cmp.Or(removeAll(gitDir), writeGitFolder(gitDir, files)); err != nil {
			return err
		}
	}
	// Git replaces an index and never edits one, so a link leaves ours as it is.
	link := filepath.Join(gitDir, "index")
	if isSameFile(r.indexPath(), link) {
		return nil
	}
	if err := os.RemoveAll(link); err != nil {
		return err
	}
	if os.Link(r.indexPath(), link) == nil {
		return nil
	}
	return os.WriteFile(link, slices.Concat(r.index.data, r.index.checksum()), 0o644)
}

func (r *repository) gitFolderFiles() (map[string]string, error) {
	source := r.source
	defer source.Steady()()
	settings, errSettings := r.settings()
	refs, errRefs := source.Ask("for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/tags")
	// In a receive hook, this is the quarantine.
	objects, errObjects := source.Ask("rev-parse", "--path-format=absolute", "--git-path", "objects")
	alternates := []string{objects, filepath.Join(source.CommonDir, "objects"), r.checkout.statePath(objectsFolder)}
	return map[string]string{
		"HEAD":                    cmp.Or(r.commit, "ref: refs/heads/claude-foundation-unborn") + "\n",
		"config":                  configText(settings),
		"packed-refs":             strings.TrimPrefix(refs+"\n", "\n"),
		"objects/info/alternates": strings.Join(alternates, "\n") + "\n",
		"info/exclude":            sourceFile(source, "info/exclude"),
		"info/attributes":         sourceFile(source, "info/attributes"),
		"shallow":                 sourceFile(source, "shallow"),
	}, cmp.Or(errSettings, errRefs, errObjects)
}

// writeGitFolder leaves out the empty files.
func writeGitFolder(gitDir string, files map[string]string) error {
	for _, folder := range []string{"refs", "hooks", "info", "objects/info"} {
		if err := os.MkdirAll(filepath.Join(gitDir, folder), 0o777); err != nil {
			return err
		}
	}
	for name, content := range files {
		if content == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func sourceFile(source *git.Repo, name string) string {
	content, _ := os.ReadFile(filepath.Join(source.CommonDir, name)) // git, too, takes an unreadable one as empty
	return string(content)
}

// settings are those of the user's that decide how files are read, and those that keep git to the checkout.
func (r *repository) settings() (git.Settings, error) {
	users, err := r.source.Settings()
	settings := formatSettings(r.source.ObjectFormat)
	for _, s := range users {
		if isFilterCommand(s) {
			// A filter may keep its key in the user's git folder, as git-crypt does.
			gitDir := strings.ReplaceAll(filepath.ToSlash(r.source.GitDir), "'", `'\''`)
			if !strings.HasSuffix(s.Key, ".process") {
				gitDir = strings.ReplaceAll(gitDir, "%", "%%")
			}
			s.Value = fmt.Sprintf("export GIT_DIR='%s' GIT_WORK_TREE=.; %s", gitDir, s.Value)
		}
		if decidesWriting(s.Key) || isCopied(s.Key) {
			settings = append(settings, s)
		}
	}
	storage := cmp.Or(users.Get("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.source.CommonDir, storage)
	}
	return append(settings,
		git.Setting{Key: "core.fileMode", Value: strconv.FormatBool(runtime.GOOS != "windows")},
		git.Setting{Key: "core.hooksPath", Value: r.path(".git/hooks")},
		git.Setting{Key: "core.fsmonitor"},
		git.Setting{Key: "core.sparseCheckout", Value: "false"},
		git.Setting{Key: "lfs.storage", Value: storage},
		git.Setting{Key: "gc.auto", Value: "0"},
		git.Setting{Key: "maintenance.auto", Value: "false"},
	), err
}

func formatSettings(objectFormat string) git.Settings {
	if objectFormat == "sha1" {
		return git.Settings{{Key: "core.repositoryFormatVersion", Value: "0"}}
	}
	return git.Settings{
		{Key: "core.repositoryFormatVersion", Value: "1"},
		{Key: "extensions.objectFormat", Value: objectFormat},
	}
}

func isFilterCommand(s git.Setting) bool {
	return strings.HasPrefix(s.Key, "filter.") && !strings.HasSuffix(s.Key, ".required") && s.Value != ""
}

func decidesWriting(key string) bool {
	return strings.HasPrefix(key, "filter.") ||
		slices.Contains([]string{"core.autocrlf", "core.eol", "core.symlinks", "core.attributesfile"}, key)
}

func isCopied(key string) bool {
	core := []string{"core.excludesfile", "core.longpaths", "core.ignorecase", "core.precomposeunicode"}
	return slices.Contains(core, key) || strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url")
}

// writingSettings digests all that decides how a blob becomes a file, apart from the tree.
func writingSettings(source *git.Repo) (string, error) {
	settings, err := source.Settings()
	attributes := git.DigestFiles([]string{
		filepath.Join(source.CommonDir, "info", "attributes"),
		source.UserFile("attributes", settings.Get("core.attributesFile")),
	})
	settings = slices.DeleteFunc(slices.Clone(settings), func(s git.Setting) bool { return !decidesWriting(s.Key) })
	return fmt.Sprintf("%x", sha256.Sum256([]byte(source.ObjectFormat+attributes+configText(settings)))), err
}

func configText(settings git.Settings) string {
	var text strings.Builder
	for _, s := range settings {
		dot := strings.LastIndex(s.Key, ".")
		section, subsection, ok := strings.Cut(s.Key[:dot], ".")
		if ok {
			section += " " + quoted(subsection)
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = %s\n", section, s.Key[dot+1:], quoted(s.Value))
	}
	return text.String()
}

// quoted is text as git reads it in a configuration file or a list of paths.
func quoted(text string) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	text = strings.ReplaceAll(text, `"`, `\"`)
	return `"` + strings.ReplaceAll(text, "\n", `\n`) + `"`
}
