package unrun

import (
	"fmt"
	"io/fs"
	"strings"

	"gopkg.in/yaml.v3"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/repo/ecosystem"
	"claude-foundation/internal/repo/packet"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
)

// Code marks the findings about tests that did not run.
const Code = "tests-not-run"

// mostNamed is how many folders a message names, and how many inherited gaps get a notice each.
const mostNamed = 3

// Findings words the gaps. A new one blocks, and the others are notices.
func Findings(files fs.FS, gaps []Gap) (findings contracts.Findings) {
	var notices int
	var others []string
	for _, g := range gaps {
		if !g.New {
			notices++
		}
		if g.New || notices <= mostNamed {
			findings = append(findings, g.finding(files))
		} else {
			others = append(others, g.Paths...)
		}
	}
	if len(others) > 0 {
		findings = append(findings, contracts.Finding{
			Level: contracts.Notice, Code: Code, Message: "nor does any run the tests in " + gate.Few(others, 10),
		})
	}
	return findings
}

func (g Gap) finding(files fs.FS) contracts.Finding {
	f := contracts.Finding{
		Level: contracts.Notice, Code: Code, Place: contracts.Place{Path: g.Manifest},
		Message: "no provider runs the tests in " + gate.Few(g.Paths, mostNamed),
		Next:    g.wiring(files) + "; or leave them out with `untested: " + flow(literals(g.Paths)) + "`",
	}
	if g.New {
		digest := receipt.Sum("unrun/1", g.Kind, g.Dirs)[:32]
		f.Level, f.Digest = contracts.Error, string(digest)
		f.Message += ", which this change brings"
		f.Next += "; or, for now, " + gate.WaiveFinding(digest)
	}
	return f
}

// wiring is the edit that gives the gap a provider.
func (g Gap) wiring(files fs.FS) string {
	c := ecosystem.TestsOf(files, g.Kind, g.Project())
	if c == nil {
		return "give " + g.Manifest + " a test script, and have a provider call it"
	}
	if g.Kind == suite.Go && g.Partial {
		argv := []string{"go", "test"}
		for _, dir := range g.Dirs {
			argv = append(argv, strings.TrimSuffix("./"+strings.TrimPrefix(strings.TrimPrefix(dir, c.Dir), "/"), "/."))
		}
		c.Name = "test-" + g.Dirs[0]
		c.Command.Shell = contracts.Quote(argv...)
	}
	fields := []string{"capability: test"}
	for _, field := range [][2]string{
		{"dir", c.Dir}, {"command", c.Command.Shell}, {"report", c.Report}, {"reportFormat", string(c.ReportFormat)},
	} {
		if field[1] != "" {
			fields = append(fields, field[0]+": "+flow(field[1]))
		}
	}
	if c.Env != nil {
		fields = append(fields, "env: "+flow(c.Env))
	}
	edit := fmt.Sprintf("in %s, add the provider `%s: {%s}`",
		contracts.ExecutionFile, packet.Slug(c.Name), strings.Join(fields, ", "))
	if len(c.Setup) > 0 {
		edit += ", and see that setup has `" + strings.Join(c.Setup, " && ") + "`"
	}
	return edit
}

func literals(paths []string) (patterns []string) {
	for _, name := range paths {
		patterns = append(patterns, tree.Literal(name))
	}
	return patterns
}

// flow spells a value on one line, to stand inside YAML's braces.
func flow(value any) string {
	var list yaml.Node
	_ = list.Encode([]any{value}) // strings cannot fail, here or below
	list.Style = yaml.FlowStyle
	text, _ := yaml.Marshal(&list)
	return string(text[1 : len(text)-len("]\n")])
}
