package observe

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// start starts an observed process on our standard streams. Until stop is called, the
// signals that would end us go to it instead, and so does the end of ctx.
func start(
	ctx context.Context, o *Observer, program string, argv []string,
) (process *os.Process, stop func(), err error) {
	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // as under nohup, which the command should inherit
			signal.Notify(signals, s)
		}
	}
	stop = func() {
		signal.Stop(signals)
		close(signals)
	}
	streams := &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
	o.Do(func() { process, err = os.StartProcess(program, argv, streams) })
	if err != nil {
		stop()
		return nil, nil, err
	}
	go relay(ctx.Done(), signals, process)
	return process, stop, nil
}

// relay passes on each signal, and a cancellation as SIGTERM, until signals is closed.
func relay(cancelled <-chan struct{}, signals <-chan os.Signal, process *os.Process) {
	for {
		select {
		case s, open := <-signals:
			if !open {
				return
			}
			_ = process.Signal(s)
		case <-cancelled:
			if len(signals) == 0 && process.Signal(syscall.SIGTERM) != nil {
				_ = process.Kill() // Windows has no gentler way
			}
		}
		// A signal often cancels the context too; the command need not hear it twice.
		cancelled = nil
	}
}

// exitCode is what a shell would say: 128+n for signal n.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
