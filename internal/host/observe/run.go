package observe

import (
	"context"
	"errors"
	"os/exec"
)

// Exit codes of a command that never started, as shells give them.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// Run executes argv with this process's standard streams, environment and
// folder, writes the archive to output, and returns the command's exit code,
// 128+n for signal n. Where capture is unavailable the command still runs, and
// the archive says not_applicable.
//
// Run adopts and reaps every descendant, so it needs a process of its own.
func Run(ctx context.Context, output string, argv []string) (exit int, err error) {
	if len(argv) == 0 {
		return exitNotFound, errors.New("no command to observe")
	}
	// Emptying the file first finds a bad path early, and leaves no old capture to be taken for this one.
	if err := save(output, nil); err != nil {
		return exitCannotRun, err
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return exitNotFound, err
	}
	o := Start(Options{Capture: true})
	exit, outlived, err := watch(ctx, o, program, argv)
	o.Finish()
	if err != nil {
		return exitCannotRun, err
	}
	o.seen.outlived = outlived
	return exit, o.SaveCapture(output, argv, exit)
}
