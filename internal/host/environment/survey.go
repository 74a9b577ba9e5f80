package environment

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
)

// maxScript bounds how much of a script, task file or pin file is read.
const maxScript = 1 << 20

// memory is what a Host has seen since a provider or setup last ran.
type memory struct {
	finished uint64
	views    map[viewKey]*view
}

type viewKey struct {
	files fs.FS
	root  string
	clean bool
}

// view is what has been seen of one tree, shared by all of its providers.
type view struct {
	texts      map[string]string
	identities map[string]string
	// toolsets has each provider's tools, so that they are not worked out again for each one that depends on it.
	toolsets  map[toolsetKey]map[string]string
	outerPins func() []string
	// pinned has the versions that apply in each folder.
	pinned map[string]map[string]string
}

type toolsetKey struct {
	provider    *contracts.Provider
	shell, argv string
}

// survey is one look at the tools of one provider. The Host is locked throughout.
type survey struct {
	*Host
	Request
	*view
	// root is the folder on disk that corresponds to Files.
	root string
}

func (h *Host) survey(r Request) *survey {
	s := &survey{Host: h, Request: r, root: h.workTree}
	for c := r.Provider.Contract; c != nil; c = c.Root {
		if other, ok := c.Repositories[r.Provider.Repository]; ok && path.Clean(other.Path) != "." {
			s.root = onDisk(h.workTree, other.Path)
			s.Files = os.DirFS(s.root)
			break
		}
	}
	if s.Files == nil {
		s.Files = os.DirFS(s.root)
	}
	if now := proc.Finished(); h.memory.views == nil || h.memory.finished != now {
		h.memory = memory{finished: now, views: map[viewKey]*view{}}
	}
	s.view = &view{
		texts: map[string]string{}, identities: map[string]string{}, pinned: map[string]map[string]string{},
		toolsets: map[toolsetKey]map[string]string{}, outerPins: sync.OnceValue(s.findOuterPins),
	}
	if reflect.ValueOf(s.Files).Comparable() {
		key := viewKey{s.Files, s.root, r.Clean}
		s.view = cmp.Or(h.memory.views[key], s.view)
		h.memory.views[key] = s.view
	}
	return s
}

// text is the start of a file of the subject, or "" if there is none.
func (s *survey) text(name string) string {
	text, seen := s.texts[name]
	if !seen {
		text = headOf(s.Files, name, maxScript)
		s.texts[name] = text
	}
	return text
}

func headOf(files fs.FS, name string, limit int64) string {
	// Opening a FIFO would wait for ever.
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := files.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return strings.TrimPrefix(string(text), "\uFEFF")
}

func headOnDisk(file string, limit int64) string {
	return headOf(os.DirFS(filepath.Dir(file)), filepath.Base(file), limit)
}

// variables is what the program of a need is started with.
func (s *survey) variables(n need) variables {
	vars := s.granted(n.declared, s.Clean, nil)
	if s.Clean {
		vars.inCheckout("")
	} else {
		vars["PATH"] = withPackagePrograms(vars["PATH"], s.root, onDisk(s.root, n.dir))
	}
	return vars
}

// key is the same for needs that must get the same answer.
func (n need) key() string {
	return strings.Join([]string{
		n.program, n.dir, strconv.FormatBool(n.toolchain), n.probe.Shell, strings.Join(n.probe.Argv, "\x01"),
		strings.Join(variables(n.declared.Env).list(), "\x01"),
		strings.Join(n.declared.EnvFrom, " "), strings.Join(n.declared.Secrets, " "),
	}, "\x00")
}

// onDisk places a path of the contract, which may be absolute, below dir.
func onDisk(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// upwards lists a folder of the tree and those above it, ending with ".".
func upwards(dir string) []string {
	var folders []string
	for ; fs.ValidPath(dir) && dir != "."; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return append(folders, ".")
}

// nearest reads the file of this name in dir or the closest folder above it.
func nearest(read func(name string) string, dir, name string) string {
	for _, folder := range upwards(dir) {
		if text := read(path.Join(folder, name)); text != "" {
			return text
		}
	}
	return ""
}
