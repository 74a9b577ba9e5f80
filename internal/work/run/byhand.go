package run

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"claude-foundation/internal/host/proc"
)

// ByHand runs a command of the user's where a job would run: after its setup and its
// dependencies, and with its services and variables. The command has the terminal, and
// nothing is recorded of it. The tasks are the job's dependencies, and then the job itself.
func ByHand(ctx context.Context, config Config, tasks []Task, argv []string, onStart func(dir string)) (exit int, err error) {
	r := newRunner(config)
	var undo cleanups
	defer undo.run()
	if err := r.open(ctx, tasks, &undo); err != nil {
		return 0, err
	}
	job := tasks[len(tasks)-1].Job
	dir := r.workdirOf(job)
	dir.noteWrites(nil, false)
	if err := cmp.Or(dir.setupFailure(job), r.schedule(ctx, tasks[:len(tasks)-1])); err != nil {
		return 0, err
	}
	running, err := dir.services.Need(ctx, job.Provider)
	if err != nil {
		return 0, err
	}
	variables, err := r.stepVariables(dir, job, r.runDir.Scratch)
	if err != nil {
		return 0, err
	}
	root := r.folderOf(dir, job.Provider.Repository)
	folder := filepath.Join(root, job.Provider.Dir)
	terminal := map[string]string{"TERM": os.Getenv("TERM")}
	env := r.Host.Environ(job.Provider.Variables, root, folder, dir.isCheckout(), merged(variables, running.Variables, terminal))
	onStart(folder)
	return proc.Attached(argv, folder, env)
}
