package ecosystem

import (
	"regexp"
	"slices"

	"claude-foundation/internal/repo/suite"
)

// withMake puts a Makefile's test target in the place of the projects' own commands,
// since it may generate code or pass flags. Their runners are met inside it.
func withMake(root project, tests []*Candidate) []*Candidate {
	target := makeTarget(root)
	if target == "" || slices.ContainsFunc(tests, outranksMake) {
		return tests
	}
	viaMake := root.tests("test", "make "+target)
	viaMake.Otherwise = tests
	all := []*Candidate{viaMake}
	for _, c := range tests {
		if !c.Optional {
			viaMake.Setup = append(viaMake.Setup, c.Setup...)
		}
		spare := *c
		spare.Optional, spare.Spare = true, true
		all = append(all, &spare)
	}
	return all
}

func makeTarget(p project) string {
	makefiles := p.matching("GNUmakefile", "Makefile", "makefile")
	for _, target := range []string{"test", "tests", "check"} {
		rule := regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( +[\w.-]+)* *:($|[^=])`)
		if len(makefiles) > 0 && rule.MatchString(p.text(makefiles[0])) {
			return target
		}
	}
	return ""
}

// outranksMake is true of the root's test script, of a runner that needs flags to
// report, and of pytest where it needs an environment that a Makefile would not use.
func outranksMake(c *Candidate) bool {
	if c.Optional {
		return false
	}
	return c.Kind == "" || c.Kind == suite.Node && c.Dir == "" || c.Kind == suite.Python && len(c.Setup) > 0
}
