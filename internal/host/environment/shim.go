package environment

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/files/disk"
)

// manager is a version manager, whose shims stand for programs that it selects.
type manager struct {
	name string
	// root holds its shims folder.
	root string
	// program answers `which`; it is empty for a manager that is not known.
	program string
}

// managerOf recognises a shim.
func managerOf(file string) (manager, bool) {
	folder, target := filepath.Dir(file), resolved(file)
	m := manager{name: nameOf(target), root: filepath.Dir(folder), program: target}
	switch {
	case slices.Contains([]string{"rustup", "mise", "volta-shim"}, m.name):
		return m, nameOf(file) != m.name
	case isRustupLink(file):
		m.name, m.program = "rustup", filepath.Join(folder, "rustup"+filepath.Ext(file))
		return m, true
	case filepath.Base(folder) != "shims":
		if filepath.Base(filepath.Dir(target)) == "shims" {
			return managerOf(target)
		}
		return manager{}, false
	}
	script := headOnDisk(target, 4096)
	for _, name := range []string{"asdf", "mise", "pyenv", "rbenv", "nodenv", "goenv", "jenv"} {
		if strings.Contains(script, name) {
			m.name, m.program = name, name
			if own := filepath.Join(m.root, "bin", name); disk.Resolves(own) {
				m.program = own
			}
			return m, true
		}
	}
	return manager{root: m.root}, true
}

// isRustupLink recognises the hard links that older releases of rustup made.
func isRustupLink(file string) bool {
	rustup, err := os.Stat(filepath.Join(filepath.Dir(file), "rustup"+filepath.Ext(file)))
	if err != nil {
		return false
	}
	info, err := os.Stat(file)
	return err == nil && nameOf(file) != "rustup" && os.SameFile(info, rustup)
}

// settings lists the files and folders, besides pins, that bear on its choice.
func (m manager) settings(vars variables) []string {
	home := vars.home()
	config := cmp.Or(vars["XDG_CONFIG_HOME"], filepath.Join(home, ".config"))
	switch m.name {
	case "rustup":
		root := cmp.Or(vars["RUSTUP_HOME"], filepath.Join(home, ".rustup"))
		return []string{filepath.Join(root, "settings.toml"), filepath.Join(root, "toolchains")}
	case "mise":
		dir := cmp.Or(vars["MISE_CONFIG_DIR"], filepath.Join(config, "mise"))
		file := cmp.Or(vars["MISE_GLOBAL_CONFIG_FILE"], filepath.Join(dir, "config.toml"))
		return append(m.installs(), file, filepath.Join(dir, "conf.d"))
	}
	return append(m.installs(),
		filepath.Join(m.root, "version"), filepath.Join(m.root, "versions"), filepath.Join(home, ".asdfrc"))
}

// installs lists the folders that gain an entry when a version is installed.
func (m manager) installs() []string {
	var folders []string
	entries, _ := os.ReadDir(filepath.Join(m.root, "installs"))
	for _, entry := range entries {
		folders = append(folders, filepath.Join(m.root, "installs", entry.Name()))
	}
	return folders
}

var errNoChoice = errors.New("the version manager named no program")

// identifyShim identifies the program that a shim stands for.
func (s *survey) identifyShim(ctx context.Context, n need, shim string, m manager) (string, error) {
	if m.name == "volta-shim" {
		return s.voltaChoice(n, m), nil
	}
	vars := s.variables(n)
	q := s.selection(n, m.settings(vars)).about(shim)
	if m.program != "" {
		// PATH counts, since a manager may defer to the system's program.
		chosen, err := s.cache.answer(q.with("which", vars["PATH"]), func() (string, error) {
			answer, result, err := s.askPinned(ctx, n, m.program, "which", nameOf(shim))
			answer = strings.TrimSpace(answer)
			if err != nil || result.Exit != 0 || !filepath.IsAbs(answer) {
				return "", cmp.Or(err, errNoChoice)
			}
			return answer, nil
		})
		if err == nil && disk.Resolves(chosen) {
			return s.identifyFile(ctx, n, chosen)
		}
		if err != nil && !errors.Is(err, errNoChoice) {
			return "", err
		}
	}
	k, _ := lookUp(n.program)
	if flag := cmp.Or(n.probeFlag(), k.versionFlag); flag != "" {
		version, err := s.askVersion(ctx, n, q, shim, flag)
		if version != "" || err != nil {
			return version, err
		}
	}
	// With no better answer, whatever could change the choice is the identity.
	return q.key(), nil
}

// voltaChoice and corepackChoice are read from files: asked, these managers
// would download what is pinned.
func (s *survey) voltaChoice(n need, m manager) string {
	if pinned := s.packagePin(n.dir, func(p packageFile) string { return p.Volta[n.name] }); pinned != "" {
		return pinned
	}
	user := filepath.Join(m.root, "tools", "user")
	return "volta " + digest(headOnDisk(filepath.Join(user, "platform.json"), maxScript),
		headOnDisk(filepath.Join(user, "bins", n.name+".json"), maxScript),
		s.packagePin(n.dir, func(p packageFile) string { return p.Volta["node"] }))
}

func (s *survey) corepackChoice(n need) string {
	if pinned := s.packagePin(n.dir, func(p packageFile) string { return p.PackageManager }); pinned != "" {
		pinned, _, _ = strings.Cut(pinned, "+")
		return strings.TrimPrefix(pinned, n.name+"@")
	}
	vars := s.variables(n)
	caches := cmp.Or(vars["XDG_CACHE_HOME"], vars["LOCALAPPDATA"], filepath.Join(vars.home(), ".cache"))
	home := cmp.Or(vars["COREPACK_HOME"], filepath.Join(caches, "node", "corepack"))
	return "corepack " + digest(headOnDisk(filepath.Join(home, "lastKnownGood.json"), maxScript))
}
