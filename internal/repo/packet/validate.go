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
		for _, delta := range p.Specs {
			findings = append(findings, validateDelta(fsys, p, delta)...)
		}
	}
	return p.own(findings)
}

func validateTasks(p *Packet) (findings contracts.Findings) {
	if len(p.Tasks) == 0 {
		return contracts.Findings{finding(contracts.Warning, "no-tasks", contracts.Place{Path: path.Join(p.Dir, TasksFile)},
			"list the work as lines such as: - [ ] T001 Add the form", "the change has no tasks")}
	}
	lines := map[string]int{}
	for _, task := range p.Tasks {
		report := func(level contracts.Level, code, next, format string, args ...any) {
			f := finding(level, code, task.Place, next, format, args...)
			f.TaskID = task.ID
			findings = append(findings, f)
		}
		switch first, repeated := lines[task.ID]; {
		case task.ID == "":
			report(contracts.Warning, "task-without-id", "start it with an id such as T001 or 1.2", "task %q has no id", task.Title)
		case repeated:
			report(contracts.Error, "duplicate-task", "give this task an id of its own", "task %s is also on line %d", task.ID, first)
		default:
			lines[task.ID] = task.Line
		}
		if task.Mark != "" && !task.Done {
			report(contracts.Warning, "unknown-task-mark", "write [x] when it is done", "[%s] counts as started but not done", task.Mark)
		}
	}
	return findings
}
