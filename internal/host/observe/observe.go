// Package observe records the files, network peers and programs of a command's
// whole process tree, without privileges, by seccomp user notification. It
// never overstates: what it could not see shows in the capture's health or as a
// blind spot. It watches programs that are not trying to deceive it, and is no sandbox.
//
// A run goes through the files in this order:
//
//  1. watch.go starts this binary again, as the launcher.
//  2. launcher.go installs the filter of filter.go, sends its listener back, and becomes the command.
//  3. listener.go receives each watched call while its caller waits, and then lets it go ahead.
//  4. calls.go gives the call to a handler in files.go, network.go or programs.go.
//  5. journal.go keeps what the handlers saw and missed, and makes the capture of it.
package observe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"claude-foundation/internal/effects/capture"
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
// Run adopts and reaps every descendant, so it needs a process of its own,
// whose main function has called [Main].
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
	seen := newJournal()
	if exit, err = watch(ctx, program, argv, seen); err != nil {
		return exitCannotRun, err
	}
	var archive bytes.Buffer
	if err := capture.Write(&archive, seen.capture(), capture.Run{Command: argv, Exit: exit}); err != nil {
		return exit, err
	}
	return exit, save(output, archive.Bytes())
}

func save(output string, archive []byte) error {
	err := os.MkdirAll(filepath.Dir(output), 0o777)
	if err == nil {
		err = os.WriteFile(output, archive, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write the archive: %w", err)
	}
	return nil
}
