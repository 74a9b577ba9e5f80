package git

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/sorted"
)

// Setting is one value of git's configuration. The section and name in Key are in lower case.
type Setting struct{ Key, Value string }

// Settings is git's configuration, in the order it is read: the last value of a key wins.
type Settings []Setting

// Get returns the value of key, or "".
func (s Settings) Get(key string) string {
	value, _ := s.lookup(key)
	return value
}

// Bool returns the value of key as git reads a boolean, or unset.
func (s Settings) Bool(key string, unset bool) bool {
	value, ok := s.lookup(key)
	if !ok {
		return unset
	}
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

func (s Settings) lookup(key string) (string, bool) {
	if first, last := strings.Index(key, "."), strings.LastIndex(key, "."); first >= 0 {
		key = strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
	}
	for _, setting := range slices.Backward(s) {
		if setting.Key == key {
			return setting.Value, true
		}
	}
	return "", false
}

// Config returns the value of a setting, or "".
func (r *Repo) Config(key string) string {
	settings, _ := r.Settings() // Open has reported a configuration that git cannot read
	return settings.Get(key)
}

// Settings returns the whole configuration as it is now.
func (r *Repo) Settings() (Settings, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.refreshConfig(); err != nil {
		return nil, err
	}
	settings, _ := parseConfig(r.memo.config.listing)
	return settings, nil
}

// UserFile returns the path of the user's own "ignore" or "attributes" file,
// given the value of the setting that may name another.
func (r *Repo) UserFile(name, setting string) string {
	if setting != "" {
		return r.expand(r.root(), setting)
	}
	return filepath.Join(cmp.Or(getenv(r.env, "XDG_CONFIG_HOME"), r.expand("", "~/.config")), "git", name)
}

// expand finds the file that a path in a setting names. It leaves ".." for the system
// to follow, since the folder before it may be a symbolic link.
func (r *Repo) expand(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		dir, path = cmp.Or(getenv(r.env, "HOME"), getenv(r.env, "USERPROFILE")), rest
	} else if strings.HasPrefix(path, "~") || strings.HasPrefix(path, "%(prefix)/") {
		// Only git knows another user's home, and where it is installed.
		expanded, _ := r.Run("-c", "expand.path="+path, "config", "--type=path", "expand.path")
		path = cmp.Or(expanded, path)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + filepath.FromSlash(path)
}

// config is git's listing of its configuration, with the files that decide it.
// They are few and small, so they are compared by content.
type config struct {
	listing string
	files   []string
	digest  string
}

func (c config) current() bool { return c.digest != "" && c.digest == DigestFiles(c.files) }

// DigestFiles returns a digest of some small files, any of which may be absent.
func DigestFiles(paths []string) string {
	h := sha256.New()
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		fmt.Fprintf(h, "%d\n%s", len(content), content)
	}
	return string(h.Sum(nil))
}

// refreshConfig lists the configuration again if it has changed. The digest
// must be older than the listing, so a listing that names new files is repeated.
func (r *Repo) refreshConfig() error {
	if r.checked || r.memo.config.current() {
		return nil
	}
	files := r.configFiles("")
	for {
		digest := DigestFiles(files)
		listing, err := r.Run("config", "--list", "--show-origin", "-z")
		if err != nil {
			return err
		}
		named := r.configFiles(listing)
		if slices.Equal(named, files) {
			r.memo = memo{location: r.memo.location, config: config{listing, files, digest}, unsaved: true}
			return nil
		}
		files = named
	}
}

// configFiles lists the files that git read for a listing, or would have if they existed.
func (r *Repo) configFiles(listing string) []string {
	files := []string{
		filepath.Join(r.CommonDir, "config"),
		filepath.Join(r.GitDir, "config.worktree"),
		cmp.Or(getenv(r.env, "GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(getenv(r.env, "GIT_CONFIG_GLOBAL"), r.expand("", "~/.gitconfig")),
		r.UserFile("config", ""),
		filepath.Join(r.GitDir, "commondir"),
	}
	// A git that is not installed in /usr has its system file beside it.
	if program, err := exec.LookPath("git"); err == nil {
		files = append(files, filepath.Join(program, "..", "..", "etc", "gitconfig"))
	}
	settings, origins := parseConfig(listing)
	for i, setting := range settings {
		origin, isFile := strings.CutPrefix(origins[i], "file:")
		origin = r.expand(r.root(), origin)
		if isFile {
			files = append(files, origin)
		}
		if strings.HasPrefix(setting.Key, "include") && strings.HasSuffix(setting.Key, ".path") {
			folder, _ := filepath.Split(origin)
			files = append(files, r.expand(folder, setting.Value))
		}
		if strings.HasPrefix(setting.Key, "includeif.onbranch:") {
			files = append(files, filepath.Join(r.GitDir, "HEAD"), filepath.Join(r.GitDir, "reftable", "tables.list"))
		}
	}
	return sorted.Set(files)
}

func parseConfig(listing string) (settings Settings, origins []string) {
	for fields := strings.Split(listing, "\x00"); len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, Setting{key, value})
		origins = append(origins, fields[0])
	}
	return settings, origins
}
