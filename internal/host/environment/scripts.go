package environment

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/shell"
)

// script follows a program of the tree through its #! line.
func (t *needFinder) script(file, dir string, optional bool) {
	text := t.text(file)
	program := interpreterOf(text)
	if program != "" {
		t.add(need{program: program, dir: dir, optional: optional})
		t.addBehind(program, dir, optional)
	}
	if program == "" || shell.IsShell(nameOf(program)) {
		t.shellText(text, dir)
	}
}

// interpreterOf is the program that a script's #! line ends up starting, if any.
func interpreterOf(script string) string {
	calls := shell.Calls(contracts.Command{Argv: interpreter(script)}, nil)
	if len(calls) == 0 {
		return ""
	}
	return calls[len(calls)-1].Args[0]
}

func (t *needFinder) shellText(text, dir string) {
	if text == "" || !t.firstVisit(text) {
		return
	}
	for _, call := range shell.Calls(contracts.Command{Shell: text}, nil) {
		t.mention(call.Args, inTree(dir, call.Dir))
	}
}

// firstVisit keeps scripts that call each other from being followed for ever.
func (t *needFinder) firstVisit(text string) bool {
	first := !t.followed[text]
	t.followed[text] = true
	return first
}

// taskFile follows a Makefile or justfile. Their languages hide which recipe
// runs what, so every well-known program that a line mentions counts.
func (t *needFinder) taskFile(args []string, dir string, names ...string) {
	dir = inTree(dir, optionValue(args, "-C", "--directory"))
	if name := optionValue(args, "-f", "--file", "--justfile"); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		text := t.text(inTree(dir, name))
		if !t.firstVisit(text) {
			continue
		}
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n@;&|()=`'\"", r) })
			for i, word := range words {
				_, isKnown := lookUp(word)
				if isKnown && !strings.Contains(word, "/") || strings.HasPrefix(word, "./") && t.isScript(inTree(dir, word)) {
					t.mention(words[i:], dir)
				}
			}
		}
	}
}

func (t *needFinder) isScript(file string) bool { return strings.HasPrefix(t.text(file), "#!") }

// packageFile is what matters here of a package.json.
type packageFile struct {
	Name, Version   string
	Scripts         map[string]string
	Dependencies    map[string]json.RawMessage
	DevDependencies map[string]json.RawMessage
	PackageManager  string
	Volta           map[string]string
}

// parsePackage keeps what it can: the package manager will report the rest.
func parsePackage(text string) (p packageFile) {
	_ = json.Unmarshal([]byte(text), &p)
	return p
}

// packageCommand follows `npm test`, `yarn run lint`, `pnpm exec vitest` and the like.
func (t *needFinder) packageCommand(operands []string, dir string) {
	exec := slices.IndexFunc(operands, func(word string) bool { return word == "exec" || word == "dlx" })
	if exec >= 0 && exec+1 < len(operands) {
		t.mention(operands[exec+1:], dir)
		return
	}
	scripts := parsePackage(nearest(t.text, dir, "package.json")).Scripts
	for i, name := range operands {
		if script, ok := scripts[name]; ok {
			t.shellText(scripts["pre"+name]+"\n"+script+"\n"+scripts["post"+name], dir)
			return
		}
		if t.isDependency(name, dir) {
			t.mention(operands[i:], dir)
			return
		}
	}
}

// isDependency reports whether a package.json at or above dir installs a package of this name.
func (t *needFinder) isDependency(name, dir string) bool {
	return slices.ContainsFunc(upwards(dir), func(folder string) bool {
		text := t.text(path.Join(folder, "package.json"))
		if !strings.Contains(text, `"`+name+`"`) {
			return false
		}
		p := parsePackage(text)
		return p.Dependencies[name] != nil || p.DevDependencies[name] != nil
	})
}
