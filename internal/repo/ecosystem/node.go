package ecosystem

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
)

// nodePackage is one package.json, and how its dependencies are installed.
type nodePackage struct {
	project
	suite.Package
	manager string
	// install is empty if there is nothing to install. It runs in the root of the workspace.
	install []string
}

func openPackage(p project) nodePackage {
	n := nodePackage{project: p}
	n.Package, _ = suite.ReadPackage(p.Files, p.dir) // one that cannot be read has no scripts
	if root, listed := workspaceOf(p); listed {
		n.manager, n.install = root.manager, root.install
		return n
	}
	manager, install, isLocked := n.packageManager()
	n.manager = manager
	if isLocked || len(n.Dependencies)+len(n.DevDependencies)+len(n.memberPatterns()) > 0 {
		n.install = []string{p.inFolder(install)}
	}
	return n
}

// workspaceOf finds the package above p that lists it as a member.
func workspaceOf(p project) (root nodePackage, listed bool) {
	for dir := p.dir; dir != "." && !listed; {
		dir = path.Dir(dir)
		if outer := (project{p.Source, dir}); outer.has("package.json", "pnpm-workspace.yaml") {
			root = openPackage(outer)
			listed = root.lists(p.dir)
		}
	}
	return root, listed
}

func (n nodePackage) lists(dir string) (listed bool) {
	for _, pattern := range n.memberPatterns() {
		pattern, excluded := strings.CutPrefix(pattern, "!")
		if matched, _ := doublestar.Match(path.Join(tree.Literal(n.dir), pattern), dir); matched {
			listed = !excluded
		}
	}
	return listed && dir != n.dir
}

// memberPatterns lists the workspace's packages. The package manager reports a list that cannot be read.
func (n nodePackage) memberPatterns() []string {
	var listed struct{ Packages []string }
	_ = yaml.Unmarshal([]byte(n.text("pnpm-workspace.yaml")), &listed)
	if listed.Packages == nil && json.Unmarshal(n.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(n.Workspaces, &listed)
	}
	return listed.Packages
}

// members are the workspace's packages.
func (n nodePackage) members() (members []nodePackage) {
	for _, manifest := range n.find("package.json") {
		if dir := path.Dir(manifest); n.lists(dir) {
			members = append(members, openPackage(project{n.Source, dir}))
		}
	}
	return members
}

// packageManager returns its name and its install command. With a lockfile, that installs what it says or fails.
func (n nodePackage) packageManager() (name, install string, isLocked bool) {
	declared, _, _ := strings.Cut(n.PackageManager, "@")
	switch {
	case n.has("pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile", true
	case declared == "pnpm" || n.has("pnpm-workspace.yaml"):
		return "pnpm", "pnpm install --no-lockfile", false
	case n.has("yarn.lock") && n.has(".yarnrc.yml"):
		return "yarn", "yarn install --immutable", true
	case n.has("yarn.lock") && declared != "npm":
		return "yarn", "yarn install --frozen-lockfile", true
	case n.has("package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci --no-audit --no-fund", true
	case n.has("bun.lock", "bun.lockb"):
		return "bun", "bun install --frozen-lockfile", true
	case declared == "bun" || n.has("bunfig.toml"):
		return "bun", "bun install --no-save", false
	}
	return "npm", "npm install --no-package-lock --no-audit --no-fund", false
}

// testScript is the name of the script that runs the tests, or empty.
func (n nodePackage) testScript() string {
	for _, name := range []string{"test", "test:unit", "unit"} {
		script := n.Scripts[name]
		goesOn := strings.Contains(strings.ReplaceAll(script, "&& exit", ""), "&&")
		placeholder := strings.HasPrefix(script, "echo ") && !goesOn
		if script != "" && !placeholder && !strings.HasPrefix(script, "playwright test") {
			return name
		}
	}
	return ""
}

func nodeTests(p project) *Candidate {
	n := openPackage(p)
	script := n.testScript()
	command := n.manager + " run " + script
	switch {
	case script == "":
		command = cmp.Or(n.workspaceTests(), n.unscriptedTests())
	case script == "test" && n.manager != "bun": // bun test is Bun's own runner
		command = n.manager + " test"
	}
	if command == "" {
		return nil
	}
	c := p.tests("test", command)
	c.Setup = n.install

	// A runner that is not met needs a flag to report. Flags after the script's name reach only its last command.
	separator := ""
	if script != "" && n.manager == "npm" {
		separator = "-- "
	}
	steps := strings.Split(cmp.Or(n.Scripts[script], command), "&&")
	switch last := " " + steps[len(steps)-1] + " "; {
	case strings.Contains(last, " bun test "):
		c.reportingTo(separator+"--reporter=junit --reporter-outfile=", "bun.xml")
	case strings.Contains(last, " deno test "):
		c.reportingTo(separator+"--junit-path=", "deno.xml")
	case strings.Contains(last, " ava ") && !strings.Contains(last, "|"):
		c.Command.Shell += " " + separator + "--tap"
		c.ReportFormat = contracts.FormatTAP
	}
	return c
}

// workspaceTests runs the test script of each member that has one.
func (n nodePackage) workspaceTests() string {
	switch {
	case !slices.ContainsFunc(n.members(), func(member nodePackage) bool { return member.testScript() == "test" }):
		return ""
	case n.manager == "pnpm":
		return "pnpm -r test"
	case n.manager == "bun":
		return ""
	case n.has(".yarnrc.yml"):
		return "yarn workspaces foreach --all run test"
	}
	return "npm test --workspaces --if-present" // Yarn 1 fails at a member that has no such script
}

// unscriptedTests calls a runner that no script does.
func (n nodePackage) unscriptedTests() string {
	files := n.find("*test*.*[jt]s*", "*spec*.*[jt]s*")
	switch {
	case len(files) == 0 && !n.has("test", "tests", "__tests__"):
		return ""
	case n.manager == "bun":
		return "bun test"
	case n.Needs("vitest"):
		return "vitest run"
	case n.Needs("jest"):
		return "jest"
	case n.Needs("mocha"):
		return "mocha"
	case slices.ContainsFunc(files, n.matches(regexp.MustCompile("node:test"))):
		return "node --test"
	}
	return ""
}

func nodeChecks(p project) (checks []*Candidate) {
	n := openPackage(p)
	add := func(capability contracts.Capability, tool, command string) {
		c := p.provider(capability, tool, command)
		c.Setup = n.install
		checks = append(checks, c)
	}
	if n.Needs("@playwright/test") && n.has("playwright.config.*") {
		add(contracts.Browser, "playwright", "playwright test")
	}
	lint := n.Scripts["lint"]
	switch {
	case strings.Contains(lint, "eslint") && !strings.Contains(lint, "--fix") && !strings.Contains(lint, "--write"):
		add(contracts.StaticAnalysis, "eslint", n.manager+" run lint")
	case n.Needs("eslint") && n.has("eslint.config.*", ".eslintrc*"):
		add(contracts.StaticAnalysis, "eslint", "eslint .")
	}
	config := n.text("tsconfig.json")
	scripts := []string{"typecheck", "type-check", "check-types"}
	script := slices.IndexFunc(scripts, func(name string) bool { return n.Scripts[name] != "" })
	switch {
	case script >= 0:
		add(contracts.StaticAnalysis, "tsc", n.manager+" run "+scripts[script])
	// With references, tsc --noEmit passes without looking at the referenced projects.
	case config != "" && n.Needs("typescript") && !strings.Contains(config, `"references"`):
		add(contracts.StaticAnalysis, "tsc", "tsc --noEmit")
	}
	return checks
}
