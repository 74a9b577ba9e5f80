package environment

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/files/disk"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/host/shell"
)

// variables maps names to values. An unset variable has no entry.
type variables map[string]string

const listSeparator = string(os.PathListSeparator)

func inherit(environ []string) variables {
	vars := make(variables, len(environ))
	for _, entry := range environ {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			vars[canonical(name)] = value
		}
	}
	// Git puts its own folder first for a hook. There it would hide the user's git.
	if own := vars["GIT_EXEC_PATH"]; own != "" {
		if rest, ok := strings.CutPrefix(vars["PATH"], own+listSeparator); ok {
			vars["PATH"] = rest + listSeparator + own
		}
		if isDefaultSDK(vars["SDKROOT"], own) {
			delete(vars, "SDKROOT")
		}
	}
	return vars
}

// isDefaultSDK recognises the SDKROOT that Apple's /usr/bin/git sets on its way
// to the real git. A hook inherits it, though the user's shell has none.
func isDefaultSDK(sdk, gitExecPath string) bool {
	developer := strings.TrimSuffix(gitExecPath, "/usr/libexec/git-core")
	return sdk == developer+"/SDKs/MacOSX.sdk" || sdk == developer+"/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk"
}

func canonical(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func (vars variables) list() []string {
	list := make([]string, 0, len(vars))
	for name, value := range vars {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

func (vars variables) home() string {
	if runtime.GOOS == "windows" {
		return vars["USERPROFILE"]
	}
	return vars["HOME"]
}

// resultChanging lists the variables known to change results that are set here.
func (vars variables) resultChanging() []string {
	return slices.DeleteFunc(strings.Fields(resultChanging), func(name string) bool {
		_, set := vars[name]
		return !set
	})
}

func (h *Host) source(clean bool) variables {
	if clean {
		return h.inheritedClean()
	}
	return h.inherited
}

// Environ is exactly what a process gets. It runs in dir, inside the tree at
// root. Extra is added unbound, and fills $FOUNDATION_* references in v.Env.
func (h *Host) Environ(v contracts.Variables, root, dir string, clean bool, extra map[string]string) []string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	vars := h.granted(v, clean, extra)
	if clean {
		h.confine(vars, root, dir)
	}
	vars["PATH"] = withPackagePrograms(vars["PATH"], root, dir)
	vars["PWD"] = dir
	return vars.list()
}

// granted is the part of Environ that does not depend on the folder.
func (h *Host) granted(v contracts.Variables, clean bool, extra map[string]string) variables {
	vars := variables{"CI": "true", "LANG": "C.UTF-8"}
	if runtime.GOOS == "darwin" {
		vars["LANG"] = "en_US.UTF-8"
	}
	source := h.source(clean)
	for name, value := range source {
		if treatmentOf(name) != withheld {
			vars[name] = value
		}
	}
	for _, name := range slices.Concat(v.EnvFrom, v.Secrets) {
		if value, set := source[canonical(name)]; set {
			vars[canonical(name)] = value
		}
	}
	for name, value := range v.Env {
		vars[canonical(name)] = shell.Expand(value, extra)
	}
	if flags, declared := v.Env["GOFLAGS"]; !declared || flags != "" && !strings.Contains(flags, "-count") {
		vars["GOFLAGS"] = h.uncachedGoFlags(vars["GOFLAGS"])
	}
	maps.Copy(vars, extra)
	delete(vars, SigningKeyVariable)
	return vars
}

// withPackagePrograms puts each node_modules/.bin from dir up to root first, as npm does.
func withPackagePrograms(path, root, dir string) string {
	var entries []string
	for root = filepath.Clean(root); within(root, dir); dir = filepath.Dir(dir) {
		if bin := filepath.Join(dir, "node_modules", ".bin"); disk.Resolves(bin) {
			entries = append(entries, bin)
		}
		if dir == root {
			break
		}
	}
	return strings.Join(append(entries, filepath.SplitList(path)...), listSeparator)
}

// boundVariables digests what the provider and its services inherit and may
// depend on. The values in env are part of the definition, and bound there.
func (h *Host) boundVariables(r Request) (map[string]string, error) {
	declared := []contracts.Variables{r.Provider.Variables}
	for _, s := range service.Of(r.Provider) {
		declared = append(declared, s.Variables)
	}
	digests := map[string]string{}
	private := map[string]string{}
	for _, v := range declared {
		for _, name := range slices.Concat(h.resultChanging(), v.EnvFrom) {
			value, set := h.source(r.Clean)[canonical(name)]
			_, replaced := v.Env[name]
			switch {
			case !set || replaced || name == SigningKeyVariable || slices.Contains(v.Secrets, name):
			case slices.Contains(v.EnvFrom, name):
				private[name] = value
			default:
				digests[name] = salted(r.Salt, name, value)
			}
		}
	}
	for name, value := range private {
		digest, err := h.privateDigest(r.Salt, name, value)
		if err != nil {
			return nil, err
		}
		digests[name] = digest
	}
	for name, value := range h.goSettings() {
		if treatments()[name] == bound {
			digests["go env "+name] = salted(r.Salt, name, value)
		}
	}
	return digests, nil
}
