package ecosystem

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"claude-foundation/contracts"
)

// nodePackage is one package.json, and the package manager that runs its scripts.
type nodePackage struct {
	manifest
	dir, manager string
}

func (d *detector) node() error {
	for _, dir := range d.projects("package.json") {
		if err := d.nodeProject(dir); err != nil {
			return err
		}
	}
	return nil
}

func (d *detector) nodeProject(dir string) error {
	m, err := readManifest(d.Files, dir)
	if err != nil {
		return err
	}
	manager, install := d.packageManager(dir, m)
	root := nodePackage{m, dir, manager}
	members, err := d.members(root)
	if err != nil {
		return err
	}
	first, dependencies := len(d.Providers), dependenciesOf(members)
	for _, member := range members {
		from := len(d.Providers)
		d.nodeTests(member, true)
		d.nodeChecks(member)
		for _, p := range d.Providers[from:] {
			p.Inputs = dependencies.inputs(member.dir)
		}
	}
	// A workspace's own test script mostly just calls its packages'.
	d.nodeTests(root, !slices.ContainsFunc(d.Providers[first:], isTest))
	d.nodeChecks(root)
	if added := d.Providers[first:]; len(added) > 0 && len(m.Dependencies)+len(m.DevDependencies)+len(members) > 0 {
		d.setup(dir, install)
		// One provider's writes hold for all; a linter's may come to be commented out.
		keeper := added[max(slices.IndexFunc(added, isTest), 0)]
		keeper.Writes = append(keeper.Writes, unignored(d.Files, dir, "**/node_modules")...)
	}
	return nil
}

func isTest(p *contracts.Provider) bool { return p.Capability == contracts.Test }

func (d *detector) members(root nodePackage) (members []nodePackage, err error) {
	patterns, err := d.memberPatterns(root.dir, root.manifest)
	if err != nil {
		return nil, err
	}
	for _, dir := range d.named["package.json"] {
		listed := false
		for _, pattern := range patterns {
			pattern, excluded := strings.CutPrefix(pattern, "!")
			if matched, _ := doublestar.Match(path.Join(literal(root.dir), pattern), dir); matched {
				listed = !excluded
			}
		}
		if listed && dir != root.dir {
			m, err := readManifest(d.Files, dir)
			if err != nil {
				return nil, err
			}
			members = append(members, nodePackage{m, dir, root.manager})
		}
	}
	return members, nil
}

func dependenciesOf(members []nodePackage) graph {
	g := graph{}
	for _, member := range members {
		g[member.dir] = nil
		for _, other := range members {
			if member.needs(other.Name) {
				g[member.dir] = append(g[member.dir], other.dir)
			}
		}
	}
	return g
}

// nodeTests prefers a script whose runner it knows. Only if guess is set does it
// settle for another script, or for a runner that no script calls.
func (d *detector) nodeTests(n nodePackage, guess bool) {
	if n.needs("@playwright/test") && d.has(n.dir, "playwright.config.*") {
		d.add("playwright", n.dir, &contracts.Provider{
			Execution: contracts.Execution{Command: contracts.Command{Argv: []string{"playwright", "test"}}, Writes: unignored(d.Files, n.dir, "test-results", "playwright-report")},
			Criteria:  contracts.Criteria{Capability: contracts.Browser},
		})
	}
	for _, script := range []string{"test", "test:unit", "unit"} {
		if p := Tests(d.Files, n.dir, n.manager+" run "+script); p.Report != "" {
			d.add("test", n.dir, p)
			return
		}
	}
	if command := d.guessedTests(n); guess && command != "" {
		d.add("test", n.dir, Tests(d.Files, n.dir, command))
	}
}

func (d *detector) guessedTests(n nodePackage) string {
	script := n.Scripts["test"]
	placeholder := strings.HasPrefix(script, "echo ") && !strings.Contains(strings.ReplaceAll(script, "&& exit", ""), "&&")
	if script != "" && !placeholder && !strings.HasPrefix(script, "playwright test") {
		return n.manager + " --silent run test"
	}
	candidates := slices.DeleteFunc(slices.Clone(d.paths), func(name string) bool {
		return !within(name, n.dir) || !strings.Contains(name, "test") && !strings.Contains(name, "spec")
	})
	for _, runner := range []string{"vitest", "jest", "mocha"} {
		if n.needs(runner) && len(candidates) > 0 {
			return runner
		}
	}
	if slices.ContainsFunc(candidates, func(name string) bool { return strings.Contains(read(d.Files, name), "node:test") }) {
		return "node --test"
	}
	return ""
}

func (d *detector) nodeChecks(n nodePackage) {
	if lint := n.Scripts["lint"]; strings.Contains(lint, "eslint") && !strings.Contains(lint, "--fix") && !strings.Contains(lint, "--write") {
		p := d.add("eslint", n.dir, check(n.manager+" run lint"))
		if strings.Contains(lint, "--cache") {
			p.Writes = unignored(d.Files, n.dir, ".eslintcache")
		}
	} else if n.needs("eslint") && d.has(n.dir, "eslint.config.*", ".eslintrc*") {
		d.add("eslint", n.dir, check("eslint ."))
	}
	config := d.text(n.dir, "tsconfig.json")
	script := slices.IndexFunc(typeScripts, func(name string) bool { return n.Scripts[name] != "" })
	switch {
	case script >= 0:
		d.add("tsc", n.dir, check(n.manager+" run "+typeScripts[script])).Writes = unignored(d.Files, n.dir, "**/*.tsbuildinfo")
	// With references, tsc --noEmit passes without looking at the referenced projects.
	case config != "" && n.needs("typescript") && !strings.Contains(config, `"references"`):
		d.add("tsc", n.dir, check("tsc --noEmit")).Writes = unignored(d.Files, n.dir, "**/*.tsbuildinfo")
	}
}

var typeScripts = []string{"typecheck", "type-check", "check-types"}
