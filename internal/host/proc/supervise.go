package proc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/gofrs/flock"

	"claude-foundation/internal/host/observe"
)

// supervise runs the commands that arrive on stdin, one at a time, until stdin
// closes: the tool has finished, was interrupted, or is dead.
func supervise(occupies string) int {
	defer os.Stdout.Close()
	if occupies != "" {
		lock := flock.New(occupies)
		if held, _ := lock.TryRLock(); !held {
			return 1
		}
		defer lock.Close()
	}
	// A script's `kill 0` is meant for the script's processes. Catching the
	// signals, unlike ignoring them, is not inherited.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	adoptErr := adoptOrphans()
	observe.Prepare()

	ctx, interrupt := context.WithCancelCause(context.Background())
	specs := make(chan Spec)
	go func() {
		defer close(specs)
		defer interrupt(errors.New(Interrupted))
		in := json.NewDecoder(os.Stdin)
		for {
			s, err := receiveSpec(in)
			if err != nil {
				return
			}
			specs <- s
		}
	}()

	var processes processTree
	go processes.reapOrphans()
	results := json.NewEncoder(os.Stdout)
	for s := range specs {
		result := aborted(fmt.Sprintf("could not keep track of its processes: %v", adoptErr))
		if adoptErr == nil {
			result = runToEnd(ctx, s, &processes)
		}
		if sendResult(results, result) != nil {
			return 1
		}
	}
	return 0
}

// runToEnd runs one command, and leaves no process and no open file behind.
func runToEnd(ctx context.Context, s Spec, processes *processTree) Result {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if s.Timeout > 0 {
		var release context.CancelFunc
		ctx, release = context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("timed out after %v", s.Timeout))
		defer release()
	}
	out, err := openOutput(s, func(err error) { abort(errors.New(unwritable(err))) })
	if err != nil {
		return aborted(unwritable(err))
	}

	observer := startObserver(s, abort)
	e := &execution{
		processes: processes, observer: observer,
		dir: s.Dir, env: s.Env, stdout: out.stdout, stderr: out.stderr,
	}
	ended := make(chan Result, 1)
	go func() { ended <- e.run(ctx, s.Command) }()
	var result Result
	select {
	case result = <-ended:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		result = aborted(context.Cause(ctx).Error())
	}

	abort(nil)
	processes.end()
	if err := out.close(); err != nil && result.Aborted == "" {
		result = aborted(unwritable(err))
	}
	return withObservations(result, observer, s)
}

func unwritable(err error) string { return "its output could not be written: " + err.Error() }
