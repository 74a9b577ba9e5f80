package environment

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// checkoutMark stands for a checkout's folder in inherited values, so that their digests hold no path.
const checkoutMark = "<checkout>"

// workTreeOnly are the variables that would lead a run in a checkout to the user's own
// environment, or to what other trees have built.
const workTreeOnly = `VIRTUAL_ENV CARGO_TARGET_DIR`

// checkouts are those that commands are started in.
type checkouts struct {
	mu        sync.Mutex
	stateDirs map[string]string // by the checkout's folder
}

// UseCheckout makes a checkout known to Environ. Its helper files go in stateDir.
// Python's imports from any of the work trees are taken from the checkout.
func (h *Host) UseCheckout(dir, stateDir string, workTrees []string) error {
	h.checkouts.mu.Lock()
	defer h.checkouts.mu.Unlock()
	if h.checkouts.stateDirs == nil {
		h.checkouts.stateDirs = map[string]string{}
	}
	h.checkouts.stateDirs[dir] = stateDir
	return writeRedirector(stateDir, dir, workTrees)
}

// around finds the checkout that a folder lies in. One that is not known is taken to start there, and has no stateDir.
func (c *checkouts) around(folder string) (dir, stateDir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for dir, stateDir := range c.stateDirs {
		if within(dir, folder) {
			return dir, stateDir
		}
	}
	return folder, ""
}

// forCheckouts is the inherited variables, with each path into the work tree leading into checkoutMark.
func (h *Host) forCheckouts() variables {
	vars := maps.Clone(h.inherited)
	for name := range strings.FieldsSeq(workTreeOnly) {
		delete(vars, name)
	}
	for name := range strings.FieldsSeq(searchPaths) {
		if entries := filepath.SplitList(vars[name]); len(entries) > 0 {
			for i, entry := range entries {
				entries[i] = h.marked(entry)
			}
			vars[name] = strings.Join(entries, listSeparator)
		}
	}
	// A workspace file from elsewhere names the work tree's modules.
	if filepath.IsAbs(vars["GOWORK"]) {
		delete(vars, "GOWORK")
	}
	return vars
}

func (h *Host) marked(entry string) string {
	if !filepath.IsAbs(entry) {
		return entry
	}
	if clean := filepath.Clean(entry); within(h.workTree, clean) {
		return checkoutMark + clean[len(h.workTree):]
	}
	if target := resolved(entry); within(h.realWorkTree(), target) {
		return checkoutMark + target[len(h.realWorkTree()):]
	}
	return entry
}

// inCheckout fills in checkoutMark. With no folder, as for a probe, it drops the entries that have it.
func (vars variables) inCheckout(dir string) {
	for name := range strings.FieldsSeq(searchPaths) {
		if !strings.Contains(vars[name], checkoutMark) {
			continue
		}
		entries := slices.DeleteFunc(filepath.SplitList(vars[name]), func(entry string) bool {
			return dir == "" && strings.HasPrefix(entry, checkoutMark)
		})
		vars[name] = strings.ReplaceAll(strings.Join(entries, listSeparator), checkoutMark, dir)
		if len(entries) == 0 {
			delete(vars, name)
		}
	}
}

// confine makes the tools of a run keep what they install and build in its checkout.
func (h *Host) confine(vars variables, root, dir string) {
	top, stateDir := h.checkouts.around(root)
	vars.inCheckout(top)
	if stateDir == "" {
		return
	}
	confinePython(vars, top, dir, stateDir)
	if h.sharesCargoBuilds() {
		vars["CARGO_TARGET_DIR"] = cmp.Or(vars["CARGO_TARGET_DIR"], filepath.Join(top, "target"))
		vars["CARGO_BUILD_BUILD_DIR"] = vars["CARGO_TARGET_DIR"]
	}
}

// findsCargoSharing reports whether Cargo's own settings may name one build folder for all projects.
func (h *Host) findsCargoSharing() bool {
	home := cmp.Or(h.inherited["CARGO_HOME"], filepath.Join(h.inherited.home(), ".cargo"))
	return slices.ContainsFunc([]string{"config.toml", "config"}, func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(home, name))
		return strings.Contains(string(text), "target-dir") || strings.Contains(string(text), "build-dir")
	})
}
