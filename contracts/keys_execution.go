package contracts

import "sync"

// executionFile is execution.yaml as it is written.
type executionFile struct {
	setup     Command
	caches    []string
	untested  []string
	providers map[string]*draft
	services  map[string]*Service
}

var executionKeys = sync.OnceValue(func() *table[executionFile] {
	type e = executionFile
	patterns := setOf(pathShape("a pattern", cleanWritten))
	return &table[e]{noun: ExecutionFile, fields: []field[e]{
		note[e]("version", integer(1, 1),
			"The format's version, 1."),
		key("setup", command(), func(e *e) *Command { return &e.setup },
			"Prepares the clean checkout, and runs again when a file that it read changes. "+
				"A packet with none uses the root's."),
		key("caches", patterns, func(e *e) *[]string { return &e.caches },
			"Build caches that stay in the clean checkout between runs. Only the root's count."),
		key("providers", providersShape(), func(e *e) *map[string]*draft { return &e.providers },
			"What shows each capability, by name."),
		key("untested", patterns, func(e *e) *[]string { return &e.untested },
			"Folders whose tests no provider is meant to run. Only in the root's file."),
		rareKey("services", servicesShape, func(e *e) *map[string]*Service { return &e.services },
			"Servers that providers need while they run, by name."),
	}, refused: []refusal{
		{[]string{"claims", "invariants", "policy", "waivers"}, "misplaced-key", "move it to " + EvidenceFile},
		{[]string{
			"command", "minimum", "cases", "criticalCases", "inputs", "env", "envFrom", "secrets", "timeoutMs", "report",
		}, "misplaced-key", "indent it under a provider"},
	}}
})
