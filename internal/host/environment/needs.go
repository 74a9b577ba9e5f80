package environment

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/service"
	"claude-foundation/internal/host/shell"
)

// need is a program that a result depends on. The needs follow from the contract
// and the tree alone, so a tool that is absent changes nothing about the others.
type need struct {
	// program is as written, or empty for an external service.
	program string
	name    string
	// dir is the folder that it is called from, in the tree.
	dir      string
	declared contracts.Variables
	probe    contracts.Command
	// toolchain marks a program that another one starts.
	toolchain bool
	// optional marks one that may go unused, or may yet be installed.
	optional bool
}

// needFinder follows commands to the programs behind them.
type needFinder struct {
	*survey
	declared contracts.Variables
	followed map[string]bool
	found    []need
}

func (s *survey) needs() []need {
	p := s.Provider
	t := &needFinder{survey: s, declared: p.Variables, followed: map[string]bool{}}
	dir := path.Clean(p.Dir)
	for _, tool := range p.Tools {
		// With a probe, the name may be a mere label.
		t.add(need{program: tool.Name, dir: dir, probe: tool.Probe, optional: !tool.Probe.IsZero()})
		t.addBehind(tool.Name, dir, true)
	}
	t.command(p.Command, dir)
	t.declared = contracts.Variables{}
	t.command(s.Setup, ".")
	for _, server := range service.Of(p) {
		t.declared = server.Variables
		t.command(server.Command, ".")
		if !server.Probe.IsZero() {
			t.found = append(t.found, need{
				name: "service " + server.Name, dir: ".", declared: t.declared, probe: server.Probe, optional: true,
			})
		}
	}
	return t.found
}

// add keeps the first need of each program in each folder; a declared probe
// identifies its program in every folder.
func (t *needFinder) add(n need) {
	n.name = nameOf(n.program)
	n.declared = t.declared
	for _, earlier := range t.found {
		if earlier.program == n.program && (!earlier.probe.IsZero() || earlier.key() == n.key()) {
			return
		}
	}
	t.found = append(t.found, n)
}

// command follows a command of the contract, whose every program counts.
func (t *needFinder) command(c contracts.Command, dir string) {
	if c.IsZero() {
		return
	}
	values := map[string]string{"HOME": t.inherited.home()}
	maps.Copy(values, t.declared.Env)
	for i, call := range shell.Calls(c, values) {
		program := call.Args[0]
		dir := inTree(dir, call.Dir)
		file := inTree(dir, program)
		if !isRelativePath(program) || t.text(file) == "" && !t.isBuilt(file, i) {
			installable := !t.Setup.IsZero() && (isRelativePath(program) || t.installer(program, dir) != "")
			t.add(need{program: program, dir: dir, optional: installable})
		}
		t.follow(call.Args, dir, false)
	}
}

// isBuilt reports whether the run itself may make the program that is its nth call.
func (t *needFinder) isBuilt(file string, nth int) bool {
	return nth > 0 && !isPackageProgram(file) || covers(t.Provider.Writes, file)
}

// mention follows a call inside the project's own scripts. Only well-known
// programs and the project's packages count there.
func (t *needFinder) mention(args []string, dir string) {
	if _, ok := lookUp(args[0]); ok && !isRelativePath(args[0]) || t.isDependency(args[0], dir) {
		t.add(need{program: args[0], dir: dir, optional: true})
	}
	t.follow(args, dir, true)
}

// follow adds what stands behind one call.
func (t *needFinder) follow(args []string, dir string, optional bool) {
	program, operands := args[0], withoutOptions(args[1:])
	t.addBehind(program, dir, optional)
	if isRelativePath(program) {
		t.script(inTree(dir, program), dir, optional)
		return
	}
	switch name := nameOf(program); {
	case name == "make":
		t.taskFile(args, dir, "GNUmakefile", "makefile", "Makefile")
	case name == "just":
		t.taskFile(args, dir, "justfile", "Justfile", ".justfile")
	case len(operands) == 0:
	case shell.IsShell(name):
		t.shellText(t.text(inTree(dir, operands[0])), dir)
	case name == "npx" || name == "bunx" || strings.HasPrefix(name, "python") && slices.Contains(args, "-m"):
		t.mention(operands, dir)
	case name == "npm" || name == "pnpm" || name == "yarn" || name == "bun":
		t.packageCommand(operands, inTree(dir, optionValue(args, "--prefix", "--dir", "--cwd", "-C")))
	}
}

func (t *needFinder) addBehind(program, dir string, optional bool) {
	k, _ := lookUp(program)
	if k.behind == "" && k.versionFlag == "" {
		k.behind = t.installer(program, dir)
	}
	if k.behind != "" {
		t.add(need{program: k.behind, dir: dir, toolchain: true, optional: optional})
	}
}

// installer names the toolchain whose packages supply a program, if one plainly does.
func (t *needFinder) installer(program, dir string) string {
	k, _ := lookUp(program)
	switch {
	case strings.Contains(program, "venv/"), k.behind == "python3":
		return "python3"
	case strings.Contains(program, "node_modules/"), k.behind == "node", t.isDependency(program, dir):
		return "node"
	}
	return ""
}

func isPackageProgram(file string) bool {
	return strings.Contains(file, "node_modules/") || strings.Contains(file, "venv/")
}

func isRelativePath(program string) bool {
	return strings.Contains(program, "/") && !path.IsAbs(program) && !filepath.IsAbs(program)
}

func inTree(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

func withoutOptions(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" || arg[0] == '-' })
}

// optionValue finds the value of an option that has several spellings.
func optionValue(args []string, spellings ...string) string {
	for i, arg := range args {
		switch name, value, joined := strings.Cut(arg, "="); {
		case !slices.Contains(spellings, name):
		case joined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}

// Binds reports whether a provider's receipts may bind a program without its
// being listed under tools: a command names it, or it is well known.
func Binds(p *contracts.Provider, program string) bool {
	words := slices.Concat(shell.Words(p.Command), shell.Words(p.Contract.Setup))
	for _, server := range service.Of(p) {
		words = append(words, shell.Words(server.Command)...)
	}
	_, known := lookUp(program)
	return known || slices.Contains(words, program)
}
