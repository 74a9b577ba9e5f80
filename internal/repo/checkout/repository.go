package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/repo/tree"
)

// inheritedConfig is the file, included by a checkout's configuration, with the user's settings.
const inheritedConfig = "inherited"

var errOtherSettings = errors.New("its files were written under other settings")

// openRepository opens or makes the repository in dir, and gives it the source's objects, refs and settings.
func openRepository(dir string, source *git.Repo, commit string) (*git.Repo, error) {
	gitDir := filepath.Join(dir, ".git")
	settings, err := inheritedSettings(source, gitDir)
	if err != nil {
		return nil, err
	}
	fixed := map[string]string{inheritedConfig: settings, "info/attributes": sourceFile(source, "info/attributes")}
	if info, err := os.Lstat(gitDir); err != nil || !info.IsDir() {
		if err := initialise(dir, source, fixed); err != nil {
			return nil, err
		}
	}
	for name, want := range fixed {
		if have, err := os.ReadFile(filepath.Join(gitDir, name)); err != nil || string(have) != want {
			return nil, errOtherSettings
		}
	}
	if err := mirror(gitDir, source, commit); err != nil {
		return nil, err
	}
	repo, err := tree.OpenNested(dir)
	if err == nil && (repo == nil || repo.ObjectFormat != source.ObjectFormat || repo.Config("include.path") != inheritedConfig) {
		err = errOtherSettings
	}
	return repo, err
}

func initialise(dir string, source *git.Repo, files map[string]string) error {
	if err := removeAll(dir); err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--object-format=" + source.ObjectFormat, dir},
		{"config", "--file", filepath.Join(gitDir, "config"), "include.path", inheritedConfig},
	} {
		cmd := source.Command(args...)
		cmd.Env = append(git.WithoutLocation(cmd.Env), "GIT_DEFAULT_REF_FORMAT=files")
		if _, err := git.Output(cmd); err != nil {
			return err
		}
	}
	return writeFiles(gitDir, files)
}

// mirror sets HEAD, and copies the refs that builds consult, as git describe does.
func mirror(gitDir string, source *git.Repo, commit string) error {
	refs, errRefs := source.Ask("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	objects, errObjects := source.Ask("rev-parse", "--path-format=absolute", "--git-path", "objects") // a hook's quarantine, if any
	if err := cmp.Or(errRefs, errObjects, removeAll(filepath.Join(gitDir, "refs"))); err != nil {
		return err
	}
	if refs != "" {
		refs += "\n"
	}
	err := writeFiles(gitDir, map[string]string{
		"HEAD":                    cmp.Or(commit, "ref: refs/heads/claude-foundation-unborn") + "\n",
		"packed-refs":             refs,
		"objects/info/alternates": objects + "\n" + filepath.Join(source.CommonDir, "objects") + "\n",
		"info/exclude":            sourceFile(source, "info/exclude"),
	})
	if shallow := sourceFile(source, "shallow"); shallow != "" {
		err = errors.Join(err, writeFiles(gitDir, map[string]string{"shallow": shallow}))
	} else {
		err = errors.Join(err, os.RemoveAll(filepath.Join(gitDir, "shallow")))
	}
	return errors.Join(err, os.Mkdir(filepath.Join(gitDir, "refs"), 0o700))
}

func sourceFile(source *git.Repo, name string) string {
	content, _ := os.ReadFile(filepath.Join(source.CommonDir, name)) // git, too, takes an unreadable one as empty
	return string(content)
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// inheritedSettings returns, as a configuration file, the settings that decide
// how files are written, and those that keep git to the checkout.
func inheritedSettings(source *git.Repo, gitDir string) (string, error) {
	settings, err := source.Settings()
	storage := cmp.Or(settings.Get("lfs.storage"), "lfs")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(source.CommonDir, storage)
	}
	settings = append(slices.DeleteFunc(settings, func(s git.Setting) bool { return !isInherited(s.Key) }),
		git.Setting{Key: "lfs.storage", Value: storage},
		git.Setting{Key: "core.hooksPath", Value: filepath.Join(gitDir, "hooks")},
		git.Setting{Key: "core.fsmonitor"},
		git.Setting{Key: "core.sparseCheckout", Value: "false"},
		git.Setting{Key: "gc.auto", Value: "0"},
		git.Setting{Key: "maintenance.auto", Value: "false"},
	)
	var text strings.Builder
	for _, s := range settings {
		dot := strings.LastIndex(s.Key, ".")
		section, subsection, ok := strings.Cut(s.Key[:dot], ".")
		if ok {
			section += " " + quoted(subsection)
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = %s\n", section, s.Key[dot+1:], quoted(s.Value))
	}
	return text.String(), err
}

func isInherited(key string) bool {
	switch key {
	case "core.autocrlf", "core.eol", "core.attributesfile", "core.excludesfile", "core.longpaths", "lfs.url":
		return true
	}
	// LFS downloads what it lacks from a remote.
	return strings.HasPrefix(key, "filter.") ||
		strings.HasPrefix(key, "remote.") && (strings.HasSuffix(key, ".url") || strings.HasSuffix(key, ".lfsurl"))
}

// quoted is text as git reads it in a configuration file or a list of paths.
func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}
