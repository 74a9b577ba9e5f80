package environment

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/host/proc"
)

// Host is this machine, for the length of one command of the tool: it looks at
// a program once, and again whenever a provider or setup has run since. It is
// safe for concurrent use.
type Host struct {
	workTree string
	// realWorkTree is workTree with its symbolic links resolved.
	realWorkTree func() string
	// inherited and inheritedClean are the variables as a process in the work
	// tree and in the separate checkout may see them.
	inherited         variables
	inheritedClean    func() variables
	resultChanging    func() []string
	goSettings        func() map[string]string
	sharesCargoBuilds func() bool
	checkouts         checkouts
	digestKey         func() (string, error)
	tracked           trackedWords

	mu     sync.Mutex
	memory memory
	cache  cache
	probes proc.Pool
}

// NewHost reads nothing yet. With an empty cacheDir, no probe outlasts the Host.
func NewHost(environ []string, workTree, cacheDir string) *Host {
	h := &Host{workTree: workTree, inherited: inherit(environ), cache: newCache(cacheDir)}
	h.realWorkTree = sync.OnceValue(func() string { return resolved(workTree) })
	h.inheritedClean = sync.OnceValue(h.forCheckouts)
	h.sharesCargoBuilds = sync.OnceValue(h.findsCargoSharing)
	h.resultChanging = sync.OnceValue(h.inherited.resultChanging)
	h.goSettings = sync.OnceValue(func() map[string]string { return readGoSettings(goSettingsFile(h.inherited)) })
	h.digestKey = sync.OnceValues(h.loadDigestKey)
	return h
}

// Close saves what the probes found. A cache that cannot be written only costs
// time, and is no error.
func (h *Host) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.probes.Close()
	h.cache.save()
	return nil
}

// Request asks about the environment of one provider.
type Request struct {
	// Provider's services are found through its Contract.
	Provider *contracts.Provider
	// Dependencies run here before it. What shapes their output shapes its result too.
	Dependencies []*contracts.Provider
	Setup        contracts.Command
	// Files is the subject's tree. Its pin files decide, whatever is on disk.
	Files fs.FS
	// Submodules are the paths of those that the provider binds.
	Submodules []string
	// Clean asks about a run in the separate checkout, which need not exist.
	Clean bool
	Salt  string
}

// Describe says what a run of the provider would depend on, here and now.
func (h *Host) Describe(ctx context.Context, r Request) (Environment, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	all, err := h.describe(ctx, r)
	if err != nil {
		return Environment{}, err
	}
	for _, path := range r.Submodules {
		if h.workTree != "" && !disk.Resolves(onDisk(h.workTree, path+"/.git")) {
			all.Uncloned = union(all.Uncloned, map[string]string{path: "empty"})
		}
	}
	for _, dependency := range r.Dependencies {
		r.Provider = dependency
		e, err := h.describe(ctx, r)
		if err != nil {
			return Environment{}, err
		}
		all.Tools = union(all.Tools, e.Tools)
		all.Variables = union(all.Variables, e.Variables)
		all.LocalInputs = union(all.LocalInputs, e.LocalInputs)
	}
	return all, nil
}

// union adds to own, and keeps the provider's entry where a dependency has one of the same name.
func union(own, more map[string]string) map[string]string {
	if own == nil {
		own = map[string]string{}
	}
	for name, value := range more {
		if _, has := own[name]; !has {
			own[name] = value
		}
	}
	return own
}

func (h *Host) describe(ctx context.Context, r Request) (Environment, error) {
	s := h.survey(r)
	tools, err := s.tools(ctx)
	if err != nil {
		return Environment{}, err
	}
	localInputs, err := h.localInputs(r)
	if err != nil {
		return Environment{}, err
	}
	bound, err := h.boundVariables(r)
	if err != nil {
		return Environment{}, err
	}
	return Environment{
		OS: runtime.GOOS, Arch: runtime.GOARCH,
		Tools: tools, Variables: bound, LocalInputs: localInputs, pins: s.pinsFor(tools),
	}, nil
}

// Missing lists the programs that the provider needs and that are not there,
// leaving out those that setup or the command itself may yet create.
func (h *Host) Missing(r Request) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.survey(r)
	var missing []string
	for _, n := range s.needs() {
		if !n.optional && s.find(n) == "" && !slices.Contains(missing, n.program) {
			missing = append(missing, n.program)
		}
	}
	return missing
}

// owns reports whether a path is inside the work tree.
func (h *Host) owns(path string) bool {
	return within(h.workTree, path) || within(h.realWorkTree(), path)
}

func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == filepath.Separator)
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// salted hides a value, and lets equal values be recognised.
func salted(salt, name, value string) string {
	mac := hmac.New(sha256.New, []byte(salt))
	fmt.Fprintf(mac, "%q %s", name, value)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d %s", len(part), part)
	}
	return "sha256:" + hex.EncodeToString(hash.Sum(nil)[:12])
}
