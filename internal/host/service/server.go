package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/host/proc"
	"claude-foundation/internal/host/shell"
)

const defaultTimeoutMs = 30_000

// server is one service from its start to its end. Its errors read on from
// "service <name>".
type server struct {
	*contracts.Service
	identity  string
	options   Options
	port, log string
	// values are the variables that it gets, and that its argv and URL may use.
	values map[string]string

	cancel context.CancelFunc
	// started is closed once it is ready, or failure says why it will not be.
	started chan struct{}
	failure error
	// ended is closed once nothing of it runs, and ending says how that came.
	ended  chan struct{}
	ending string
}

func (sv *server) start() {
	sv.values["FOUNDATION_SERVICE_NAME"] = sv.Name
	sv.values["FOUNDATION_PROOF_RUN_ID"] = sv.options.RunID
	if sv.port != "" {
		sv.values["PORT"], sv.values[portVariable(sv.Name)] = sv.port, sv.port
	}
	// It serves later providers too, so no one provider's context may end it.
	ctx, cancel := context.WithCancel(context.Background())
	sv.cancel = cancel
	sv.started = make(chan struct{})
	sv.ended = make(chan struct{})
	go func() {
		defer close(sv.started)
		sv.failure = sv.bringUp(ctx)
		if sv.failure != nil {
			cancel()
			<-sv.ended
		}
	}()
}

func (sv *server) bringUp(ctx context.Context) error {
	spec := proc.Spec{
		Dir:     sv.options.Root(sv.Repository),
		Env:     sv.options.Environ(sv.Service, sv.values),
		Secrets: sv.options.Secrets(sv.Variables),
	}
	ready := newCheck(sv.Readiness, sv.values, sv.options.Pool, spec)
	run, err := sv.prepare(ctx, ready, spec)
	if err != nil {
		close(sv.ended)
		return err
	}

	timeout := time.Duration(cmp.Or(sv.TimeoutMs, defaultTimeoutMs)) * time.Millisecond
	waiting, giveUp := context.WithTimeout(ctx, timeout)
	defer giveUp()
	go func() {
		sv.ending = run()
		close(sv.ended)
		giveUp()
	}()
	err = ready.poll(waiting)
	switch {
	case ctx.Err() != nil:
		return errors.New("was stopped before it was ready")
	case isClosed(sv.ended):
		return fmt.Errorf("exited before it was ready: %s", sv.ending)
	case err != nil && sv.External:
		return fmt.Errorf("is external and was never ready in %v, so start it first: %w", timeout, err)
	case err != nil:
		return fmt.Errorf("was never ready in %v: %w", timeout, err)
	}
	return nil
}

// prepare gives the function that runs the service and says how it ended.
func (sv *server) prepare(ctx context.Context, ready check, spec proc.Spec) (run func() string, err error) {
	const remedy = `stop it, or use "port: auto" or "external: true"`
	switch {
	case sv.External:
		return func() string { <-ctx.Done(); return proc.Interrupted }, nil
	case sv.port != "" && dial(ctx, sv.address()) == nil:
		return nil, fmt.Errorf("was not started: something else is already answering on port %s; %s", sv.port, remedy)
	case sv.port == "" && ready.once(ctx) == nil:
		return nil, fmt.Errorf("was not started: something else is already answering its readiness check; %s", remedy)
	case sv.StaticRoot != "":
		return sv.prepareStatic(ctx, spec.Dir)
	}
	spec.Command = shell.ExpandCommand(sv.Command, sv.values)
	spec.Log = sv.log
	return func() string { return describe(sv.options.Pool.Run(ctx, spec)) }, nil
}

func (sv *server) address() string {
	return address(shell.Expand(sv.Readiness.URL, sv.values), sv.port)
}

func (sv *server) await(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return fmt.Errorf("was still starting: %w", ctx.Err())
	case <-sv.started:
	}
	if sv.failure == nil && isClosed(sv.ended) {
		return fmt.Errorf("has exited: %s", sv.ending)
	}
	return sv.failure
}

// death says how a server that was ready has ended, or "" if it has not.
func (sv *server) death() string {
	switch {
	case !isClosed(sv.started) || sv.failure != nil:
		return ""
	case isClosed(sv.ended):
		return sv.ending
	case sv.Readiness.URL != "" && sv.port != "":
		// Its launcher may live on, or word of its exit may be on the way.
		// A server that is only slow to accept has not died.
		err := dial(context.Background(), sv.address())
		if failure, ok := errors.AsType[net.Error](err); ok && !failure.Timeout() {
			return "port " + sv.port + " no longer answers"
		}
	}
	return ""
}

func (sv *server) stop() {
	sv.cancel()
	<-sv.started
	<-sv.ended
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func describe(r proc.Result) string { return cmp.Or(r.Aborted, fmt.Sprintf("exit code %d", r.Exit)) }
