package environment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"claude-foundation/internal/host/shell"
)

func (s *survey) tools(ctx context.Context) (map[string]string, error) {
	key := toolsetKey{s.Provider, s.Setup.Shell, strings.Join(s.Setup.Argv, "\x00")}
	if tools, seen := s.toolsets[key]; seen {
		return maps.Clone(tools), nil
	}
	tools := map[string]string{}
	first := map[string]need{}
	needs := s.needs()
	for _, n := range needs {
		identity, err := s.identity(ctx, n)
		if err != nil {
			return nil, err
		}
		// One name can stand for two programs, as with a toolchain pinned for each folder.
		name := n.name
		switch other, taken := first[name]; {
		case !taken:
			first[name] = n
		case identity == tools[name]:
			continue
		case n.dir != other.dir:
			name += " in " + n.dir
		default:
			name += " " + digest(n.key())
		}
		if identity != "" {
			tools[name] = identity
		}
	}
	libraries, err := s.libraries(ctx, needs)
	if err != nil {
		return nil, err
	}
	if libraries != "" {
		tools["python libraries"] = libraries
	}
	s.toolsets[key] = maps.Clone(tools)
	return tools, nil
}

// identity is a need's version or digest, or "" if it is not there.
func (s *survey) identity(ctx context.Context, n need) (string, error) {
	key := n.key()
	if identity, seen := s.identities[key]; seen {
		return identity, nil
	}
	s.identities[key] = "" // for a script that is its own interpreter
	identity, err := s.identify(ctx, n)
	if err != nil {
		delete(s.identities, key)
		return "", err
	}
	s.identities[key] = identity
	return identity, nil
}

func (s *survey) identify(ctx context.Context, n need) (identity string, err error) {
	file := s.find(n)
	switch {
	case !n.probe.IsZero() && n.probeFlag() == "":
		return s.askDeclared(ctx, n)
	case file == "":
		return "", nil
	case s.owns(file):
		identity, err = s.identifyFile(ctx, n, file)
		if identity != "" {
			identity += inProject
		}
		return identity, err
	}
	if m, ok := managerOf(file); ok {
		return s.identifyShim(ctx, n, file, m)
	}
	return s.identifyFile(ctx, n, file)
}

// find gives the file that a need's program stands for, or "".
func (s *survey) find(n need) string {
	vars := s.variables(n)
	program := n.program
	dir := onDisk(s.root, n.dir)
	if home := vars["JAVA_HOME"]; program == "java" && n.toolchain && home != "" {
		program = filepath.Join(home, "bin", "java") // Maven and Gradle prefer it to PATH
	}
	if s.Clean {
		// Relative entries lead into the checkout, whose files are bound anyway.
		isRelative := func(entry string) bool { return !filepath.IsAbs(entry) }
		entries := slices.DeleteFunc(filepath.SplitList(vars["PATH"]), isRelative)
		vars["PATH"] = strings.Join(entries, listSeparator)
		if isRelativePath(program) || len(entries) == 0 && !filepath.IsAbs(program) {
			return ""
		}
	}
	file, err := interp.LookPathDir(dir, expand.ListEnviron("PATH="+vars["PATH"], "PATHEXT="+vars["PATHEXT"]), program)
	if err != nil || program == "" {
		return ""
	}
	return onDisk(dir, file)
}

// identifyFile identifies a program that is no shim.
func (s *survey) identifyFile(ctx context.Context, n need, file string) (string, error) {
	target := resolved(file)
	identity, err := s.version(ctx, n, file, target)
	if err == nil && identity == "" {
		identity, err = s.cache.content(target)
	}
	if err != nil {
		return "", err
	}
	if n.name == "go" {
		return s.goToolchain(n, target, identity), nil
	}
	// The same script is another tool on another interpreter.
	k, _ := lookUp(n.program)
	program := interpreterOf(headOnDisk(target, 256))
	if program == "" || program == k.behind || shell.IsShell(nameOf(program)) {
		return identity, nil
	}
	behind, err := s.identity(ctx, need{program: program, name: nameOf(program), dir: n.dir, declared: n.declared})
	if behind == "" {
		return "", err
	}
	return fmt.Sprintf("%s on %s %s", identity, nameOf(program), strings.TrimSuffix(behind, inProject)), nil
}

// version is what a program or its package says of itself, or "" if nothing.
func (s *survey) version(ctx context.Context, n need, file, target string) (string, error) {
	k, _ := lookUp(n.program)
	flag := cmp.Or(n.probeFlag(), k.versionFlag)
	if n.probe.IsZero() {
		p := packageOf(target)
		if p.Name == "corepack" && n.name != "corepack" {
			return s.corepackChoice(n), nil
		}
		if p.Version != "" {
			return p.Version, nil
		}
		// The project's own script could do anything with the flag.
		relative, err := filepath.Rel(s.root, file)
		if flag == "" || err == nil && s.text(filepath.ToSlash(relative)) != "" {
			return "", nil
		}
	}
	// A script may be a home-made shim, and dotnet selects an SDK by itself.
	var q question
	if interpreter(headOnDisk(target, 256)) != nil || n.name == "dotnet" {
		q = s.selection(n, nil)
	}
	return s.askVersion(ctx, n, q.about(target), file, flag)
}

// packageOf reads the package.json of a program installed by npm, whose entry
// script seldom changes from one version to the next.
func packageOf(file string) packageFile {
	const folder = "/node_modules/"
	file = filepath.ToSlash(file)
	i := strings.LastIndex(file, folder)
	if i < 0 {
		return packageFile{}
	}
	modules := file[:i+len(folder)]
	parts := strings.Split(file[len(modules):], "/")
	name := parts[0]
	if name == ".bin" {
		name = nameOf(file) // pnpm and Windows put a wrapper there, not a link
	} else if name[0] == '@' && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return parsePackage(headOnDisk(modules+name+"/package.json", maxScript))
}
