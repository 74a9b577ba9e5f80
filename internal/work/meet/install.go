package meet

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/providers/runner"
)

// wrapperFolder is where the wrappers are, in the home folder.
const wrapperFolder = "bin"

// wrappersFor lists the programs to wrap by a link to this one, and gives the scripts that wrap
// the others. One that is not installed gets no wrapper, since a script may ask whether it is there.
func wrappersFor(path string) (programs []string, scripts map[string]string) {
	scripts = map[string]string{}
	if runtime.GOOS == "windows" {
		return nil, scripts // a wrapper is a symbolic link
	}
	for _, hook := range hooks() {
		for _, program := range hook.Programs {
			found := findProgram(program, filepath.SplitList(path))
			if found == "" {
				continue
			}
			if script := scriptFor(hook, found); script != "" {
				scripts[wrapperFolder+"/"+program] = script
			} else {
				programs = append(programs, program)
			}
		}
	}
	if slices.Contains(programs, "cargo") {
		programs = append(programs, binaryRole, rustdocRole)
	}
	return slices.Compact(slices.Sorted(slices.Values(programs))), scripts
}

func scriptFor(hook runner.Hook, program string) string {
	if hook.Script == nil {
		return ""
	}
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	const longestFirstLine = 256 // as the kernel has it
	line, _, _ := bufio.NewReaderSize(file, longestFirstLine).ReadLine()
	return hook.Script(program, string(line))
}

// Homes remembers the home folders of one proof. The zero value is ready, and it is safe for concurrent use.
type Homes struct{ byPath sync.Map }

// find installs a home folder, unless it has done so for this PATH, and no program has come or gone there since.
func (h *Homes) find(path, scratch string) (string, error) {
	key, now := path, time.Now()
	isReliable := true
	for _, folder := range filepath.SplitList(path) {
		info, _ := stamp.Of(folder) // One that is absent has the zero stamp.
		key += fmt.Sprint(info.Stamp)
		isReliable = isReliable && info.IsReliable(now)
	}
	if home, known := h.byPath.Load(key); known {
		return home.(string), nil
	}
	home, err := install(path, scratch)
	if err == nil && isReliable {
		h.byPath.Store(key, home)
	}
	return home, err
}

// install returns the home folder, which holds the wrappers and the plug-ins.
// It is named by its content, so PATH is the same on every run, and a build that
// depends on PATH stays warm. A user with no cache folder gets one for each run.
func install(path, scratch string) (home string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	programs, scripts := wrappersFor(path)
	content := homeContent{self, programs, scripts}
	for _, hook := range hooks() {
		maps.Copy(content.files, hook.Files)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		home = filepath.Join(cache, "claude-foundation"+runner.Marker, content.digest())
		if content.ensure(home) == nil {
			return home, nil
		}
	}
	home = filepath.Join(scratch+runner.Marker, "home")
	return home, content.ensure(home)
}

type homeContent struct {
	self     string
	programs []string
	files    map[string]string
}

func (c homeContent) digest() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q\n", c.self, c.programs)
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		fmt.Fprintf(sum, "%q %d\n%s", name, len(c.files[name]), c.files[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// ensure writes whatever is missing or damaged. Other proofs may be doing the same.
func (c homeContent) ensure(home string) error {
	for name, text := range c.files {
		path := filepath.Join(home, filepath.FromSlash(name))
		if found, _ := os.ReadFile(path); string(found) == text {
			continue
		}
		err := replace(path, func(draft string) error { return os.WriteFile(draft, []byte(text), 0o700) })
		if err != nil {
			return err
		}
	}
	for _, program := range c.programs {
		path := filepath.Join(home, wrapperFolder, program)
		if target, _ := os.Readlink(path); target == c.self {
			continue
		}
		if err := replace(path, func(draft string) error { return os.Symlink(c.self, draft) }); err != nil {
			return err
		}
	}
	return nil
}

// replace puts a file at path whole or not at all.
func replace(path string, write func(draft string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	draft := filepath.Join(folder, "draft")
	return errors.Join(write(draft), os.Rename(draft, path), os.RemoveAll(folder))
}
