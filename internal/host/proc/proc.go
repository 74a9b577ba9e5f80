// Package proc runs commands so that nothing they start outlives them.
//
// Each command runs under a supervisor, which is this program executed again.
// The supervisor interprets shell strings, observes the command, masks and stores
// the output, and ends the whole process tree when the command exits, times out
// or is interrupted, or when the program that asked for it dies.
package proc

import (
	"os"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/observe"
)

// Spec is one command to run. Its stdin is at end of file.
type Spec struct {
	// Command is argv, or a shell string that runs with errexit and pipefail.
	// Programs are looked up on Env's PATH.
	Command contracts.Command
	Dir     string
	// Env is the whole environment; nothing is inherited.
	Env []string
	// Timeout is zero for none.
	Timeout time.Duration
	// Stdout, if set, is the file that gets stdout alone, up to 4 GiB.
	Stdout string
	// Log, if set, is the file that gets stdout and stderr as they come. Of a
	// longer output it keeps the first 16 MiB and the last 1 MiB.
	Log string
	// Secrets are masked in both files.
	Secrets []string

	// TraceRoot, if set, is the real path of the folder that [Result.Trace] is about.
	TraceRoot string
	// WorkTree, if set, is a folder that the command should not read. See [observe.Trace.Strayed].
	WorkTree string
	// Capture, if set, is the file that gets the archive of the command's effects.
	Capture string
}

// Result is how a command ended.
type Result struct {
	// Exit is never zero when Aborted is set.
	Exit int
	// Aborted says why the command did not run to its end, and is empty if it did.
	Aborted  string
	Duration time.Duration

	// Trace is nil if none was asked for, or there is no observer here.
	Trace *observe.Trace
	// Hindered says why observing may have changed the outcome. The rest of the
	// result then means nothing: run the command again, unobserved.
	Hindered string
}

// Interrupted is the [Result.Aborted] of a command whose context was cancelled.
const Interrupted = "interrupted"

func aborted(reason string) Result { return Result{Exit: -1, Aborted: reason} }

// supervisorRole is the first argument of this program when it is executed again.
const supervisorRole = "--internal-supervisor"

// reexecutable guards against a program without [Main] starting itself for ever.
var reexecutable bool

// Main must be called first in main and in TestMain. In a supervisor that this
// package started, it does that job and never returns.
func Main() {
	reexecutable = true
	if args := os.Args[1:]; len(args) == 2 && args[0] == supervisorRole {
		os.Exit(supervise(args[1]))
	}
}
