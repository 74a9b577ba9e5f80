package packet

import (
	"io/fs"
	"path"

	"claude-foundation/contracts"
)

// Validate checks what the gate has no need of: the tasks' ids, and that the
// spec deltas would apply to the main specs.
func Validate(fsys fs.FS, p *Packet) contracts.Findings {
	findings := validateTasks(p)
	// An archived packet's deltas are already in the main specs.
	if !p.Archived {
		findings = append(findings, validateSkipSpecs(p)...)
		for _, delta := range p.Specs {
			findings = append(findings, validateDelta(fsys, p, delta)...)
		}
	}
	return p.withChangeID(findings)
}

func validateSkipSpecs(p *Packet) contracts.Findings {
	place := contracts.Place{Path: path.Join(p.Dir, metadataFile)}
	switch {
	case p.SkipSpecs && len(p.Specs) > 0:
		return contracts.Findings{finding(contracts.Error, "skipped-specs", place,
			"remove skip_specs, or "+DeltasFolder+"/", "skip_specs is set, but the change has specs")}
	case !p.SkipSpecs && len(p.Specs) == 0:
		return contracts.Findings{finding(contracts.Notice, "no-deltas", place,
			"if it alters no requirement, write \"schema: spec-driven\" and \"skip_specs: true\" there",
			"the change has no specs, which `openspec validate` refuses")}
	}
	return nil
}

func validateTasks(p *Packet) (findings contracts.Findings) {
	for _, place := range p.exampleTasks {
		findings = append(findings, finding(contracts.Warning, "example-task", place, "tick it, or remove its box",
			"a box in code or a comment is no task here, but OpenSpec counts it as an open one"))
	}
	if len(p.Tasks) == 0 {
		return append(findings, finding(contracts.Warning, "no-tasks", contracts.Place{Path: path.Join(p.Dir, TasksFile)},
			"list the work as lines such as: - [ ] T001 Add the form", "the change has no tasks"))
	}
	places := map[string]contracts.Place{}
	for _, task := range p.Tasks {
		report := func(level contracts.Level, code, next, format string, args ...any) {
			f := finding(level, code, task.Place, next, format, args...)
			f.TaskID = task.ID
			findings = append(findings, f)
		}
		switch first, repeated := places[task.ID]; {
		case task.ID == "":
			report(contracts.Warning, "task-without-id", "start it with an id such as T001 or 1.2",
				"task %q has no id", task.Title)
		case repeated:
			level := contracts.Error
			if isDigit(rune(task.ID[0])) {
				level = contracts.Warning // OpenSpec's own numbers may repeat.
			}
			report(level, "duplicate-task", "give this task an id of its own", "task %s is also at %s", task.ID, first)
		default:
			places[task.ID] = task.Place
		}
		if task.Mark != "" && !task.Done {
			report(contracts.Warning, "unknown-task-mark", "write [x] when it is done",
				"[%s] counts as started but not done", task.Mark)
		}
	}
	return findings
}
